"""What growers were told: questions with their replies, and alerts with their delivery."""

V2: tuple[str, ...] = (
    """CREATE TABLE logbook (
        id INTEGER PRIMARY KEY,
        at REAL NOT NULL,  -- Unix time
        kind TEXT NOT NULL,  -- question or alert
        zone TEXT,
        several INTEGER NOT NULL,  -- whether it is about other zones too
        share TEXT NOT NULL,  -- whose room it takes up
        bytes INTEGER NOT NULL,
        event TEXT,  -- for an alert, what its deliveries call it
        boot INTEGER,
        checksum INTEGER,
        entry BLOB NOT NULL  -- JSON, packed by zlib
    )""",
    "CREATE INDEX logbook_by_time ON logbook (at)",
    "CREATE INDEX logbook_by_share ON logbook (share, id, bytes)",
    "CREATE INDEX logbook_by_event ON logbook (event) WHERE event IS NOT NULL",
    """CREATE TABLE logbook_deliveries (
        event TEXT NOT NULL,
        channel TEXT NOT NULL,
        at REAL NOT NULL,
        status TEXT NOT NULL,
        reason TEXT,
        boot INTEGER,
        checksum INTEGER,
        UNIQUE (event, channel)
    )""",
)

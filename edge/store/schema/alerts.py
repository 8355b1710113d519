"""What alerts must remember across a restart."""

V1: tuple[str, ...] = (
    """CREATE TABLE alerts_open (
        payload TEXT NOT NULL,  -- JSON, as last raised
        sensor TEXT NOT NULL,  -- with quantity, the reading that raised it
        quantity TEXT NOT NULL,
        level INTEGER NOT NULL,
        reminders INTEGER NOT NULL,
        told INTEGER NOT NULL,
        owed INTEGER NOT NULL
    )""",
    """CREATE TABLE alerts_outbox (
        position INTEGER PRIMARY KEY,
        key TEXT NOT NULL,
        channel TEXT NOT NULL,
        payload TEXT NOT NULL
    )""",
    """CREATE TABLE alerts_mutes (
        zone TEXT PRIMARY KEY,
        since REAL NOT NULL,  -- Unix time
        until REAL NOT NULL
    )""",
)

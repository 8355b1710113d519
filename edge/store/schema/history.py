"""Readings by the minute, packed by the hour. docs/history.md describes the format."""

V1: tuple[str, ...] = (
    """CREATE TABLE history_sources (
        id INTEGER PRIMARY KEY,
        zone TEXT NOT NULL,
        quantity TEXT NOT NULL,
        sensor TEXT NOT NULL,
        simulated INTEGER NOT NULL,
        UNIQUE (zone, quantity, sensor, simulated)
    )""",
    """CREATE TABLE history_runs (
        id INTEGER PRIMARY KEY,
        origin_min INTEGER NOT NULL,  -- the Unix minute of the run's minute 0
        first_min INTEGER NOT NULL,
        last_min INTEGER NOT NULL
    )""",
    # In this key order a write touches only the table's last pages, however many sensors there are.
    """CREATE TABLE history_hours (
        run INTEGER NOT NULL,
        hour INTEGER NOT NULL,  -- counted from the run's origin
        source INTEGER NOT NULL,
        minutes BLOB NOT NULL,  -- 60 little-endian int32, in hundredths; -2^31 is unknown
        PRIMARY KEY (run, hour, source)
    ) WITHOUT ROWID""",
)

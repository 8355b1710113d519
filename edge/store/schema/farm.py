"""What the grower has done and said. Times are Unix seconds."""

V1 = (
    "CREATE TABLE records (id INTEGER PRIMARY KEY, zone TEXT NOT NULL, activity TEXT NOT NULL, at REAL NOT NULL)",
    "CREATE INDEX records_latest ON records (zone, activity, at)",
    "CREATE TABLE turns (id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, at REAL NOT NULL, zone TEXT,"
    " question TEXT NOT NULL, answer TEXT NOT NULL)",
    "CREATE INDEX turns_of ON turns (conversation, id)",
    "CREATE INDEX turns_by_age ON turns (at)",
)

V2: tuple[str, ...] = ()

"""The tables. `PRAGMA user_version` counts the migrations applied; a released one is never edited, only followed."""

from edge.store.schema import alerts, farm, history, logbook, questions

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (*farm.V1, *history.V1, *questions.V1, *alerts.V1),
    (*farm.V2, *questions.V2, *alerts.V2, *logbook.V2),
)

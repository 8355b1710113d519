from edge.store.database import Database
from edge.store.records import Records
from tests.support.situations import at


def test_a_filter_on_a_column_with_no_index_finds_no_damage_in_sound_rows():
    database = Database(None)
    for product in "ab":
        Records(database).add("main", "spraying", at("09:00"), product=product)
    for sql in ("product = ?", "id > 0 AND product = ?", "zone = 'main' AND product = ?"):
        assert database.query(f"SELECT product FROM intact_records WHERE {sql}", ("b",)) == [("b",)]
    assert database.losses() == []

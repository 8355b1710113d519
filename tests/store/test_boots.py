"""Records keep their true age, and nothing is deleted early, whatever the clock does."""

import uuid
from datetime import datetime, timezone

import pytest

from edge.store import database as database_module
from edge.store.boots import Moment
from edge.store.database import Database
from edge.store.records import Records
from tests.support.board import DAY, HOUR, MONDAY, Clocks, refuse_writes

YEAR = 365 * DAY
WRONG = [0, MONDAY - 3 * YEAR, MONDAY + 3 * YEAR]


class Board:
    def __init__(self, folder, monkeypatch):
        self.folder, self.database = folder, Database(folder)
        monkeypatch.setattr(database_module, "Moment", lambda: Moment(self.id, self.clocks.uptime, self.clocks.unix))
        self.id, self.clocks = str(uuid.uuid4()), Clocks()

    def boot(self, unix):
        self.database.close()
        self.id, self.clocks = str(uuid.uuid4()), Clocks(unix)
        self.database = Database(self.folder)
        return self.run(0)

    def run(self, seconds):
        self.clocks.advance(seconds)
        with self.database.transaction():
            return self

    def water(self):
        Records(self.database).add("main", "watering", datetime.fromtimestamp(self.clocks.unix, timezone.utc))
        return self

    def hours_ago(self):
        return [(self.clocks.unix - at) / HOUR for (at,) in self.database.query("SELECT at FROM intact_records")]

    def sure_days(self):
        with self.database.transaction() as connection:
            return [round(age / DAY, 2) for (age,) in connection.execute("SELECT sure_age_s(boot, at) FROM records")]


@pytest.fixture
def board(tmp_path, monkeypatch):
    board = Board(tmp_path, monkeypatch)
    yield board
    board.database.close()


@pytest.mark.parametrize("wrong", [*WRONG, MONDAY - 20 * HOUR])
@pytest.mark.parametrize("restarts", [False, True])
def test_setting_the_clock_moves_what_was_recorded_on_it(board, wrong, restarts):
    board.boot(MONDAY - 50 * HOUR).water()
    board.boot(wrong).water().run(2 * HOUR)
    if restarts:
        board.database = Database(board.folder)
    board.clocks.unix = MONDAY
    assert board.hours_ago() == [50, 2]
    assert board.boot(MONDAY + HOUR).hours_ago() == [51, 3]


@pytest.mark.parametrize("wrong", WRONG)
def test_a_boot_that_never_learned_the_date_is_put_as_late_as_it_can_have_been(board, wrong):
    board.boot(MONDAY - 50 * HOUR).water()
    board.boot(wrong).water().run(2 * HOUR)
    assert board.boot(MONDAY).hours_ago() == pytest.approx([50, 2], abs=0.02)
    assert board.run(HOUR).boot(MONDAY + 5 * HOUR).hours_ago() == pytest.approx([55, 7], abs=0.02)


def test_two_boots_that_were_ahead_give_way_to_the_rest_of_the_boards_life(board):
    board.boot(MONDAY - 10 * DAY).run(9 * DAY)
    board.boot(MONDAY + YEAR).water().run(HOUR).boot(MONDAY + YEAR + 2 * HOUR).run(HOUR)
    assert board.boot(MONDAY).hours_ago() == pytest.approx([2], abs=0.05)


def test_a_time_from_another_clock_never_moves(board):
    board.boot(MONDAY + 10 * DAY)
    Records(board.database).add("main", "spraying", datetime.fromtimestamp(MONDAY - HOUR, timezone.utc), dated=True)
    assert board.sure_days() == [0]
    board.clocks.unix = MONDAY
    assert board.hours_ago() == [1]


def test_a_clock_that_loses_its_date_does_not_take_the_records_with_it(board):
    board.boot(MONDAY).water().run(HOUR).clocks.unix = 0
    assert board.hours_ago() == [1]
    assert board.boot(MONDAY + 30 * HOUR).hours_ago() == [30]


@pytest.mark.parametrize("wrong", WRONG)
def test_only_time_that_the_board_has_lived_is_sure(board, wrong):
    board.boot(MONDAY).water().run(20 * DAY)
    assert board.sure_days() == [20]
    board.boot(MONDAY + 21 * DAY).run(DAY).clocks.unix = wrong
    assert board.sure_days()[0] <= 21
    assert board.boot(wrong).sure_days()[0] <= 21.01
    assert board.boot(MONDAY + 100 * DAY).run(3 * DAY).sure_days() == [24]


def test_dates_that_could_not_be_moved_are_known_to_be_wrong(board):
    board.database = Database(None)
    board.water()
    refuse_writes(board.database)
    board.clocks.unix += DAY
    assert (board.hours_ago(), board.database.dates_are_right) == ([24], False)
    refuse_writes(board.database, False)
    assert (board.hours_ago(), board.database.dates_are_right) == ([0], True)

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.browser import BOARD, BareTab, chromium, phone
from tests.support.page import Board

expect.set_options(timeout=30_000)

# `shift(wall, steady)` moves the phone's two clocks, as sleep or a new setting does. It starts three years out.
CLOCKS = """
const shifted = { wall: 1e11, steady: 0 }, wall = Date.now, steady = performance.now.bind(performance);
Date.now = () => wall() + shifted.wall;
performance.now = () => steady() + shifted.steady;
window.shift = (wall_s, steady_s) => { shifted.wall += wall_s * 1000; shifted.steady += steady_s * 1000; };
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def freezable(browser):
    with closing(BareTab(browser)) as tab:
        tab.send("Page.enable")
        tab.send("Page.addScriptToEvaluateOnNewDocument", source=f"{{{CLOCKS}}}")
        yield tab


@pytest.fixture
def page(browser):
    """No script may fail, break the policy, or fetch from elsewhere."""
    with phone(browser) as context:
        page, faults = context.new_page(), []
        page.add_init_script(f"{{{CLOCKS}}}")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(f"http://{BOARD}:") or faults.append(request.url))
        yield page
        assert faults == []


@pytest.fixture
def board(tmp_path_factory):
    """For a test that changes or stops it."""
    with Board(tmp_path_factory.mktemp("b")) as board:
        yield board
    assert "Traceback" not in board.log()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Board(tmp_path_factory.mktemp("b")) as board:
        yield board
    assert "Traceback" not in board.log()

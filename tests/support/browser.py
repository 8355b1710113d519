"""Headless Chromium at a phone's size."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.support.waiting import wait_until

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# A name for loopback that is no secure context, as a board's address on the farm's network is not.
BOARD = "board.test"
_NAMES = ["--no-proxy-server", f"--host-resolver-rules=MAP {BOARD} 127.0.0.1"]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET + _NAMES)
        yield browser
        browser.close()


def phone(browser, **options):
    return browser.new_context(viewport={"width": 360, "height": 700}, device_scale_factor=2, has_touch=True, **options)


class BareTab:
    """A tab that Playwright leaves alone. It holds its own in the foreground, where Chromium will not freeze them."""

    def __init__(self, browser):
        self._browser, self._replies, self._sent = browser.new_browser_cdp_session(), {}, 0
        self._browser.on("Target.receivedMessageFromTarget", self._receive)
        self._target = self._browser.send("Target.createTarget", {"url": "about:blank"})
        self._session = self._browser.send("Target.attachToTarget", self._target)

    def send(self, method, **params):
        self._sent += 1
        message = json.dumps({"id": self._sent, "method": method, "params": params})
        self._browser.send("Target.sendMessageToTarget", self._session | {"message": message})
        # Playwright hands over events only during a call.
        return wait_until(lambda: self._browser.send("Browser.getVersion") and self._replies.get(self._sent))["result"]

    def evaluate(self, script):
        return self.send("Runtime.evaluate", expression=script, returnByValue=True)["result"].get("value")

    def close(self):
        self._browser.send("Target.closeTarget", self._target)

    def _receive(self, event):
        message = json.loads(event["message"])
        self._replies[message.get("id")] = message

"""A farm of three houses behind the page, with a token, one real sensor and a model that goes by cues."""

import sys
import time
from pathlib import Path

from tests.support.browser import BOARD
from tests.support.daemon import Daemon
from tests.support.waiting import free_port

ROOT = Path(__file__).parents[2]
TOKEN = "correct-horse-battery"
MARKUP = "<img src=x onerror=document.title='run'>"
HOUSES = f"""
zones = [{{name = "East", crop = "tomato", soil = "loam"}}, {{name = "{MARKUP}"}}, {{name = "三号棚", crop = "番茄"}}]
sensors = [
  {{name = "air", zone = "East", driver = "fixed", temperature_c = 23.6, humidity_pct = 56.2, illuminance_lx = 112345}},
  {{name = "soil", zone = "East", driver = "fixed", soil_moisture_pct = 9, soil_scale = "volume"}},
  {{name = "odd", zone = "{MARKUP}", driver = "fixed", temperature_c = 21, humidity_pct = 654}},
  {{name = "third", zone = "三号棚", driver = "hwmon", path = "chip", interval_s = 0.2}},
  {{name = "mast", zone = "outdoor", driver = "fixed", temperature_c = 15}},
]
"""


def at_solar_hour(hour):
    """A `[site]` on the equator where it is now that hour by the sun."""
    longitude = ((hour - time.time() / 3600) * 15 + 180) % 360 - 180
    return f'[site]\nlatitude = 0\nlongitude = {longitude:.2f}\ntimezone = "Etc/GMT{-round(longitude / 15):+d}"\n'


class Board(Daemon):
    def __init__(self, folder, houses=HOUSES):
        self.port = free_port()
        self.url = f"http://{BOARD}:{self.port}/"
        config = f'{houses}\n[web]\nport = {self.port}\ntoken_file = "token"\n'
        super().__init__(folder, config, {"PYTHONPATH": str(ROOT)}, (sys.executable, ROOT / "tests/web/cued_daemon.py"))
        (self.folder / "token").write_text(TOKEN)
        (self.folder / "chip").mkdir(exist_ok=True)
        (self.folder / "chip/name").write_text("sht4x")
        (self.folder / "chip/humidity1_input").write_text("60000")
        self.set_third_house(12)

    def set_third_house(self, temperature_c):
        (self.folder / "chip/next").write_text(str(round(temperature_c * 1000)))
        (self.folder / "chip/next").replace(self.folder / "chip/temp1_input")

    def cue(self, text):
        with (self.folder / "cue").open("a", encoding="utf-8") as cue:
            cue.write(text)

    def open(self, page, zone="", lang="en", tab=""):
        page.goto(f"{self.url}?token={TOKEN}&zone={zone}&lang={lang}#/{tab}")

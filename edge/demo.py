"""A simulated tomato house with a week behind it, kept in the user's own folders."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from edge import paths
from edge.config.schema import Config
from edge.errors import ModelError, StoreError
from edge.farm import Farm
from edge.runtimes.cpu import demo_model
from edge.store.history import Source
from sensors.simulation import greenhouse

ZONE, SENSOR = "一号棚", "air"
_WEEK_IN_STEPS = [timedelta(minutes=minutes) for minutes in range(7 * 24 * 60, -1, -5)]


def demo_config(*, with_model: bool, **more: object) -> Config:
    """At the latitude of Shandong, but on the user's own meridian, so that the sun keeps to their clock."""
    model = demo_model() if with_model else None
    offset_h = (datetime.now().astimezone().utcoffset() or timedelta()) / timedelta(hours=1)
    state = paths.user_state() / "demo"
    return Config.model_validate(
        {
            "state_dir": state,
            "socket": state / "agri-edge.sock",
            "runtime": {"kind": "cpu", "model": model} if model else {"kind": "none"},
            "site": {"latitude": 36.86, "longitude": (offset_h * 15 + 180) % 360 - 180},
            "zones": [{"name": ZONE, "crop": "tomato"}],
            "sensors": [{"name": SENSOR, "driver": "simulated"}],
            **more,
        }
    )


@contextmanager
def demo_farm(config: Config) -> Iterator[Farm]:
    with Farm(config) as farm:
        now = farm.solar_time()
        week = [((now - step).timestamp(), greenhouse(now - step)) for step in _WEEK_IN_STEPS]
        with suppress(StoreError):
            farm.history.back_fill(
                {Source(ZONE, name, SENSOR, True): [(at, air[name]) for at, air in week] for name in week[0][1]}
            )
        if farm.runtime:
            with suppress(ModelError):  # the question will meet it again, and say so
                farm.runtime.load()  # now, or the download's progress would land in the middle of an answer
        yield farm

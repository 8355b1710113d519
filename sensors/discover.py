"""List the sensors that the kernel already runs, as `[[sensors]]` tables. Reads names only; no bus is probed."""

from pathlib import Path
from typing import Any

from sensors.drivers.sysfs import SYS, farm_devices, label


def discover(root: Path = SYS) -> list[dict[str, Any]]:
    tables: list[dict[str, Any]] = []
    for driver in ("iio", "hwmon", "w1"):
        folders = farm_devices(driver, root)
        for folder in folders:
            name = f"air-{len(tables) + 1}" if tables else "air"
            tables.append({"name": name, "driver": driver, "device": label(folder, folders)})
    return tables

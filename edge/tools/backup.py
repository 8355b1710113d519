"""`agri-edge backup`: the database, the config and the files beside it, in one ZIP file."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from edge import __version__
from edge.config.schema import Config
from edge.errors import EdgeError
from edge.store import snapshot
from edge.store.database import FILE_NAME
from edge.tools import doctor_daemon as daemon
from edge.tools import farm_files
from edge.tools.archive import new_archive

MANIFEST, CONFIG, FILES = "backup.json", "config.toml", "files"
FORMAT = 1


def back_up(config: Config, config_path: Path, target: Path) -> list[str]:
    """Returns what the backup lacks."""
    folder, database = config_path.absolute().parent, config.state_dir / FILE_NAME
    with new_archive(target) as archive, TemporaryDirectory(dir=target.parent, prefix=".agri-edge-") as scratch:
        lacking = list(_flush(config))
        manifest = {"format": FORMAT, "version": __version__, "taken_at": time.time(), "lost": []}
        archive.write(config_path, CONFIG)
        if database.exists():
            lost = snapshot.take(database, copy := Path(scratch, FILE_NAME))
            lacking += [f"The database is damaged. {loss.detail}" for loss in lost]
            manifest["lost"] = sorted({loss.what for loss in lost})
            archive.write(copy, FILE_NAME)
        else:
            lacking.append(f"There is no {database} yet, so it holds no history and no records.")
        archive.writestr(MANIFEST, json.dumps(manifest))
        for path in dict.fromkeys([*farm_files.secrets(config, folder), *farm_files.others(config)]):
            path = Path(os.path.normpath(path))
            if not path.exists():
                lacking.append(f"{path} is named in the config, but is not there.")
            elif folder not in path.parents:
                lacking.append(f"{path} is outside {folder}, so it is not included. Copy it yourself.")
            else:
                for file in filter(Path.is_file, [path, *sorted(path.rglob("*"))]):
                    archive.write(file, f"{FILES}/{file.relative_to(folder)}")
    return lacking


def _flush(config: Config) -> Iterator[str]:
    try:
        if daemon.listens(config):
            daemon.ask(config, "flush")
    except (EdgeError, OSError) as error:
        yield f"The daemon did not hand over its last ten minutes of history. {error}"

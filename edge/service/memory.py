"""What keeps the daemon small, beyond importing little. For its own process only, and before all else is imported."""

from __future__ import annotations

import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.config.schema import Config

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from malloc.h
_OWN_PAGES_FROM_BYTES = 128 * 1024
_RUNTIMES_WITHOUT_TLS = ("none", "genie-cli", "genie-lib")


def share_one_heap(config: Config) -> None:
    """glibc gives each thread a heap, and each stays at its largest: 4 MB in all. Ours take turns anyway."""
    if config.runtime.kind == "cpu":  # its threads do not
        return
    import ctypes

    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_ARENA_MAX, 1)
        set_option(_M_MMAP_THRESHOLD, _OWN_PAGES_FROM_BYTES)  # or it rises, and large blocks are no longer given back


def hash_without_openssl() -> None:
    """OpenSSL takes 5 MB, and `hashlib` loads it unasked. Python has the same hashes of its own, in most builds."""
    if find_spec("_sha2") or find_spec("_sha256"):
        sys.modules.setdefault("_hashlib", None)  # type: ignore[arg-type]


def do_without_tls_if_unused(config: Config) -> None:
    """paho and Flask load OpenSSL too, if it is there. Nothing that could need it can be added without a restart."""
    has_plain_broker = not (config.mqtt and (config.mqtt.tls or config.mqtt.ca_file))
    has_plain_channels = all(not each.url or each.url.startswith("http://") for each in config.alerts.outlets)
    if has_plain_broker and has_plain_channels and config.runtime.kind in _RUNTIMES_WITHOUT_TLS:
        sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]

"""Tests wait on conditions with deadlines, never on sleeps."""

import socket
import time


def wait_until(condition, timeout_s=30.0):
    """Return the first truthy result of `condition()`, or fail at the deadline."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout_s} s: {condition}"
        time.sleep(0.01)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]

"""What Genie says besides the answer, kept in bounded memory and turned into an error with a remedy."""

import re
import signal
from collections import deque

from edge.errors import ModelError

_DEVICE = "Check that cdsprpcd runs, that this user is in the fastrpc group and that runtime.sdk is set; then reboot."
_MEMORY = "The NPU could not map the model. End any other model that is loaded, or export a smaller bundle."
# Fragments, because a kernel message can land in the middle of a line.
_REMEDIES = {
    r"\b14001\b": f"The NPU could not be opened. {_DEVICE}",
    r"\b1008\b": "Set runtime.sdk, which sets ADSP_LIBRARY_PATH, and check soc_model in the bundle's HTP config.",
    r"\b5000\b": "The bundle was compiled by a newer QAIRT, or for another target. Install the version that made it.",
    r"\b5005\b": "The bundle is for another chip or asks for too much VTCM. Export it for this one; check runtime.sdk.",
    r"\b(1002|1007|14003)\b": _MEMORY,
    r"\b1003\b": "The NPU faulted. Ask again shortly, and reboot if it keeps happening.",
    r"Unknown .*key": "This Genie does not know that key. Remove it from the bundle's genie_config.json.",
    r"shared object file|GLIBC_": "A library is missing or too old. Check runtime.sdk, and install libatomic1.",
}
_LAST_RESORTS = {
    "create the dialog config|GenieDialogConfig": "Genie refused the config. `agri-edge genie-config` prints it.",
    "create the dialog|GenieDialog_create": "Check that the bundle was copied whole, and its context size.",
}
_COMPLAINT = re.compile(r"error|\berr\b|fail|unknown|cannot|not found", re.IGNORECASE)
_BANNER = re.compile(r"Using libGenie\.so version( [\d.]+)")
_LINE_BYTES = 2000


class Diagnostics:
    def __init__(self) -> None:
        self.overflowed = False
        self._partial = b""
        self._version = ""
        self._known: tuple[str, str] | None = None  # the first line with a remedy: later errors only follow from it
        self._first: list[str] = []
        self._last: deque[str] = deque(maxlen=3)

    def feed(self, data: bytes) -> None:
        data = self._partial + data
        self.overflowed = self.overflowed or b"context size was exceeded" in data.lower()
        *lines, partial = data.split(b"\n")
        self._partial = partial[-_LINE_BYTES:]
        for line in lines:
            self._note(line[-_LINE_BYTES:].decode(errors="replace").strip())

    def forget(self) -> None:
        """A new job begins, which earlier lines do not explain."""
        self.overflowed, self._known, self._first = False, None, []
        self._last.clear()

    def error(self, what: str, code: str = "model_failed", remedy: str = "Run `agri-edge doctor`.") -> ModelError:
        self.feed(b"\n")
        lines = dict.fromkeys([*self._first, *(self._known or ())[:1], *self._last])
        said = "".join(f"\n  {''.join(filter(str.isprintable, line))[:300]}" for line in lines)
        by_stage = (advice for stage, advice in _LAST_RESORTS.items() if re.search(stage, what + said))
        remedy = self._known[1] if self._known else next(by_stage, remedy)
        return ModelError(code, f"Genie{self._version} {what}. {remedy}{said}")

    def exit_error(self, status: int) -> ModelError:
        if status >= 0:
            return self.error(f"ended without finishing its answer (exit status {status})")
        remedy = "A damaged tokenizer.json or a lack of memory can do this. Run `agri-edge doctor`."
        return self.error(f"crashed (signal {-status}, {signal.strsignal(-status)})", remedy=remedy)

    def timeout_error(self, timeout_s: float) -> ModelError:
        remedy = "Ask again. If it keeps happening, reboot the board or raise runtime.timeout_s."
        return self.error(f"made no progress for {timeout_s:g} s", "timeout", remedy)

    def overflow_error(self) -> ModelError:
        remedy = "Ask a shorter question, or export the model with a larger context."
        return self.error("has no room for this prompt in its context", remedy=remedy)

    def _note(self, line: str) -> None:
        if banner := _BANNER.match(line):
            self._version = banner[1]
        elif line:
            self._last.append(line)
            if not self._known and not line.startswith(("[INFO", "[WARN")) and _COMPLAINT.search(line):
                self._known = next(((line, r) for key, r in _REMEDIES.items() if re.search(key, line)), None)
                self._first = [*self._first, line][:3]

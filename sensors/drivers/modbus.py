"""The `modbus` driver: RS-485 probes, through minimalmodbus.

The port is opened and locked for one read at a time. That lets probes of any speed, and other processes, share a
bus, and an adapter that was plugged back is simply there at the next read.
"""

import errno
import os
import struct
import termios
import time
from typing import Any

from sensors.profiles import Register
from sensors.reading import Quantity
from sensors.sample import Fault, Sample, SensorError, os_error, shown
from sensors.settings import Modbus

_FORMATS = {"int16": ">h", "uint16": ">H", "int32": ">i", "uint32": ">I", "float32": ">f"}
_REPLY_S = 0.7
_TURN_S = 30.0  # enough for a bus full of silent probes to time out ahead of us
_SETTLE_S = 0.1  # lets the rest of a misread frame arrive, to be thrown away


class ModbusDriver:
    def __init__(self, settings: Modbus) -> None:
        self._settings = settings
        self._map = settings.register_map
        self.quantities = tuple(self._map)
        self._place = f"{settings.port} address {settings.address}"
        self._echo = False

    def read(self) -> Sample:
        words = self._fetch()
        values: dict[Quantity, float | Fault] = {}
        raw = [f"{self._place}, {self._settings.baud} baud, function {self._settings.function}"]
        for quantity, register in self._map.items():
            own = [words[number] for number in _numbers(quantity, register)]
            values[quantity] = _decode(quantity, register, own)
            seen = " ".join(f"0x{word:04X} ({word})" for word in own)
            raw.append(f"register {register.number}: {seen} -> {shown(quantity, values[quantity])}")
        # One register of 0 or -1 is a real value near freezing; all of them at once is a probe with no element.
        if len(self._map) > 1 and set(words.values()) in ({0}, {0xFFFF}):
            detail = f"{self._place}: every register is 0x{max(words.values()):04X}. Check the probe and its profile"
            raise SensorError("sentinel", detail, "invalid")
        return Sample(values, tuple(raw))

    def _fetch(self) -> dict[int, int]:
        try:
            import minimalmodbus
        except ImportError as error:
            raise SensorError("not_installed", "Modbus needs minimalmodbus. Install agri-edge[hardware]") from error
        wanted = sorted({number for pair in self._map.items() for number in _numbers(*pair)})
        words: dict[int, int] = {}
        try:
            with self._open() as port:
                probe = minimalmodbus.Instrument(port, self._settings.address)
                # Probes refuse a request that spans a register they lack, so each unbroken run is asked for alone.
                for run in _runs(wanted):
                    words.update(zip(run, self._ask(probe, run), strict=True))
        except minimalmodbus.NoResponseError as error:
            detail = f"no reply at {self._settings.baud} baud. Check power, A/B wiring, address and baud"
            raise SensorError("no_answer", f"{self._place}: {detail}") from error
        except minimalmodbus.SlaveReportedException as error:
            raise SensorError("refused", f"{self._place}: {error}. Check the profile or the registers") from error
        except minimalmodbus.ModbusException as error:
            detail = "a damaged reply. Check the baud and the cable, and that no two probes share an address"
            raise SensorError("corrupt", f"{self._place}: {detail}", "invalid") from error
        except (OSError, termios.error, ValueError) as error:
            code = error.args[0] if error.args else None
            cause = OSError(code, os.strerror(code)) if isinstance(code, int) else OSError(str(error))
            raise os_error(self._settings.port, cause, "Check that the adapter is plugged in and free") from error
        return words

    def _open(self) -> Any:
        import serial

        settings = self._settings
        parity = settings.parity[0].upper()
        deadline = time.monotonic() + _TURN_S
        while True:
            try:
                return serial.Serial(
                    settings.port, settings.baud, parity=parity, timeout=_REPLY_S, write_timeout=2, exclusive=True
                )
            except serial.SerialException as error:
                if error.errno != errno.EWOULDBLOCK or time.monotonic() > deadline:
                    raise
            time.sleep(0.05)

    def _ask(self, probe: Any, run: list[int]) -> list[int]:
        """Some adapters hear their own request. A garbled reply is retried the other way, and what works is kept."""
        import minimalmodbus

        def attempt(echo: bool) -> list[int]:
            probe.handle_local_echo = echo
            words: list[int] = probe.read_registers(run[0], len(run), self._settings.function)
            self._echo = echo
            return words

        try:
            return attempt(self._echo)
        except (minimalmodbus.InvalidResponseError, minimalmodbus.LocalEchoError):
            time.sleep(_SETTLE_S)
            return attempt(not self._echo)


def _decode(quantity: Quantity, register: Register, words: list[int]) -> float | Fault:
    data = struct.pack(f">{len(words)}H", *(reversed(words) if register.low_word_first else words))
    number: float = struct.unpack(_format(quantity, register), data)[0]
    if set(words) == {0xFFFF} and number != -1:
        return Fault("invalid", "sentinel", f"register {register.number} is 0xFFFF, an error code. Check the probe")
    return number * register.scale


def _format(quantity: Quantity, register: Register) -> str:
    return _FORMATS[register.type or ("int16" if quantity.endswith("temperature_c") else "uint16")]


def _numbers(quantity: Quantity, register: Register) -> range:
    return range(register.number, register.number + struct.calcsize(_format(quantity, register)) // 2)


def _runs(numbers: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs

"""A trace as a rule sees it: named signals, decoded when they are first read."""

import array
import difflib
import importlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rclpy.serialization import deserialize_message

_FIELD = re.compile(r"([A-Za-z_]\w*)(?:\[(-?\d+)\])?")
_ARRAYS = (list, array.array, np.ndarray)


class OracleError(Exception):
    """The oracle is written wrongly. The message says all, so no traceback is shown."""


class Unknown(Exception):
    """The rule cannot judge this trace. The message says why, and becomes the ruling's evidence."""


@dataclass(frozen=True)
class Signal:
    """One field over a case. Both arrays are read-only, since every rule shares them."""

    times: NDArray[np.float64]
    """Seconds since the start of the case, ascending."""
    values: NDArray[Any]
    """A row for each time: float64 for numbers and booleans, text for strings."""


@dataclass(frozen=True)
class SignalPath:
    """`/topic.field.path[i]`, parsed."""

    text: str
    topic: str
    fields: tuple[tuple[str, int | None], ...]

    @classmethod
    def parse(cls, text: str) -> "SignalPath":
        topic, *parts = text.split(".")
        fields = [match for part in parts if (match := _FIELD.fullmatch(part))]
        if not re.fullmatch(r"/?\w+(/\w+)*", topic) or not parts or len(fields) < len(parts):
            raise ValueError(f"{text!r} is not a signal: write it as /topic.field.path or /topic.array[0]")
        return cls(
            text,
            absolute(topic),
            tuple((field[1], None if field[2] is None else int(field[2])) for field in fields),
        )

    def read(self, message: Any) -> Any:
        """The field's value, or None where an array is too short to have it."""
        value, parent = message, self.topic
        for name, index in self.fields:
            if isinstance(value, _ARRAYS):
                raise OracleError(f"{self.text}: {parent} is an array, so pick an element, as in {parent}[0]")
            known = _field_names(value)
            if name not in known:
                raise OracleError(f"{self.text}: {parent} has no field {name!r}{_nearest(name, known)}")
            value, parent = getattr(value, name), name
            if index is not None:
                if not isinstance(value, _ARRAYS):
                    raise OracleError(f"{self.text}: {name} is not an array")
                if not -len(value) <= index < len(value):
                    return None
                value = value[index]
        return self._plain(value, parent)

    def _plain(self, value: Any, name: str) -> Any:
        if isinstance(value, list):
            return [self._plain(element, name) for element in value]
        if fields := _field_names(value):
            raise OracleError(f"{self.text}: {name} is a message, so name one of {', '.join(fields)}")
        # rclpy gives a `byte` as bytes of length one.
        return value[0] if isinstance(value, bytes) else value


class Recording:
    """The signals of one trace. Each channel is decoded at most once."""

    def __init__(self, message: Any, paths: Mapping[str, SignalPath]) -> None:
        self.message = message
        self.paths = paths
        self._decoded: dict[str, list[tuple[int, Any]]] = {}
        self._signals: dict[str, Signal] = {}

    def source(self, name: str) -> str:
        """The signal as `/topic.field`."""
        return "/" + self.paths[name].text.lstrip("/")

    def signal(self, name: str) -> Signal:
        if name not in self.paths:
            raise OracleError(f"the oracle has no signal {name!r}{_nearest(name, self.paths)}")
        if name not in self._signals:
            self._signals[name] = self._extract(name, self.paths[name])
        return self._signals[name]

    def messages(self, channel: str) -> list[tuple[int, Any]]:
        if channel not in self._decoded:
            self._decoded[channel] = self._decode(channel)
        return self._decoded[channel]

    def _extract(self, name: str, path: SignalPath) -> Signal:
        samples = [
            (time_ns, value)
            for time_ns, message in self.messages(path.topic)
            if (value := path.read(message)) is not None
        ]
        if not samples:
            raise Unknown(f"{name} ({path.text}) has no samples")
        rows = [value for _, value in samples]
        if isinstance(rows[0], _ARRAYS):
            lengths = {len(row) for row in rows}
            if lengths == {0}:
                raise Unknown(f"{name} ({path.text}) has no samples: the array is always empty")
            if len(lengths) > 1:
                raise Unknown(f"{name} ({path.text}) changes length: pick an element with [i]")
        values = np.array(rows)
        if values.dtype.kind != "U":
            # Integers would wrap around in a rule's arithmetic.
            values = values.astype(np.float64)
        times = np.array([time_ns for time_ns, _ in samples]) / 1e9
        times.flags.writeable = values.flags.writeable = False
        return Signal(times, values)

    def _decode(self, topic: str) -> list[tuple[int, Any]]:
        channels = [
            channel
            for recording in self.message.recordings
            for channel in recording.channels
            if (recording.twin and f"/twins/{recording.twin}") + channel.name == topic
            and len(channel.ends) > 0
        ]
        if not channels:
            return []
        # Where the robot publishes on a topic that the case also does, its own output is what is judged.
        channel = min(channels, key=lambda channel: bool(channel.input))
        message_type = load_type(channel.type_name)
        data = bytes(channel.data)
        return [
            (time_ns, deserialize_message(data[start:end], message_type))
            for time_ns, start, end in zip(channel.times_ns, [0, *channel.ends], channel.ends, strict=False)
        ]


class Trace:
    """What one rule is given. `trace["speed"]` is the signal of that name."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.message = recording.message
        """The whole robofuzz/msg/Trace, for steps, events and further recordings."""
        self.read: dict[str, Signal] = {}
        """The signals that the rule has read so far: its evidence."""

    def __getitem__(self, name: str) -> Signal:
        self.read[name] = self._recording.signal(name)
        return self.read[name]

    def messages(self, channel: str) -> list[tuple[float, Any]]:
        """Each message of a topic, or of a channel such as `/arm/_request`, with its time in seconds.

        Every rule shares the messages, so none may change them.
        """
        return [(time_ns / 1e9, message) for time_ns, message in self._recording.messages(absolute(channel))]


def absolute(name: str) -> str:
    return "/" + name.removeprefix("/")


def _field_names(value: Any) -> Iterable[str]:
    describe = getattr(value, "get_fields_and_field_types", None)
    return describe() if describe else ()


def _nearest(name: str, known: Iterable[str]) -> str:
    closest = difflib.get_close_matches(str(name), list(known), n=1, cutoff=0)
    return f"; the nearest is {closest[0]!r}" if closest else ""


def load_type(type_name: str) -> Any:
    module, _, name = type_name.rpartition("/")
    try:
        return getattr(importlib.import_module(module.replace("/", ".")), name)
    except (ImportError, AttributeError) as error:
        raise OracleError(f"cannot load {type_name}: source the robot's workspace first ({error})") from error

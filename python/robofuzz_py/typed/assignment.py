"""One value for one field of test_msgs, and what the type system should make of it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

_WHOLE = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
SHAPES = {
    "scalar": "BasicTypes",
    "array": "Arrays",
    "bounded": "BoundedSequences",
    "unbounded": "UnboundedSequences",
}
TYPES = [*SHAPES.values(), "Strings"]
# As test_msgs has them.
LENGTH, TEXT_BOUND = 3, 22

_FIXED = {
    "one": 1,
    "fraction": 0.5,
    "nan": math.nan,
    "flag": True,
    "text": "é",
    "longest_text": "x" * TEXT_BOUND,
    "long_text": "x" * (TEXT_BOUND + 1),
    "byte": b"\xff",
    "bytes": b"ab",
    "nothing": None,
}


@dataclass(frozen=True)
class Assignment:
    element: str
    shape: str
    value: str
    container: str

    @classmethod
    def of(cls, request: Any) -> "Assignment":
        # test_msgs has no list of bounded strings.
        element = request.element if request.shape == "scalar" else request.element.removeprefix("bounded_")
        return cls(element, request.shape, request.value, request.container)

    @property
    def type_name(self) -> str:
        return "Strings" if self.shape == "scalar" and "string" in self.element else SHAPES[self.shape]

    @property
    def field(self) -> str:
        return f"{self.element}_value" + "s" * (self.shape != "scalar")

    @property
    def python_type(self) -> type:
        others = {"float32": float, "float64": float, "bool": bool, "byte": bytes}
        return str if "string" in self.element else others.get(self.element, int)

    @property
    def limits(self) -> tuple[Any, Any]:
        """An element that is no number has those of a uint8, which only give it some numbers to refuse."""
        if self.python_type is float:
            most = float(np.finfo(self.element).max)
            return -most, most
        info = np.iinfo(self.element if self.element in _WHOLE else "uint8")
        return int(info.min), int(info.max)

    @property
    def item(self) -> Any:
        least, most = self.limits
        # Twice the largest float64 is infinity, which it holds.
        below, above = (2 * least, 2 * most) if self.python_type is float else (least - 1, most + 1)
        return {**_FIXED, "least": least, "most": most, "below_least": below, "above_most": above}[self.value]

    @property
    def count(self) -> int:
        return LENGTH + (self.container == "long_list")

    @property
    def given(self) -> Any:
        items = [self.item] * self.count
        return {"none": self.item, "numpy": np.array(items)}.get(self.container, items)

    @property
    def is_optional(self) -> bool:
        """A library may take it or not: to Python a flag is a whole number, and bytes are a sequence."""
        is_sequence = self.container == "none" and self.shape != "scalar" and isinstance(self.item, bytes)
        return is_sequence or self.container == "numpy" or (self.value == "flag" and self.python_type is int)

    @property
    def objection(self) -> str | None:
        """Why it must be refused, unless it is optional and arrives unchanged."""
        item, (least, most) = self.item, self.limits
        where = "" if self.shape == "scalar" else " in a list"
        if (self.container == "none") != (self.shape == "scalar"):
            return "one value for a list" if where else "a list for one value"
        if not isinstance(self.item, self.python_type):
            return f"the wrong type{where}"
        if self.python_type in (int, float) and math.isfinite(item) and not least <= item <= most:
            return f"out of range{where}"
        longest = {"byte": 1, "bounded_string": TEXT_BOUND}.get(self.element)
        if longest is not None and len(item) > longest:
            return f"past its bound{where}"
        return "too many elements" if self.count > LENGTH and self.shape != "unbounded" else None

    def is_unchanged(self, arrived: Any) -> bool:
        sent, got = [self.item] * self.count, [arrived] * self.count
        if self.shape != "scalar":
            sent, got = list(self.given) if self.container == "none" else sent, list(arrived)
            if self.element == "byte" and self.container == "none":
                sent = [bytes([number]) for number in sent]
        plain = [one.item() if isinstance(one, np.generic) else one for one in got]
        return len(sent) == len(plain) and all(
            a == b or (a != a and b != b) for a, b in zip(sent, plain, strict=True)
        )

    def __str__(self) -> str:
        return f"{self.type_name}.{self.field} = {self.given!r}"

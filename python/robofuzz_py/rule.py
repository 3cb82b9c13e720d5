"""Turns what a rule returns into a ruling, or into feedback."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsFloat

import numpy as np
from robofuzz.msg import Feedback, Ruling

from robofuzz_py.trace import OracleError, Recording, Signal, Trace, Unknown

Rule = Callable[[Trace], SupportsFloat | None]


@dataclass(frozen=True)
class Margin:
    """A margin that says in its own words why it is negative."""

    value: float
    evidence: str
    subject: str = ""
    """Failures of one rule with different subjects are different findings."""

    def __float__(self) -> float:
        return float(self.value)


def apply_rule(name: str, rule: Rule, recording: Recording) -> Any:
    """The rule's Ruling on one trace. Whatever the rule raises is passed on."""

    def unknown(reason: str) -> Any:
        return Ruling(rule=name, outcome=Ruling.UNKNOWN, margin=math.nan, evidence=reason)

    trace = Trace(recording)
    try:
        answer = rule(trace)
    except Unknown as reason:
        return unknown(str(reason))
    if answer is None:
        return unknown("the rule returned None")

    margin = _margin(answer.value if isinstance(answer, Margin) else answer)
    if margin < 0:
        if not isinstance(answer, Margin):
            answer = Margin(margin, "; ".join([f"the margin is {margin:.6g}", *_ranges(trace.read)]))
        return Ruling(
            rule=name,
            outcome=Ruling.FAIL,
            margin=margin,
            subject=answer.subject,
            evidence=answer.evidence,
            signals=[recording.source(signal) for signal in trace.read],
        )
    # Comparisons and Python's own max() drop NaN silently, so a pass that has met one proves nothing.
    if tainted := [signal for signal, samples in trace.read.items() if _has_nan(samples)]:
        return unknown(f"there is NaN in {', '.join(tainted)}")
    if math.isnan(margin):
        return unknown("the margin is NaN")
    return Ruling(rule=name, outcome=Ruling.PASS, margin=margin)


def apply_feedback(name: str, score: Rule, recording: Recording) -> Any:
    """The Feedback on one trace: NaN, which guides nothing, if there is none."""
    try:
        answer = score(Trace(recording))
    except Unknown:
        answer = None
    return Feedback(name=name, value=math.nan if answer is None else float(answer))


def _margin(answer: SupportsFloat) -> float:
    shaped = np.asarray(answer)
    if shaped.dtype.kind == "b":
        raise OracleError(
            "it returned a bool, but a rule returns a margin, which is negative on failure: "
            "write `limit - value` for `value <= limit`"
        )
    if shaped.ndim > 0:
        raise OracleError("it returned an array, but a rule returns one margin: take its .min()")
    if shaped.dtype.kind in "US" or not isinstance(answer, SupportsFloat):
        raise OracleError(f"it returned a {type(answer).__name__}, but a rule returns a number or None")
    return float(answer)


def _has_nan(signal: Signal) -> bool:
    return signal.values.dtype.kind == "f" and bool(np.isnan(signal.values).any())


def _ranges(signals: Mapping[str, Signal]) -> list[str]:
    ranges = []
    for name, signal in signals.items():
        if signal.values.dtype.kind != "f":
            ranges.append(f"{name} ended as {signal.values[-1].tolist()!r}")
        elif (numbers := signal.values[~np.isnan(signal.values)]).size == 0:
            ranges.append(f"{name} was always NaN")
        else:
            aside = ", apart from NaN" if numbers.size < signal.values.size else ""
            ranges.append(f"{name} ranged from {numbers.min():.6g} to {numbers.max():.6g}{aside}")
    return ranges

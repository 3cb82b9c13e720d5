"""Holds a client library to its types: it refuses what they cannot hold, and delivers all else unchanged."""

from typing import Any

from robofuzz_py import Margin, Oracle, Unknown
from robofuzz_py.trace import Trace
from robofuzz_py.typed.assignment import TYPES, Assignment

oracle = Oracle("types", topics=["/assign/_response", *(f"/values/{name}" for name in TYPES)])


def _last(trace: Trace, channel: str) -> Any:
    if not (messages := trace.messages(channel)):
        raise Unknown(f"{channel} was silent")
    return messages[-1][1]


def _exchange(trace: Trace) -> tuple[Assignment, Any]:
    return Assignment.of(_last(trace, "/assign/_request")), _last(trace, "/assign/_response")


@oracle.rule
def refuses_wrong_values(trace: Trace) -> float | Margin:
    assignment, answer = _exchange(trace)
    if not (objection := assignment.objection):
        raise Unknown("the value was right")
    if answer.refused or (assignment.is_optional and assignment.is_unchanged(_arrived(trace, assignment))):
        return 0
    return Margin(-1, f"{assignment} was published, though it is {objection}", objection)


@oracle.rule
def accepts_right_values(trace: Trace) -> float | Margin:
    assignment, answer = _exchange(trace)
    if assignment.objection or assignment.is_optional:
        raise Unknown("the value could be refused")
    return Margin(-1, f"{assignment} was refused: {answer.reason}") if answer.refused else 0


@oracle.rule
def arrives_unchanged(trace: Trace) -> float | Margin:
    assignment, answer = _exchange(trace)
    if assignment.objection or answer.refused:
        raise Unknown("no right value was published")
    arrived = _arrived(trace, assignment)
    return 0 if assignment.is_unchanged(arrived) else Margin(-1, f"{assignment} arrived as {arrived!r}")


def _arrived(trace: Trace, assignment: Assignment) -> Any:
    try:
        message = _last(trace, f"/values/{assignment.type_name}")
    except (RuntimeError, UnicodeError) as error:
        return [f"nothing that can be read: {error}"]
    return getattr(message, assignment.field)


if __name__ == "__main__":
    oracle.spin()

"""Pairs the requests in a trace with their answers, which do not say what they answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from robofuzz.msg import Step

from robofuzz_py.trace import Trace

SUCCEEDED = 4  # action_msgs/GoalStatus

Timed = Sequence[tuple[float, Any]]


@dataclass(frozen=True)
class Exchange:
    request: Any
    answer: Any
    asked: float
    answered: float
    next_asked: float
    """When the next request was sent; infinite if none was."""


def calls(trace: Trace, service: str) -> list[Exchange]:
    """The calls that were answered with no other under way."""
    pairs = _pair(trace.messages(f"{service}/_request"), trace.messages(f"{service}/_response"))
    return list(pairs.values())


def goals(trace: Trace, action: str) -> list[Exchange]:
    """The goals that got their result with no other under way, and were not to be cancelled.

    Each answer has the `status` and the `result`.
    """
    sent = [(time, sent.goal) for time, sent in trace.messages(f"{action}/_action/send_goal/_request")]
    got = trace.messages(f"{action}/_action/get_result/_response")
    steps = [step for step in trace.message.steps if step.kind == Step.GOAL and step.name == action]
    cancelled = [step.length_ns > 0 for step in sorted(steps, key=lambda step: step.at_ns)]
    if len(cancelled) != len(sent):
        cancelled = [any(cancelled)] * len(sent)
    return [exchange for index, exchange in _pair(sent, got).items() if not cancelled[index]]


def _pair(requests: Timed, answers: Timed) -> dict[int, Exchange]:
    if len(answers) > len(requests):
        return {}
    times = [time for time, _ in requests] + [math.inf]
    return {
        index: Exchange(request, answer, asked, answered, times[index + 1])
        for index, ((asked, request), (answered, answer)) in enumerate(zip(requests, answers, strict=False))
        if (index == 0 or answers[index - 1][0] <= asked) and asked < answered <= times[index + 1]
    }

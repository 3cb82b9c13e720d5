"""The two rules: a success ends at the goal, and a failure had no easy solution."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from robofuzz_py.arm import exchange, witness
from robofuzz_py.arm.exchange import Exchange
from robofuzz_py.arm.request import Arm, Request
from robofuzz_py.arm.rotation import Array
from robofuzz_py.rule import Margin
from robofuzz_py.trace import Trace, Unknown

SETTLE_S = 0.25
"""How long the joint states may lag a result."""

_STILL = 0.01  # rad or m
_STALL_S = 0.05
_SUCCESS = 1
# Those of moveit_msgs/MoveItErrorCodes that say there is no way. The rest blame something else.
_NO_WAY = {
    99999: "FAILURE",
    -1: "PLANNING_FAILED",
    -6: "TIMED_OUT",
    -12: "GOAL_IN_COLLISION",
    -14: "GOAL_CONSTRAINTS_VIOLATED",
    -16: "INVALID_GOAL_CONSTRAINTS",
    -27: "GOAL_STATE_INVALID",
    -31: "NO_IK_SOLUTION",
}


@dataclass(frozen=True)
class Settings:
    action: str = "/move_action"
    ik: str = "/compute_ik"
    controllers: tuple[str, ...] = ()
    joint_states: str = "/joint_states"
    accuracy: float = 1e-4
    least_time: float = 0.5


@dataclass(frozen=True)
class Rules:
    arm: Arm
    is_valid: witness.IsValid
    settings: Settings

    def ends_at_goal(self, trace: Trace) -> Margin:
        actions = [(self.settings.action, self.arm.move_request)]
        actions += [(name, self.arm.trajectory_request) for name in self.settings.controllers]
        checks = [
            partial(self._moved, name, read, trace, move)
            for name, read in actions
            for move in exchange.goals(trace, name)
            if move.answer.status == exchange.SUCCEEDED
        ]
        calls = exchange.calls(trace, self.settings.ik)
        checks += [partial(self._solved, call) for call in calls if call.answer.error_code.val == _SUCCESS]
        return _worst(checks, "success")

    def finds_solution(self, trace: Trace) -> Margin:
        # The robot is asked about collisions afterwards, so the case must not have changed its scene.
        if _inputs(trace) - {self.settings.action, self.settings.ik}:
            raise Unknown("the case has other inputs, which may have changed the scene")
        moves, calls = exchange.goals(trace, self.settings.action), exchange.calls(trace, self.settings.ik)
        checks = [
            partial(self._unmoved, trace, move) for move in moves if move.answer.status != exchange.SUCCEEDED
        ]
        checks += [
            partial(self._unsolved, trace, call) for call in calls if call.answer.error_code.val != _SUCCESS
        ]
        return _worst(checks, "failure")

    def _postures(self, trace: Trace, start: float, end: float) -> list[tuple[float, Array]]:
        states = [
            (time, state)
            for time, state in trace.messages(self.settings.joint_states)
            if start <= time <= end
        ]
        return [
            (time, q)
            for time, state in states
            if (q := self.arm.posture(state.name, state.position)) is not None
        ]

    def _moved(self, name: str, read: Callable[[Any], Request], trace: Trace, move: Exchange) -> Margin:
        request = read(move.request)
        postures = self._postures(trace, move.answered, math.inf)
        settled = next(
            (index for index, (time, _) in enumerate(postures) if time >= move.answered + SETTLE_S), None
        )
        if settled is None:
            raise Unknown(f"{self.settings.joint_states} ends too soon after the result")
        # Another input may move the arm on at once, and then it is at this goal only in passing.
        is_last = math.isinf(move.next_asked) and _inputs(trace) <= {name, self.settings.ik}
        postures = postures[-1:] if is_last else postures[: settled + 1]
        return self._arrival(name, move, request, [q for _, q in postures])

    def _solved(self, call: Exchange) -> Margin:
        request, state = self.arm.ik_request(call.request), call.answer.solution.joint_state
        if (q := self.arm.posture(state.name, state.position)) is None:
            return Margin(-math.inf, f"{self.settings.ik} reported success without a number for each joint")
        return self._arrival(self.settings.ik, call, request, [q])

    def _arrival(self, name: str, success: Exchange, request: Request, postures: list[Array]) -> Margin:
        best = max((goal.margin(self.arm.chain, q) for goal in request.goals for q in postures), key=float)
        evidence = f"{name} reported success at {success.answered:.2f} s, but {best.evidence}"
        return replace(best, value=best.value + self.settings.accuracy, evidence=evidence)

    def _unmoved(self, trace: Trace, move: Exchange) -> Margin:
        request = self.arm.move_request(move.request)
        if move.answer.result.planned_trajectory.joint_trajectory.points:
            raise Unknown("a plan was found, and failed later")
        for goal in request.goals:
            tolerances = [part.reach for part in goal.positions] + [
                part.tolerances for part in goal.orientations
            ]
            if any(tolerance.min() < self.settings.accuracy for tolerance in tolerances):
                raise Unknown("the goal's tolerance is finer than a solver's accuracy")
        postures = [q for _, q in self._postures(trace, move.asked, move.answered)]
        postures = postures or [q for _, q in self._postures(trace, move.asked - SETTLE_S, move.asked)][-1:]
        if not postures or any(abs(q - postures[0]).max() > _STILL for q in postures):
            raise Unknown("the arm was not seen to stand still while the goal was planned")
        return self._excuse(
            self.settings.action, trace, replace(move, answer=move.answer.result), request, postures[0]
        )

    def _unsolved(self, trace: Trace, call: Exchange) -> Margin:
        return self._excuse(self.settings.ik, trace, call, self.arm.ik_request(call.request), None)

    def _stalled(self, trace: Trace, failure: Exchange) -> bool:
        """Whether the joint states, which keep a beat, came late while the robot searched."""
        times = np.array([time for time, _ in trace.messages(self.settings.joint_states)])
        gaps = np.diff(times)
        during = gaps[(times[1:] >= failure.asked) & (times[:-1] <= failure.answered)]
        return bool(len(during) and during.max() > max(_STALL_S, 5 * np.quantile(gaps, 0.25)))

    def _excuse(
        self, name: str, trace: Trace, failure: Exchange, request: Request, start: Array | None
    ) -> Margin:
        code = failure.answer.error_code.val
        if code not in _NO_WAY:
            raise Unknown(f"the error code {code} does not say that there is no solution")
        if not request.is_plain or len(request.goals) > 1:
            raise Unknown("the request asks for more than one goal and a way to it")
        found = witness.find(self.arm.chain, request.goals[0], start, self.is_valid)
        if isinstance(found, float):
            return Margin(found, "")
        # On clocks that are sped up, the search had that much less time.
        if not request.seconds / max(trace.message.recordings[0].rate, 1) >= self.settings.least_time:
            raise Unknown("the goal has a solution, but the request allowed little time")
        if self._stalled(trace, failure):
            raise Unknown("the goal has a solution, but the machine was too busy to give the search its time")
        return Margin(
            -min(float(self.arm.chain.room(found)), math.pi),
            f"{name} answered {_NO_WAY[code]} after {failure.answered - failure.asked:.2f} s of the "
            f"{request.seconds:.3g} s allowed, but [{', '.join(f'{value:.4f}' for value in found)}] "
            "is a solution that the robot calls valid",
        )


def _inputs(trace: Trace) -> set[str]:
    return {step.name for step in trace.message.steps}


def _worst(checks: Iterable[Callable[[], Margin]], outcome: str) -> Margin:
    """The least margin among the checks that can tell."""
    margins, reason = [], Unknown(f"no request ran undisturbed to a {outcome}")
    for check in checks:
        try:
            margins.append(check())
        except Unknown as unknown:
            reason = unknown
    if not margins:
        raise reason
    return min(margins, key=float)

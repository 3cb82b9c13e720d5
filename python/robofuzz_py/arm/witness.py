"""Looks for proof that a goal was easy. Planners and solvers are random and short of time, so that
they miss a solution means nothing unless it is hard to miss.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from robofuzz_py.arm.chain import SOLVED, Chain
from robofuzz_py.arm.goal import Goal
from robofuzz_py.arm.rotation import Array, pose
from robofuzz_py.trace import Unknown

IsValid = Callable[[Array], bool]
"""The robot's own word on a posture. It raises Unknown if it has none."""

ROOM = 0.05  # rad or m: from each limit, and for each joint from a collision
_DEXTERITY = 0.03
_STARTS, _EASY_STARTS = 48, 12
_PATH_STEP = 0.05
_PATHS = 3
# A planner draws its targets from the whole of a tolerance, so a wide one is not easier.
_WIDEST = 0.05


def find(chain: Chain, goal: Goal, start: Array | None, is_valid: IsValid) -> Array | float:
    """An easy solution, or how far the goal is from having any: 0 if the robot rejects all of ours.

    With a `start`, the arm must be able to move there. Raises Unknown if there are only hard ones.
    """
    solutions, distance = _solutions(chain, goal, 0.0)
    if not len(solutions):
        return distance
    if not any(map(is_valid, solutions)):
        return 0.0
    easy, _ = _solutions(chain, goal, ROOM)
    if not goal.joints:
        easy = easy[chain.dexterity(easy) >= _DEXTERITY]
    valid = [q for q in easy if is_valid(q)]
    if len(valid) < (1 if goal.joints else _EASY_STARTS):
        raise Unknown("the goal has solutions, but few, or near a limit or a singularity")
    if start is not None:
        if chain.room(start) < 0 or not all(map(is_valid, _around(start))):
            raise Unknown("the arm started beyond a limit or near a collision")
        valid.sort(key=lambda q: float(np.linalg.norm(q - start)))
    for q in valid[:_PATHS]:
        if all(map(is_valid, _around(q))) and (start is None or all(map(is_valid, _line(start, q)))):
            return np.asarray(q)
    raise Unknown("the goal has solutions, but near a collision or behind one")


def _solutions(chain: Chain, goal: Goal, room: float) -> tuple[Array, float]:
    """The postures found at the very middle of the goal, and the distance of the nearest miss."""
    shape = len(goal.joints), len(goal.positions), len(goal.orientations)
    joints = sorted(goal.joints, key=lambda joint: joint.index)
    if shape[1:] == (0, 0) and [joint.index for joint in joints] == list(range(len(chain.names))):
        _require_narrow(*(side for joint in joints for side in (joint.below, joint.above)))
        q = np.array([[joint.position for joint in joints]])
        return q[chain.room(q) >= room], float(room - chain.room(q[0]))
    if shape != (0, 1, 1) or goal.positions[0].link != goal.orientations[0].link:
        raise Unknown("the goal is neither one pose nor a position for each joint")
    (position,), (orientation,) = goal.positions, goal.orientations
    _require_narrow(*position.reach, *orientation.tolerances)
    target = pose(position.centre[:3, 3] - orientation.of_tip @ position.point, orientation.of_tip)
    # The same starts every time, so that a case gets the same ruling when it is replayed.
    q, distances = chain.solve(target, chain.scatter(_STARTS, np.random.default_rng(0)), room)
    return q[distances < SOLVED], float(distances.min())


def _require_narrow(*tolerances: float) -> None:
    if max(tolerances) > _WIDEST:
        raise Unknown("the goal's tolerance is wide")


def _around(q: Array) -> Iterator[Array]:
    return (q + sign * ROOM * unit for unit in np.eye(len(q)) for sign in (-1, 1))


def _line(start: Array, end: Array) -> Array:
    return np.linspace(start, end, 2 + math.ceil(abs(end - start).max() / _PATH_STEP))

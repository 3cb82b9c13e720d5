"""Forward and inverse kinematics of a serial chain. The last axis of `q` is the joints, and any
axes before it hold several postures, which are worked on at once.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from robofuzz_py.arm.rotation import Array, about, to_vector
from robofuzz_py.arm.urdf import Joint, Urdf, UrdfError

SOLVED = 1e-8
"""The distance from a target, in metres and radians, at which it counts as reached."""
_ITERATIONS = 80


class Chain:
    def __init__(
        self, urdf: Urdf, base: str, tip: str, limits: Mapping[str, tuple[float, float]] | None = None
    ) -> None:
        """`limits` replaces the URDF's position limits of some joints."""
        self.urdf, self.base, self.tip = urdf, base, tip
        self._joints: list[Joint] = []
        self._end = np.eye(4)
        for joint in urdf.path(base, tip):
            self._end = self._end @ joint.origin
            if joint.kind in ("revolute", "continuous", "prismatic"):
                self._joints.append(replace(joint, origin=self._end))
                self._end = np.eye(4)
            elif joint.kind != "fixed":
                raise UrdfError(f"{joint.name} is a {joint.kind} joint, which the arm oracle cannot follow")
        if not self._joints:
            raise UrdfError(f"no joint moves between {base} and {tip}")
        self.names = [joint.name for joint in self._joints]
        bounds = {joint.name: (joint.lower, joint.upper) for joint in self._joints} | dict(limits or {})
        if strangers := sorted(bounds.keys() - self.names):
            raise UrdfError(f"there is no joint {strangers[0]} between {base} and {tip}")
        self.lower, self.upper = np.array(list(bounds.values())).T

    def forward(self, q: Array) -> Array:
        """The tip's pose in the base's frame."""
        return self._frames(q)[-1]

    def jacobian(self, q: Array) -> Array:
        """The tip's linear and then angular velocity for each joint's, along the base's axes."""
        return self._jacobian(self._frames(q))

    def dexterity(self, q: Array) -> Array:
        """The Jacobian's least singular value, which is zero at a singularity."""
        return np.asarray(np.linalg.svd(self.jacobian(q), compute_uv=False)[..., -1])

    def room(self, q: Array) -> Array:
        """The distance to the nearest limit, negative beyond it."""
        return np.asarray(np.minimum(q - self.lower, self.upper - q).min(axis=-1))

    def scatter(self, count: int, random: np.random.Generator) -> Array:
        """Postures drawn evenly from within the limits."""
        lower, upper = np.nan_to_num(self.lower, neginf=-math.pi), np.nan_to_num(self.upper, posinf=math.pi)
        return random.uniform(lower, upper, (count, len(self.names)))

    def solve(self, target: Array, starts: Array, room: float = 0.0) -> tuple[Array, Array]:
        """From each start, the posture that damped least squares leads to, and its distance from the
        target pose. It keeps `room` from the limits.
        """
        lower, upper = self.lower + room, self.upper - room
        q = np.clip(starts, lower, upper)
        for _ in range(_ITERATIONS):
            frames = self._frames(q)
            error, jacobian = _error(frames[-1], target), self._jacobian(frames)
            step = _step(jacobian, error)
            # Joints that push against a limit leave the work to the others.
            stuck = ((q <= lower) & (step < 0)) | ((q >= upper) & (step > 0))
            q = np.clip(q + _step(jacobian * ~stuck[..., None, :], error), lower, upper)
        return q, np.linalg.norm(_error(self.forward(q), target), axis=-1)

    def _frames(self, q: Array) -> list[Array]:
        """The pose of each joint once it has moved, and then the tip's."""
        frames = [np.eye(4)]
        for index, joint in enumerate(self._joints):
            motion = np.tile(np.eye(4), (*q.shape[:-1], 1, 1))
            if joint.kind == "prismatic":
                motion[..., :3, 3] = q[..., index, None] * joint.axis
            else:
                motion[..., :3, :3] = about(joint.axis, q[..., index])
            frames.append(frames[-1] @ joint.origin @ motion)
        return [*frames[1:], frames[-1] @ self._end]

    def _jacobian(self, frames: list[Array]) -> Array:
        columns = []
        for joint, frame in zip(self._joints, frames, strict=False):
            axis, lever = frame[..., :3, :3] @ joint.axis, frames[-1][..., :3, 3] - frame[..., :3, 3]
            halves = (axis, 0 * axis) if joint.kind == "prismatic" else (np.cross(axis, lever), axis)
            columns.append(np.concatenate(halves, axis=-1))
        return np.stack(columns, axis=-1)


def _error(poses: Array, target: Array) -> Array:
    turn = to_vector(target[:3, :3] @ poses[..., :3, :3].swapaxes(-1, -2))
    return np.concatenate([target[:3, 3] - poses[..., :3, 3], turn], axis=-1)


def _step(jacobian: Array, error: Array) -> Array:
    # Damping that fades with the error is steady far away and converges fast nearby.
    damping = 0.1 * (error**2).sum(axis=-1) + 1e-9
    transposed = jacobian.swapaxes(-1, -2)
    damped = jacobian @ transposed + damping[..., None, None] * np.eye(6)
    return np.asarray((transposed @ np.linalg.solve(damped, error[..., None]))[..., 0])

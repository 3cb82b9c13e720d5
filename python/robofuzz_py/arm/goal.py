"""What an arm is asked to do, and how far a posture is from doing it."""

import math
from dataclasses import dataclass

import numpy as np

from robofuzz_py.arm.chain import Chain
from robofuzz_py.arm.rotation import Array, inverse, to_euler, to_vector
from robofuzz_py.rule import Margin


@dataclass(frozen=True)
class JointGoal:
    index: int
    position: float
    below: float
    above: float

    def margin(self, chain: Chain, q: Array) -> Margin:
        name, lower, upper = chain.names[self.index], chain.lower[self.index], chain.upper[self.index]
        error = q[self.index] - self.position
        if math.isinf(upper):
            error = math.remainder(error, math.tau)
        allowed = self.above if error > 0 else self.below
        beyond = self.position - self.below > upper or self.position + self.above < lower
        return Margin(
            min(self.above - error, self.below + error),
            f"{name} was at {q[self.index]:.5g}, and not within {allowed:.3g} of {self.position:.5g}",
            "a goal beyond a joint's limits" if beyond else "",
        )


@dataclass(frozen=True)
class PositionGoal:
    link: str
    point: Array
    """In the tip's frame."""
    centre: Array
    """A pose in the base's frame."""
    reach: Array
    """A sphere's radius, or half of each side of a box."""

    def margin(self, chain: Chain, q: Array) -> Margin:
        error = (inverse(self.centre) @ chain.forward(q) @ [*self.point, 1])[:3]
        distance = np.linalg.norm(error)
        margin = (self.reach - (distance if len(self.reach) == 1 else abs(error))).min()
        return Margin(margin, f"{self.link} was {distance:.3g} m from its goal, {-margin:.3g} m too far")


@dataclass(frozen=True)
class OrientationGoal:
    link: str
    mount: Array
    """The link's rotation in the tip's frame."""
    frame: Array
    """The rotation, in the base's frame, of the frame that `wanted` is in."""
    wanted: Array
    tolerances: Array
    euler: bool
    """The tolerances are on Euler angles, and not on a rotation vector."""

    @property
    def of_tip(self) -> Array:
        return self.frame @ self.wanted @ self.mount.T

    def margin(self, chain: Chain, q: Array) -> Margin:
        error = (self.frame @ self.wanted).T @ chain.forward(q)[:3, :3] @ self.mount
        vector = to_vector(error)
        # The message does not say along whose axes a rotation vector is taken, so either will do.
        readings = [to_euler(error)] if self.euler else [vector, self.wanted @ vector]
        margin = max((self.tolerances - abs(reading)).min() for reading in readings)
        angle = np.linalg.norm(vector)
        return Margin(
            margin, f"{self.link} was turned {angle:.3g} rad from its goal, {-margin:.3g} rad too far"
        )


@dataclass(frozen=True)
class Goal:
    """All of its parts must hold."""

    joints: tuple[JointGoal, ...] = ()
    positions: tuple[PositionGoal, ...] = ()
    orientations: tuple[OrientationGoal, ...] = ()

    def margin(self, chain: Chain, q: Array) -> Margin:
        """That of the part that is worst off, in metres or radians."""
        parts: list[JointGoal | PositionGoal | OrientationGoal]
        parts = [*self.joints, *self.positions, *self.orientations]
        return min((part.margin(chain, q) for part in parts), key=float)

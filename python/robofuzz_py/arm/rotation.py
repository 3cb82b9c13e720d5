"""Rotations as 3 x 3 matrices, and poses as 4 x 4 ones."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def about(axis: Array, angles: Array) -> Array:
    """A rotation about a unit axis for each of the angles."""
    cross = np.cross(np.eye(3), axis)
    sine, cosine = np.sin(angles)[..., None, None], np.cos(angles)[..., None, None]
    return np.asarray(np.eye(3) + sine * cross + (1 - cosine) * (cross @ cross))


def from_rpy(angles: Sequence[float]) -> Array:
    """Roll, pitch and yaw about the fixed axes, as in a URDF."""
    roll, pitch, yaw = (about(axis, np.array(angle)) for axis, angle in zip(np.eye(3), angles, strict=True))
    return yaw @ pitch @ roll


def from_quaternion(x: float, y: float, z: float, w: float) -> Array:
    sine = math.hypot(x, y, z)
    return about(np.array([x, y, z]) / sine, np.array(2 * math.atan2(sine, w))) if sine else np.eye(3)


def to_vector(rotations: Array) -> Array:
    """The axis times the angle, for each rotation."""
    r = rotations
    trace = np.trace(r, axis1=-2, axis2=-1)
    skew = np.stack([r[..., i, j] - r[..., j, i] for i, j in ((2, 1), (0, 2), (1, 0))], axis=-1)
    # Four times the quaternion's outer product. Its longest row is accurate even at a half turn.
    outer = np.empty((*r.shape[:-2], 4, 4))
    outer[..., :3, :3] = r + r.swapaxes(-1, -2) + (1 - trace)[..., None, None] * np.eye(3)
    outer[..., :3, 3] = outer[..., 3, :3] = skew
    outer[..., 3, 3] = 1 + trace
    longest = np.diagonal(outer, axis1=-2, axis2=-1).argmax(axis=-1)
    quaternion = np.take_along_axis(outer, longest[..., None, None], axis=-2)[..., 0, :]
    axis, w = quaternion[..., :3], quaternion[..., 3:]
    sine = np.linalg.norm(axis, axis=-1, keepdims=True)
    return np.asarray(axis * np.copysign(2 * np.arctan2(sine, abs(w)), w) / np.maximum(sine, 1e-300))


def to_euler(rotation: Array) -> Array:
    """The turns about x, the new y and the new z that make up the rotation."""
    r = rotation
    pitch = math.atan2(r[0, 2], math.hypot(r[0, 0], r[0, 1]))
    return np.array([math.atan2(-r[1, 2], r[2, 2]), pitch, math.atan2(-r[0, 1], r[0, 0])])


def pose(position: Sequence[float] | Array, rotation: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, position
    return matrix


def inverse(matrix: Array) -> Array:
    back = matrix[:3, :3].T
    return pose(-back @ matrix[:3, 3], back)

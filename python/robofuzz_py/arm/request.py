"""Reads requests as goals. Whatever is malformed, or more than we can follow, is Unknown."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from robofuzz_py.arm.chain import Chain
from robofuzz_py.arm.goal import Goal, JointGoal, OrientationGoal, PositionGoal
from robofuzz_py.arm.rotation import Array, from_quaternion, pose
from robofuzz_py.trace import Unknown

_DIMENSIONS = {1: (3, 0.5), 2: (1, 1.0)}  # of a box and a sphere: how many, and their share that is reach
_EULER, _ROTATION_VECTOR = 0, 1
_LARGEST = 1e6  # beyond it, rounding would matter


@dataclass(frozen=True)
class Request:
    goals: tuple[Goal, ...]
    """Any one of them will do."""
    seconds: float
    """How long the search may take."""
    is_plain: bool
    """Nothing but the goal, the limits and collisions restricts the solution."""


@dataclass(frozen=True)
class Arm:
    """A chain, as MoveIt knows it."""

    chain: Chain
    group: str
    base_frames: Collection[str] = ()
    """Frames outside the URDF that coincide with the chain's base."""

    def posture(self, names: Iterable[str], positions: Iterable[float]) -> Array | None:
        """The chain's joints among these, if they are all there."""
        given = dict(zip(names, positions, strict=False))
        q = np.array([given.get(name, math.nan) for name in self.chain.names])
        return q if np.isfinite(q).all() else None

    def move_request(self, message: Any) -> Request:
        """Of a goal of moveit_msgs/action/MoveGroup."""
        request, scene = message.request, message.planning_options.planning_scene_diff
        self._require_group(request.group_name)
        if message.planning_options.plan_only:
            raise Unknown("the goal asks only for a plan")
        if not request.goal_constraints:
            raise Unknown("the goal is empty")
        restrictions = (
            _count(request.path_constraints),
            request.trajectory_constraints.constraints,
            request.pipeline_id,
            request.planner_id,
            scene.world.collision_objects,
            scene.world.octomap.octomap.data,
            scene.allowed_collision_matrix.entry_names,
            scene.link_padding,
            scene.link_scale,
        )
        goals = tuple(map(self._goal, request.goal_constraints))
        return Request(goals, request.allowed_planning_time, not any(restrictions))

    def ik_request(self, message: Any) -> Request:
        """Of a request of moveit_msgs/srv/GetPositionIK. It has no tolerances."""
        request = message.ik_request
        self._require_group(request.group_name)
        if request.pose_stamped_vector:
            raise Unknown("the request has a list of poses")
        link, stamped = request.ik_link_name or self.chain.tip, request.pose_stamped
        mount, target = self._mount(link), self._frame(stamped.header) @ _pose(stamped.pose)
        goal = Goal(
            positions=(PositionGoal(link, mount[:3, 3], target, np.zeros(1)),),
            orientations=(
                OrientationGoal(link, mount[:3, :3], np.eye(3), target[:3, :3], np.zeros(3), False),
            ),
        )
        state = request.robot_state
        seeds_only_the_arm = (
            sorted(state.joint_state.name) in ([], sorted(self.chain.names))
            and len(state.joint_state.name) == len(state.joint_state.position)
            and not state.multi_dof_joint_state.joint_names
        )
        if not seeds_only_the_arm:
            raise Unknown("the request's state is not just a position for each of the arm's joints")
        _numbers(*state.joint_state.position)
        is_plain = not (_count(request.constraints) or state.attached_collision_objects)
        return Request((goal,), request.timeout.sec + request.timeout.nanosec / 1e9, is_plain)

    def trajectory_request(self, message: Any) -> Request:
        """Of a goal of control_msgs/action/FollowJointTrajectory. Only joints with a tolerance count."""
        names, points = list(message.trajectory.joint_names), message.trajectory.points
        if not points or not len(set(names)) == len(names) == len(points[-1].positions):
            raise Unknown("the trajectory does not end with one position for each of its joints")
        ends = dict(zip(names, _numbers(*points[-1].positions), strict=True))
        # Zero stands for the controller's own tolerance, and -1 for none.
        stated = {each.name: each.position for each in message.goal_tolerance}
        joints = tuple(
            JointGoal(index, ends[name], stated[name], stated[name])
            for index, name in enumerate(self.chain.names)
            if name in ends and stated.get(name, 0) > 0
        )
        if not joints:
            raise Unknown("the goal states no tolerance")
        return Request((Goal(joints),), math.inf, is_plain=False)

    def _require_group(self, group: str) -> None:
        if group != self.group:
            raise Unknown(f"the request is for the group {group!r}")

    def _frame(self, header: Any) -> Array:
        frame = self.chain.base if header.frame_id in self.base_frames else header.frame_id
        if (found := self.chain.urdf.rigid(self.chain.base, frame)) is None:
            raise Unknown(f"the frame {frame!r} is not fixed to {self.chain.base}")
        return found

    def _mount(self, link: str) -> Array:
        if (found := self.chain.urdf.rigid(self.chain.tip, link)) is None:
            raise Unknown(f"the link {link!r} is not fixed to {self.chain.tip}")
        return found

    def _goal(self, constraints: Any) -> Goal:
        if constraints.visibility_constraints or not _count(constraints):
            raise Unknown("the goal is empty, or is about visibility")
        return Goal(
            tuple(map(self._joint, constraints.joint_constraints)),
            tuple(map(self._position, constraints.position_constraints)),
            tuple(map(self._orientation, constraints.orientation_constraints)),
        )

    def _joint(self, constraint: Any) -> JointGoal:
        if constraint.joint_name not in self.chain.names:
            raise Unknown(f"{constraint.joint_name!r} is not a joint of the arm")
        (position,) = _numbers(constraint.position)
        below, above = _tolerances(constraint.tolerance_below, constraint.tolerance_above)
        return JointGoal(self.chain.names.index(constraint.joint_name), position, below, above)

    def _position(self, constraint: Any) -> PositionGoal:
        region, offset = constraint.constraint_region, constraint.target_point_offset
        if region.meshes or len(region.primitives) != 1 or len(region.primitive_poses) != 1:
            raise Unknown("the goal's region is not one shape")
        (shape,), (centre,) = region.primitives, region.primitive_poses
        count, share = _DIMENSIONS.get(shape.type, (None, 0.0))
        if len(shape.dimensions) != count:
            raise Unknown("the goal's region is not a sphere or a box")
        point = self._mount(constraint.link_name) @ [*_numbers(offset.x, offset.y, offset.z), 1]
        centre = self._frame(constraint.header) @ _pose(centre)
        return PositionGoal(constraint.link_name, point[:3], centre, share * _tolerances(*shape.dimensions))

    def _orientation(self, constraint: Any) -> OrientationGoal:
        if constraint.parameterization not in (_EULER, _ROTATION_VECTOR):
            raise Unknown("the goal's orientation has no such parameterization")
        return OrientationGoal(
            constraint.link_name,
            self._mount(constraint.link_name)[:3, :3],
            self._frame(constraint.header)[:3, :3],
            _rotation(constraint.orientation),
            _tolerances(*(getattr(constraint, f"absolute_{axis}_axis_tolerance") for axis in "xyz")),
            constraint.parameterization == _EULER,
        )


def _count(constraints: Any) -> int:
    kinds = ("joint", "position", "orientation", "visibility")
    return sum(len(getattr(constraints, f"{kind}_constraints")) for kind in kinds)


def _numbers(*numbers: float) -> Array:
    if not all(abs(number) < _LARGEST for number in numbers):
        raise Unknown("the request has a number that is huge or not finite")
    return np.array(numbers)


def _tolerances(*numbers: float) -> Array:
    if any(number < 0 for number in numbers):
        raise Unknown("the request has a negative tolerance")
    return _numbers(*numbers)


def _rotation(quaternion: Any) -> Array:
    parts = _numbers(quaternion.x, quaternion.y, quaternion.z, quaternion.w)
    if abs(np.linalg.norm(parts) - 1) > 1e-6:
        raise Unknown("the request has a quaternion that is not of unit length")
    return from_quaternion(*parts)


def _pose(message: Any) -> Array:
    position = message.position
    return pose(_numbers(position.x, position.y, position.z), _rotation(message.orientation))

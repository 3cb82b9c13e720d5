"""Asks MoveIt whether a posture is free of collisions. The question changes nothing in the robot."""

import uuid
from collections.abc import Sequence
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from robofuzz_py.arm.rotation import Array
from robofuzz_py.trace import Unknown, load_type

# The robot is playing other cases meanwhile, and answers one service call at a time.
_PATIENCE_S = 5.0


class Validity:
    """A client in the robot's own domain."""

    def __init__(self, domain: int, service: str) -> None:
        self._type = load_type("moveit_msgs/srv/GetStateValidity")
        self._service = service
        self._context = rclpy.Context()
        rclpy.init(
            args=[], context=self._context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO
        )
        # In this namespace it is not taken for one of the robot's nodes.
        self._node = rclpy.create_node(
            f"_arm_{uuid.uuid4().hex[:12]}",
            namespace="/robofuzz",
            context=self._context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._client = self._node.create_client(self._type, service)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)

    def ask(self, group: str, names: Sequence[str], q: Array) -> bool:
        request: Any = self._type.Request(group_name=group)
        request.robot_state.is_diff = True
        request.robot_state.joint_state.name = list(names)
        request.robot_state.joint_state.position = q.tolist()
        if self._client.wait_for_service(_PATIENCE_S):
            answer = self._client.call_async(request)
            self._executor.spin_until_future_complete(answer, _PATIENCE_S)
            if answer.done():
                return bool(answer.result().valid)
            self._client.remove_pending_request(answer)
        raise Unknown(f"{self._service} did not answer")

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()
        self._context.try_shutdown()

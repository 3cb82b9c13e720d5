"""The node under test: it assigns each value through rclpy's generated types, and publishes the message."""

from typing import Any

import rclpy
from robofuzz.srv import Assign
from test_msgs import msg

from robofuzz_py.typed.assignment import TYPES, Assignment


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("assigner")
    publishers = {name: node.create_publisher(getattr(msg, name), f"values/{name}", 10) for name in TYPES}

    def assign(request: Any, response: Any) -> Any:
        assignment = Assignment.of(request)
        message, given = getattr(msg, assignment.type_name)(), assignment.given
        try:
            setattr(message, assignment.field, given)
            publishers[assignment.type_name].publish(message)
        except Exception as error:
            response.refused, response.reason = True, f"{type(error).__name__}: {error}"
        return response

    node.create_service(Assign, "assign", assign)
    rclpy.spin(node)


if __name__ == "__main__":
    main()

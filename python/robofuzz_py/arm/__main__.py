"""The arm oracle's node: `python3 -m robofuzz_py.arm --base LINK --tip LINK --group GROUP`."""

import argparse
import time
from typing import Any

from robofuzz.msg import Interfaces, Target

from robofuzz_py.arm.chain import Chain
from robofuzz_py.arm.request import Arm
from robofuzz_py.arm.rotation import Array
from robofuzz_py.arm.rules import SETTLE_S, Rules, Settings
from robofuzz_py.arm.urdf import Urdf, UrdfError
from robofuzz_py.arm.validity import Validity
from robofuzz_py.oracle import Oracle
from robofuzz_py.rule import Margin
from robofuzz_py.trace import OracleError, Trace, Unknown, absolute

# An oracle that takes a minute over a verdict is dropped.
_QUESTIONS_S = 30.0


class Robots:
    """What each campaign has said about its robot."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._urdfs: dict[str, str] = {}
        self._targets: dict[str, Any] = {}
        self._validity: Validity | None = None
        self._asked: Any = None

    def hear_interfaces(self, interfaces: Any) -> None:
        if interfaces.complete:
            self._urdfs[interfaces.campaign] = interfaces.urdf or self._urdfs.get(interfaces.campaign, "")

    def hear_target(self, target: Any) -> None:
        self._targets[target.campaign] = target

    def rules(self, trace: Trace) -> Rules:
        options, campaign = self._options, trace.message.campaign
        if campaign not in self._urdfs:
            raise Unknown("the campaign has not described its robot yet")
        if not self._urdfs[campaign]:
            raise OracleError("the robot has no URDF: it must publish /robot_description")
        try:
            chain = Chain(Urdf(self._urdfs[campaign]), options.base, options.tip, options.limit)
        except UrdfError as error:
            raise OracleError(str(error)) from error
        deadline = time.monotonic() + _QUESTIONS_S

        def is_valid(q: Array) -> bool:
            if time.monotonic() > deadline:
                raise Unknown(f"{options.validity} answered too slowly")
            return self._client(campaign).ask(options.group, chain.names, q)

        settings = Settings(
            action=options.action,
            ik=options.ik,
            controllers=tuple(options.controller),
            joint_states=options.joint_states,
            accuracy=options.accuracy,
            least_time=options.least_time,
        )
        return Rules(Arm(chain, options.group, options.base_frame), is_valid, settings)

    def close(self) -> None:
        if self._validity:
            self._validity.close()
        self._validity = None

    def _client(self, campaign: str) -> Validity:
        if (target := self._targets.get(campaign)) is None:
            raise Unknown("the campaign has not said where its robot runs")
        if self._validity is None or target != self._asked:
            self.close()
            self._validity = Validity(target.domain, target.prefix + self._options.validity)
            self._asked = target
        return self._validity


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m robofuzz_py.arm", description="Judges a serial arm.")
    add, defaults = parser.add_argument, Settings()
    add("--base", required=True, metavar="LINK", help="the arm's first link")
    add("--tip", required=True, metavar="LINK", help="its last link")
    add("--group", help="MoveIt's name for the arm")
    add(
        "--controller",
        type=absolute,
        action="append",
        default=[],
        metavar="NAME",
        help="a FollowJointTrajectory action",
    )
    add(
        "--base-frame",
        action="append",
        default=[],
        metavar="FRAME",
        help="a frame outside the URDF that is at the base",
    )
    add(
        "--limit",
        action="append",
        default=[],
        nargs=3,
        metavar=("JOINT", "LOWER", "UPPER"),
        help="position limits, where MoveIt's are not the URDF's",
    )
    for name, default, what in (
        ("action", defaults.action, "the MoveGroup action"),
        ("ik", defaults.ik, "the GetPositionIK service"),
        ("validity", "/check_state_validity", "the GetStateValidity service"),
        ("joint-states", defaults.joint_states, "the JointState topic"),
    ):
        add(f"--{name}", type=absolute, default=default, metavar="NAME", help=f"{what} (%(default)s)")
    add(
        "--accuracy",
        type=float,
        default=defaults.accuracy,
        help="metres or radians that are added to each tolerance (%(default)s)",
    )
    add(
        "--least-time",
        type=float,
        default=defaults.least_time,
        metavar="SECONDS",
        help="a request that allows less may fail (%(default)s)",
    )
    options = parser.parse_args()
    if not options.group and not options.controller:
        parser.error("there is nothing to judge: give --group or --controller")
    try:
        options.limit = {joint: (float(lower), float(upper)) for joint, lower, upper in options.limit}
    except ValueError as error:
        parser.error(f"--limit takes a joint and two numbers: {error}")
    return options


def main() -> None:
    options = _options()
    robots = Robots(options)
    oracle = Oracle("arm", watch=SETTLE_S + 0.1, topics=[options.joint_states])
    oracle.listen(Interfaces, "/robofuzz/interfaces", robots.hear_interfaces)
    oracle.listen(Target, "/robofuzz/targets", robots.hear_target)

    @oracle.rule
    def ends_at_goal(trace: Trace) -> Margin:
        return robots.rules(trace).ends_at_goal(trace)

    def finds_solution(trace: Trace) -> Margin:
        return robots.rules(trace).finds_solution(trace)

    if options.group:
        oracle.rule(finds_solution)

    try:
        oracle.spin()
    finally:
        robots.close()


if __name__ == "__main__":
    main()

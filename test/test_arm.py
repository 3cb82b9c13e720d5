"""The arm oracle: its kinematics, its rules, and the Panda where it is installed."""

import json
import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from ament_index_python import get_package_share_directory
from robofuzz.msg import Step

from harness import ROOT, needs
from robofuzz_py import Unknown
from robofuzz_py.arm import rotation
from robofuzz_py.arm.chain import SOLVED, Chain
from robofuzz_py.arm.request import Arm
from robofuzz_py.arm.rules import Rules, Settings
from robofuzz_py.arm.urdf import Urdf, UrdfError

MOVE, FOLLOW = "/move_action", "/panda_arm_controller/follow_joint_trajectory"
SENT, GOT = "/_action/send_goal/_request", "/_action/get_result/_response"
JOINTS, POSE, IK = range(3)
HOME = [0, -0.785, 0, -2.356, 0, 1.571, 0.785]
QUARTER = math.pi / 2
# Franka's table: a, d and alpha in Craig's convention, and the limits.
PANDA = [
    (0, 0.333, 0, -2.8973, 2.8973),
    (0, 0, -QUARTER, -1.7628, 1.7628),
    (0, 0.316, QUARTER, -2.8973, 2.8973),
    (0.0825, 0, QUARTER, -3.0718, -0.0698),
    (-0.0825, 0.384, -QUARTER, -2.8973, 2.8973),
    (0, 0, QUARTER, -0.0175, 3.7525),
    (0.088, 0, QUARTER, -2.8973, 2.8973),
    (0, 0.107, 0, 0, 0),
]


def urdf(joints, prefix=""):
    """A chain from link0 down. Each joint is its type, xyz, rpy, axis, and lower and upper limit."""
    text = f'<robot name="arm"><link name="{prefix}link0"/>'
    for index, (kind, *vectors, lower, upper) in enumerate(joints, 1):
        xyz, rpy, axis = (" ".join(map(str, vector)) for vector in vectors)
        text += f"""<link name="{prefix}link{index}"/><joint name="{prefix}joint{index}" type="{kind}">
            <parent link="{prefix}link{index - 1}"/><child link="{prefix}link{index}"/>
            <origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>
            <limit lower="{lower}" upper="{upper}" effort="1" velocity="1"/></joint>"""
    return text + "</robot>"


def panda():
    joints = [
        (
            "revolute" if upper else "fixed",
            (a, -d * math.sin(alpha), d * math.cos(alpha)),
            (alpha, 0, 0),
            (0, 0, 1),
            lower,
            upper,
        )
        for a, d, alpha, lower, upper in PANDA
    ]
    return Chain(Urdf(urdf(joints, "panda_")), "panda_link0", "panda_link8")


def random_arm(random):
    kinds = ["revolute", *random.choice(["revolute", "continuous", "prismatic", "fixed"], random.integers(9))]
    joints = [
        (kind, random.uniform(-0.3, 0.3, 3), random.uniform(-3, 3, 3), random.normal(size=3), -2, 1)
        for kind in random.permutation(kinds)
    ]
    return urdf(joints), "link0", f"link{len(joints)}"


def assert_agrees_with_pinocchio(text, base, tip, random):
    pin = pytest.importorskip("pinocchio")
    chain, model = Chain(Urdf(text), base, tip), pin.buildModelFromXML(text)
    data, frame = model.createData(), model.getFrameId(tip)
    columns = [model.joints[model.getJointId(name)].idx_v for name in chain.names]

    def theirs(q):
        motion = np.zeros(model.nv)
        motion[columns] = q
        posture = pin.integrate(model, pin.neutral(model), motion)
        pin.framesForwardKinematics(model, data, posture)
        pose = data.oMf[frame].homogeneous
        return pose, pin.computeFrameJacobian(model, data, posture, frame, pin.LOCAL_WORLD_ALIGNED)

    for q in chain.scatter(20, random):
        pose, jacobian = theirs(q)
        np.testing.assert_allclose(chain.forward(q), pose, atol=1e-12)
        np.testing.assert_allclose(chain.jacobian(q), jacobian.reshape(6, -1)[:, columns], atol=1e-12)
    solutions, distances = chain.solve(pose, chain.scatter(32, random))
    np.testing.assert_allclose(theirs(solutions[distances.argmin()])[0], pose, atol=1e-6)


def test_random_arms_agree_with_pinocchio():
    random = np.random.default_rng(1)
    for _ in range(20):
        assert_agrees_with_pinocchio(*random_arm(random), random)


@needs("moveit_resources_panda_description")
def test_the_installed_panda_agrees_with_pinocchio():
    share = Path(get_package_share_directory("moveit_resources_panda_description"))
    text = (share / "urdf/panda.urdf").read_text()
    assert_agrees_with_pinocchio(text, "panda_link0", "panda_hand", np.random.default_rng(1))


def test_the_flange_is_where_frankas_table_puts_it():
    postures = np.array([[0] * 7, HOME])
    flanges = panda().forward(postures)[:, :3, 3]
    np.testing.assert_allclose(flanges, [[0.088, 0, 0.926], [0.30702, 0, 0.59027]], atol=1e-5)


def test_the_pose_of_any_posture_is_solved_within_the_limits():
    random = np.random.default_rng(2)
    for _ in range(5):
        text, base, tip = random_arm(random)
        chain = Chain(Urdf(text), base, tip)
        target = chain.forward(chain.scatter(1, random)[0])
        solutions, distances = chain.solve(target, chain.scatter(32, random))
        assert distances.min() < SOLVED and chain.room(solutions).min() >= 0
        np.testing.assert_allclose(chain.forward(solutions[distances.argmin()]), target, atol=1e-7)


@pytest.mark.parametrize("angle", [0, 1e-9, 1, math.pi - 1e-9])
def test_a_rotation_gives_back_its_axis_and_angle(angle):
    axis = np.array([2, -6, 3]) / 7
    np.testing.assert_allclose(
        rotation.to_vector(rotation.about(axis, np.array(angle))), angle * axis, atol=1e-12
    )


@pytest.mark.parametrize(
    ("kind", "base", "tip", "cause"),
    [
        ("revolute", "link0", "hand", "no link hand"),
        ("revolute", "link1", "link0", "link0 is not below link1"),
        ("floating", "link0", "link1", "joint1 is a floating joint"),
        ("fixed", "link0", "link1", "no joint moves"),
        ("<", "link0", "link1", "cannot be read"),
    ],
)
def test_what_is_no_serial_arm_is_refused_with_its_cause(kind, base, tip, cause):
    with pytest.raises(UrdfError, match=cause):
        Chain(Urdf(urdf([(kind, (0, 0, 1), (0, 0, 0), (0, 0, 1), -1, 1)])), base, tip)


class Message(dict):
    """Stands in for a message of a package that need not be installed. What is left out is empty or zero."""

    def __getattr__(self, name):
        numbers = dict.fromkeys(["x", "y", "z", "sec", "nanosec", "parameterization"], 0) | {"w": 1}
        return self.get(name, numbers.get(name, Message()))


def judge(rule, channels, is_valid=lambda q: True, cancel_ns=0, rate=1.0):
    """The rule's margin on channels of times and plain values."""
    channels = json.loads(json.dumps(channels), object_hook=Message)
    steps = [
        Step(kind=Step.GOAL, name=name, length_ns=cancel_ns)
        for name in (MOVE, FOLLOW)
        if name + SENT in channels
    ]
    message = SimpleNamespace(steps=steps, recordings=[SimpleNamespace(rate=rate)])
    trace = SimpleNamespace(message=message, messages=lambda name: channels.get(name, []))
    return getattr(
        Rules(Arm(panda(), "panda_arm", ["world"]), is_valid, Settings(controllers=(FOLLOW,))), rule
    )(trace)


def recorded(name):
    """The requests, answers and some of the joint states of a case that upstream's programs played."""
    return json.loads((ROOT / f"test/recorded/panda/{name}.json").read_text())


def seeds():
    """The shipped joint goal, pose goal and request for IK. The last two ask for the same pose."""
    inputs = yaml.safe_load((ROOT / "config/panda.yaml").read_text())["inputs"]
    return json.loads(json.dumps([seed for each in inputs for seed in each["seeds"]]), object_hook=Message)


def state(q):
    return {"name": panda().names[::-1], "position": list(q)[::-1]}


def exchanged(request, code, q):
    """A request, and its answer with that error code and posture."""
    result = {"error_code": {"val": code}, "solution": {"joint_state": state(q)}}
    if "ik_request" in request:
        return {"/compute_ik/_request": [(0, request)], "/compute_ik/_response": [(1, result)]}
    return {
        MOVE + SENT: [(0, {"goal": request})],
        MOVE + GOT: [(1, {"status": 4 if code == 1 else 6, "result": result})],
        "/joint_states": [(time, state(q)) for time in (0.5, 1.1, 1.3)],
    }


def solution(shape):
    if shape == JOINTS:
        return np.array([0.3, -0.5, 0, -2, 0, 1.5, 0.785])
    return panda().solve(rotation.pose([0.4, 0.1, 0.5], np.diag([1.0, -1, -1])), np.array(HOME))[0]


@pytest.mark.parametrize("shape", [JOINTS, POSE, IK])
def test_a_success_must_be_at_the_goal(shape):
    request, q = seeds()[shape], solution(shape)
    assert judge("ends_at_goal", exchanged(request, 1, q)).value > 0
    for joint, change in ((0, 0.005), (6, 0.02)):
        missed = judge("ends_at_goal", exchanged(request, 1, q + change * np.eye(7)[joint]))
        assert missed.value < 0 and "reported success at 1.00 s, but panda_" in missed.evidence


@pytest.mark.parametrize("shape", [JOINTS, POSE, IK])
def test_a_failure_is_a_fault_only_if_the_robot_calls_a_solution_valid(shape):
    def silent(q):
        raise Unknown("no answer")

    channels = exchanged(seeds()[shape], -31 if shape == IK else -6, HOME)
    assert judge("finds_solution", channels).value < 0
    assert judge("finds_solution", channels, is_valid=lambda q: False).value == 0
    with pytest.raises(Unknown, match="no answer"):
        judge("finds_solution", channels, is_valid=silent)


@pytest.mark.parametrize(
    ("change", "code", "options", "reason"),
    [
        ({"position": 2.88}, 99999, {}, "near a limit"),
        ({"position": math.nan}, 99999, {}, "not finite"),
        ({"tolerance_above": -1}, 99999, {}, "negative tolerance"),
        ({"joint_name": "elbow"}, 99999, {}, "not a joint of the arm"),
        ({}, -4, {}, "error code -4"),
        ({}, 99999, {"cancel_ns": 1}, "no request ran undisturbed"),
        ({}, 99999, {"rate": 10}, "little time"),
        ({}, 99999, {"is_valid": lambda q: not 0.1 < q[0] < 0.2}, "behind one"),
    ],
)
def test_a_failure_with_any_excuse_is_unknown(change, code, options, reason):
    request = seeds()[JOINTS]
    request.request.goal_constraints[0].joint_constraints[0].update(change)
    with pytest.raises(Unknown, match=reason):
        judge("finds_solution", exchanged(request, code, HOME), **options)


def test_goals_that_overlap_are_unknown():
    channels = exchanged(seeds()[JOINTS], 1, HOME)
    channels[MOVE + SENT].append((0.5, channels[MOVE + SENT][0][1]))
    channels[MOVE + GOT].append((1.01, channels[MOVE + GOT][0][1]))
    with pytest.raises(Unknown, match="undisturbed"):
        judge("ends_at_goal", channels)


def test_a_recorded_trajectory_ends_at_its_goal_unless_its_success_is_moved_forward():
    channels = recorded("trajectory")
    assert judge("ends_at_goal", channels).value > 0
    channels[FOLLOW + GOT][0][0] = 0.3
    channels["/joint_states"] = [sample for sample in channels["/joint_states"] if sample[0] < 0.8]
    assert "panda_joint2 was at -0.13535, and not within 0.001" in judge("ends_at_goal", channels).evidence


def test_moveits_successes_are_at_their_goals_except_beyond_a_limit():
    assert all(judge("ends_at_goal", recorded(name)).value > 0 for name in ("joint_goal", "pose_goal", "ik"))
    missed = judge("ends_at_goal", recorded("beyond_limit"))
    assert missed.value < 0 and missed.subject == "a goal beyond a joint's limits"


def test_moveits_failures_pass_out_of_reach_or_in_collision():
    assert all(judge("finds_solution", recorded(name)).value > 0 for name in ("far_goal", "far_ik"))
    assert judge("finds_solution", recorded("collision"), is_valid=lambda q: False).value == 0


def test_a_failure_on_a_busy_machine_is_unknown():
    channels = exchanged(seeds()[JOINTS], -6, HOME)
    channels["/joint_states"] = [(time, state(HOME)) for time in (0, 0.01, 0.02, 0.03, 0.9)]
    with pytest.raises(Unknown, match="too busy"):
        judge("finds_solution", channels)


@needs("moveit_resources_panda_moveit_config", "joint_trajectory_controller", "ros2launch", "xacro")
@pytest.mark.parametrize(
    ("profile", "cases"),
    [("panda_controller", 1), pytest.param("panda", 3, marks=needs("moveit_ros_move_group"))],
)
def test_the_corrected_panda_reaches_its_seeds(lab, profile, cases):
    run = lab.fuzz(ROOT / f"config/{profile}.yaml", "--set=corrected=true", f"--cases={cases}").expect(0)
    assert run.summary["rules"]["ends_at_goal"]["passed"] == cases

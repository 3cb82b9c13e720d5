"""What RoboFuzz promises about other machines, other nodes, hardware and stray processes."""

import os
import re
import shlex
import stat
import subprocess
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from robofuzz.msg import Case

from harness import LATCHED, base_profile, robot, wait_until

SOUND = ("--top-speed", 0.5)
# A network namespace of the test's own, with a cable that leads nowhere.
WITH_A_NETWORK = [
    *("unshare", "--map-root-user", "--net", "sh", "-ec"),
    "ip link set lo up; ip link add lan type veth peer name far; ip address add 192.0.2.1/24 dev lan;"
    'ip link set lan up; ip link set far up; exec "$@"',
    "sh",
]


@pytest.fixture
def network():
    try:
        subprocess.run([*WITH_A_NETWORK, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("cannot make a network namespace here")
    return WITH_A_NETWORK


@pytest.fixture
def serial_port(lab):
    path = lab.folder / "opencr"
    try:
        os.mknod(path, stat.S_IFCHR, os.makedev(166, 200))
    except PermissionError:
        pytest.skip("only root can make a device file")
    return path


def speeds(log):
    return [float(line) for line in log.read_text().split()] if log.exists() else []


def real_profile(**target):
    profile = base_profile()
    profile["target"] = {"stop": {"topic": "/cmd_vel"}, **target}
    profile["inputs"][0]["fields"]["linear.x"] = {"min": 0.1, "max": 0.3}
    return profile


@pytest.mark.parametrize(
    ("share_graph", "topic", "shared"),
    [(False, "cmd_vel", False), (True, "cmd_vel", True), (True, "/cmd_vel", False)],
)
def test_a_bystander_hears_the_robot_only_under_robofuzz(lab, share_graph, topic, shared):
    leaks = [lab.listen(Twist, "/cmd_vel")]
    run = lab.fuzz(base_profile(*SOUND, "--command-topic", topic, share_graph=share_graph)).wait_for_cases(1)
    leaks.append(lab.listen(Odometry, "/odom"))
    shown = [lab.listen(Twist, "/robofuzz/robot/cmd_vel"), lab.listen(Odometry, "/robofuzz/robot/odom")]
    run.wait_while_running(lambda: all(len(heard) > 5 for heard in shown), "the robot was shown")
    assert leaks == [[], []]
    assert lab.node.count_publishers("/cmd_vel") + lab.node.count_publishers("/odom") == 0
    assert ("/robofuzz/robot/base" in lab.node_names()) == shared and "/base" not in lab.node_names()
    run.ctrl_c().expect(0)


def test_the_mirror_is_one_way(lab):
    log = lab.folder / "commands"
    run = lab.fuzz(base_profile(*SOUND, "--log", log)).wait_for_cases(1)
    command = Twist()
    command.linear.x = 77.0
    for topic in ("/cmd_vel", "/robofuzz/robot/cmd_vel"):
        publisher = lab.node.create_publisher(Twist, topic, 10)
        lab.node.create_timer(0.02, lambda publisher=publisher: publisher.publish(command))
    run.wait_for_cases(10).ctrl_c().expect(0)
    assert speeds(log) and 77.0 not in speeds(log)


def test_nothing_is_sent_to_the_network_whatever_the_users_settings(lab, network):
    settings = {
        "FASTRTPS_DEFAULT_PROFILES_FILE": "",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
        "ROS_STATIC_PEERS": "192.0.2.2",
    }
    run = lab.fuzz(base_profile(*SOUND), "--workers=2", env=settings, under=network).wait_for_cases(5)
    table = Path(f"/proc/{run.process.pid}/net")
    bound = {line.split()[1].split(":")[0] for line in (table / "udp").read_text().splitlines()[1:]}
    assert bound == {"0100007F"}
    # Sending to a neighbour begins with asking for its address.
    assert "192.0.2" not in (table / "arp").read_text()
    assert re.search(r"OutMcastPkts.*\nIpExt: \d+ \d+ \d+ 0 ", (table / "netstat").read_text())
    run.ctrl_c().expect(0)


def test_another_middleware_is_refused(lab):
    run = lab.fuzz("turtlebot3", env={"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}).expect(2)
    assert "rmw_cyclonedds_cpp" in run.errors and not run.out.exists()


def test_a_profile_cannot_put_the_robot_in_another_graph(lab):
    assert "ROS_DOMAIN_ID" in lab.fuzz(base_profile(env={"ROS_DOMAIN_ID": 1})).expect(2).errors


@pytest.mark.parametrize("after", [0, 3])
def test_a_robot_that_holds_a_device_stops_the_run(lab, serial_port, after):
    log = lab.folder / "commands"
    run = lab.fuzz(base_profile(*SOUND, "--hold", serial_port, "--hold-after", after, "--log", log)).expect(2)
    assert f"serial device {serial_port}" in run.errors
    assert bool(speeds(log)) == bool(after) and not lab.processes()


@pytest.mark.parametrize(
    ("option", "address", "cause"),
    [
        ("--connect", "192.0.2.2", "a connection to 192.0.2.2:9"),
        ("--listen-directly", "0.0.0.0", "listens on 0.0.0.0"),
        ("--connect", "127.0.0.1", None),
        ("--listen-directly", "127.0.0.1", None),
    ],
)
def test_only_a_way_to_another_machine_stops_the_run(lab, network, option, address, cause):
    run = lab.fuzz(base_profile(*SOUND, option, address), "--cases=2", under=network).expect(
        2 if cause else 0
    )
    assert (cause or "") in run.errors


def test_a_robot_that_listens_on_every_address_is_tied_to_loopback_and_has_no_real_time(lab, network):
    log = lab.folder / "limits"
    profile = base_profile(*SOUND, "--listen", "0.0.0.0", "--limits", log)
    lab.fuzz(profile, "--cases=2", under=network).expect(0)
    assert log.read_text().splitlines() == ["lo", "no real time"]


def test_hardware_is_an_opt_in_with_bounds_and_a_stop_after_each_case(lab, serial_port):
    log = lab.folder / "commands"
    command = robot("base", "--hold", serial_port, "--log", log)
    profile = real_profile(command=command, hardware=True, reset={"service": "/reset"})
    assert "one worker" in lab.fuzz(profile, "--workers=2").expect(2).errors
    lab.fuzz(profile, "--cases=10").expect(0)
    at_rest, *sent = speeds(log)
    assert at_rest == 0
    assert all(0.1 <= speed <= 0.3 for speed in sent[0:20:2]) and set(sent[1:20:2] + sent[20:]) == {0}


def test_a_driver_that_robofuzz_started_is_there_to_take_the_stop_when_the_bridge_is_killed(lab):
    log = lab.folder / "commands"
    profile = real_profile(command=robot("base", "--log", log), hardware=True)
    run = lab.fuzz(profile | {"timing": {"steps": 1, "hold": "0s", "watch": "1h"}})
    run.wait_while_running(lambda: any(speeds(log)), "the first command")
    lab.kill("executor_bridge")
    wait_until(lambda: not lab.processes(), "every process to end")
    assert speeds(log)[-1] == 0


def test_an_attached_robot_is_stopped_and_left_running(lab):
    log = lab.folder / "commands"
    running = lab.start(*shlex.split(robot("base", "--log", log)))
    profile = real_profile(attach=True) | {"timing": {"steps": 1, "hold": "0s", "watch": "1h"}}
    run = lab.fuzz(profile)
    run.wait_while_running(lambda: any(speeds(log)), "the first command")
    run.ctrl_c().wait()
    wait_until(lambda: speeds(log)[-1] == 0, "the stop command")
    assert 0.1 <= max(speeds(log)) <= 0.3 and running.process.poll() is None


def test_the_bridge_refuses_a_case_outside_the_profiles_bounds(lab):
    log = lab.folder / "commands"
    cases = lab.listen(Case, "/robofuzz/cases", LATCHED)
    run = lab.fuzz(base_profile(*SOUND, "--log", log)).wait_for_cases(1)
    forged = wait_until(lambda: cases, "a case")[0]
    forged.steps[0].data[11] = 0x50  # the top byte of linear.x
    lab.node.create_publisher(Case, "/robofuzz/cases", LATCHED).publish(forged)
    assert "does not allow" in run.expect(2).errors
    assert max(map(abs, speeds(log))) <= 1


@pytest.mark.parametrize("victim", ["robofuzz", "executor_bridge", "feedback_scorer"])
def test_no_process_is_left_when_robofuzz_is_killed(lab, victim):
    run = lab.fuzz(base_profile(*SOUND, "--stubborn-child")).wait_for_cases(1)
    lab.kill(victim)
    wait_until(lambda: not lab.processes(), "every process to end")
    if victim != "robofuzz":
        assert f"{victim} died" in run.expect(2).errors

"""Starts programs as a user would, and waits on what they do."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
import rclpy
import yaml
from ament_index_python import get_package_share_directory, get_packages_with_prefixes
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile

ROOT = Path(__file__).resolve().parent.parent
MARK = "ROBOFUZZ_TEST_MARK"
PATIENCE_S = 300
# The addresses of the `machines`.
HOST, GUEST = "10.77.0.1", "10.77.0.2"
LATCHED = QoSProfile(depth=256, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def loopback_settings():
    return {
        "FASTRTPS_DEFAULT_PROFILES_FILE": f"{get_package_share_directory('robofuzz')}/config/loopback.xml",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
    }


def needs(*packages):
    """Skips a test of upstream programs that are not installed."""
    missing = [name for name in packages if name not in get_packages_with_prefixes()]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def robot(name, *options):
    """The command that starts one of test/robots."""
    return shlex.join([sys.executable, str(ROOT / "test/robots" / f"{name}.py"), *map(str, options)])


def ip(*words):
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


def marked_processes(mark):
    """The living processes that have `mark` in their environment, with their command lines."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if mark.encode() in (folder / "environ").read_bytes().split(b"\0"):
                found[int(folder.name)] = (folder / "cmdline").read_text().split("\0")
        except OSError:
            continue
    return found


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


class Program:
    def __init__(self, command, folder, environment, name):
        self.logs = folder / f"{name}.out", folder / f"{name}.err"
        self.out = folder / name
        with self.logs[0].open("w") as stdout, self.logs[1].open("w") as stderr:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                # A test runner in the background passes on an ignored SIGINT.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def errors(self):
        return self.logs[1].read_text(errors="replace")

    @property
    def output(self):
        return self.logs[0].read_text(errors="replace") + self.errors

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    @property
    def rules_broken(self):
        return sorted(finding["rule"] for finding in self.summary["findings"])

    def wait(self):
        return self.process.wait(2 * PATIENCE_S)

    def expect(self, status):
        assert self.wait() == status, self.output
        return self

    def wait_while_running(self, condition, what):
        def met():
            ended = self.process.poll() is not None
            result = condition()
            assert result or not ended, f"it ended before {what}:\n{self.output}"
            return result

        return wait_until(met, what)

    def wait_for(self, text):
        self.wait_while_running(lambda: text in self.output, repr(text))
        return self

    def wait_for_cases(self, more):
        def cases():
            return self.summary["cases"] if (self.out / "summary.json").exists() else 0

        wanted = cases() + more
        self.wait_while_running(lambda: cases() >= wanted, f"{wanted} cases")
        return self

    def ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self


class Lab:
    def __init__(self, folder, domain, mark):
        self.folder, self.domain, self.mark = folder, domain, mark
        self.programs = []
        self._observer = None

    def start(self, *command, env=None):
        """`{out}` in a word becomes a folder of the program's own. In `env`, None removes a variable."""
        name = f"program{len(self.programs)}"
        own = {"ROS_DOMAIN_ID": str(self.domain), "ROS_HOME": str(self.folder), MARK: self.mark}
        words = [str(word).replace("{out}", name) for word in command]
        env = {key: value for key, value in (os.environ | own | (env or {})).items() if value is not None}
        self.programs.append(Program(words, self.folder, env, name))
        return self.programs[-1]

    def profile(self, profile):
        if not isinstance(profile, dict):
            return profile
        path = self.folder / f"profile{len(list(self.folder.glob('profile*.yaml')))}.yaml"
        path.write_text(yaml.safe_dump(profile))
        return path

    def fuzz(self, profile, *options, env=None, under=()):
        """`profile` is a shipped name, a path or the profile itself."""
        command = [shutil.which("robofuzz"), "run", self.profile(profile), "--out={out}", "--seed=1"]
        if not any(str(option).startswith("--workers") for option in options):
            command.append("--workers=1")
        options = [option for option in options if option != "--workers=default"]
        return self.start(*under, *command, *options, env=env)

    def kill(self, program):
        (pid,) = [pid for pid, words in self.processes().items() if Path(words[0]).name == program]
        os.kill(pid, signal.SIGKILL)

    def processes(self):
        return marked_processes(f"{MARK}={self.mark}")

    @property
    def node(self):
        """A node of the user's own, in the user's graph."""
        if self._observer is None:
            context = rclpy.Context()
            rclpy.init(context=context, domain_id=self.domain)
            node = rclpy.create_node("bystander", context=context)
            executor = SingleThreadedExecutor(context=context)
            executor.add_node(node)
            stop = threading.Event()

            def spin():
                while not stop.is_set():
                    executor.spin_once(timeout_sec=0.05)

            thread = threading.Thread(target=spin)
            thread.start()
            self._observer = node, context, stop, thread
        return self._observer[0]

    def listen(self, message_type, topic, qos=10):
        """A list that fills with the topic's messages."""
        heard = []
        self.node.create_subscription(message_type, topic, heard.append, qos)
        return heard

    def node_names(self):
        return {f"{space.rstrip('/')}/{name}" for name, space in self.node.get_node_names_and_namespaces()}

    def close(self):
        for program in self.programs:
            program.process.kill()
            program.process.wait()
        # The rest end by themselves. Fast DDS can hang if our node is destroyed while they leave.
        deadline = time.monotonic() + 10
        while left := self.processes():
            for pid in left if time.monotonic() > deadline else ():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.05)
        if self._observer:
            node, context, stop, thread = self._observer
            stop.set()
            thread.join()
            node.destroy_node()
            context.shutdown()


def base_profile(*options, **target):
    """test/robots/base.py, held to 0.5 m/s."""
    return {
        "target": {"command": robot("base", *options), "reset": {"service": "/reset"}, **target},
        "inputs": [{"topic": "/cmd_vel", "fields": {"linear.x": {"min": -1, "max": 1}}}],
        "timing": {"steps": 1, "hold": "0s"},
        "signals": {"speed": "/odom.twist.twist.linear.x"},
        "rules": {"top_speed": "always abs(speed) <= 0.5"},
    }

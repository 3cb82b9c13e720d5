"""Fixtures for tests on a live graph. Every process here stays on loopback."""

import itertools
import os
import shutil
import subprocess
import uuid

import pytest

from harness import GUEST, HOST, Lab, ip, loopback_settings, wait_until

os.environ.update(loopback_settings())
# Under pytest-xdist each worker has domains of its own.
_worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_domains = itertools.cycle(range(40 + _worker, 100, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))))


@pytest.fixture
def lab(tmp_path):
    """A folder and a domain of the test's own. All that it starts is ended afterwards."""
    lab = Lab(tmp_path, next(_domains), uuid.uuid4().hex)
    yield lab
    lab.close()


@pytest.fixture
def machines():
    """Two network namespaces that a veth pair joins: the words that run a command on each."""
    names = [f"robofuzz-{uuid.uuid4().hex[:8]}" for _ in (HOST, GUEST)]
    if os.geteuid() or not shutil.which("ip") or subprocess.run(["ip", "netns", "add", names[0]]).returncode:
        pytest.skip("network namespaces need root and iproute2")
    try:
        ip("netns", "add", names[1])
        ip("-n", names[0], "link", "add", "wire", "type", "veth", "peer", "name", "wire", "netns", names[1])
        for name, address in zip(names, (HOST, GUEST), strict=True):
            ip("-n", name, "address", "add", f"{address}/24", "dev", "wire")
            ip("-n", name, "link", "set", "wire", "up")
            ip("-n", name, "link", "set", "lo", "up")
        # Fast DDS passes over an interface that is not yet running.
        wait_until(lambda: all("state UP" in ip("-n", name, "link") for name in names), "the link")
        yield [("ip", "netns", "exec", name) for name in names]
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name])

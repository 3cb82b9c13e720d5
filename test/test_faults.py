"""With no profile, each fault in test/faults is found and shrunk, and its repaired twin gives no finding."""

import contextlib

import pytest

from faults.suite import FAULTS, build_cpp
from harness import needs

each_fault = pytest.mark.parametrize(
    "fault", [pytest.param(fault, id=fault.name, marks=needs(*fault.needs)) for fault in FAULTS]
)


@pytest.fixture(scope="session")
def cpp_build(tmp_path_factory):
    return build_cpp(tmp_path_factory.mktemp("faults"))


@pytest.fixture
def build(fault, request):
    return request.getfixturevalue("cpp_build") if fault.is_cpp else None


def fuzz(lab, command, cases):
    options = "--out={out}", "--seed=1", "--workers=1", f"--cases={cases}"
    return lab.start("robofuzz", "run", *options, "--", *command)


@each_fault
def test_a_fault_is_one_finding_with_its_smallest_case(lab, fault, build):
    if fault.rule == "hang":
        # Each trial waits this out, and the default would make it minutes.
        run = lab.fuzz({"target": {"command": fault.command(build), "hang_after": "1s"}}, "--cases=60")
    else:
        run = fuzz(lab, fault.command(build), cases=60)
    run.wait_for(f"found {fault.rule}")
    with contextlib.suppress(ProcessLookupError):  # A find in the last case ends the run by itself.
        run.ctrl_c()
    assert run.expect(1).rules_broken == [fault.rule], run.output
    assert fault.is_smallest(run.summary["findings"][0]), run.output


@each_fault
def test_a_repaired_twin_gives_no_finding(lab, fault, build):
    run = fuzz(lab, fault.command(build, repaired=True), cases=8).expect(0)
    assert run.summary["cases"] == 8 and not run.rules_broken

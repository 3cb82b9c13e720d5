"""Campaigns across machines, which here are two network namespaces joined by a veth pair."""

import subprocess
import sys

from harness import GUEST, HOST, ROOT, base_profile, ip


def commands(log):
    return len(log.read_text().split()) if log.exists() else 0


def join(lab, machine):
    """A guest bridge, and the log of its robot."""
    log = lab.folder / f"guest{len(lab.programs)}.log"
    profile = lab.profile(base_profile("--top-speed=0.5", f"--log={log}"))
    return lab.start(*machine, "robofuzz", "join", profile, f"--peers={HOST}", "--workers=1"), log


def test_a_guest_that_dies_or_is_cut_off_loses_no_case(lab, machines):
    host, other = machines
    run = lab.fuzz(base_profile("--top-speed=0.5"), f"--peers={GUEST}", under=host)
    for losses, lose in enumerate(
        (lambda guest: guest.process.kill(), lambda _: ip("-n", other[-1], "link", "set", "wire", "down")), 1
    ):
        guest, log = join(lab, other)
        guest.wait_while_running(lambda log=log: commands(log) > 20, "the guest played")
        lose(guest)
        run.wait_while_running(
            lambda losses=losses: run.output.count("left;") == losses, "the loss was noticed"
        )
        # Scores are learnt in order, so one lost case would stop all that follow.
        run.wait_for_cases(100)
    assert run.ctrl_c().expect(0).summary["unjudged"] == 0
    assert "gone silent" in guest.expect(2).errors


def test_only_the_campaigns_own_domain_is_open_and_a_guest_ends_with_it(lab, machines):
    host, other = machines
    run = lab.fuzz(base_profile("--top-speed=0.5"), f"--peers={GUEST}", under=host)
    guest, log = join(lab, other)
    guest.wait_while_running(lambda: commands(log) > 5, "the guest played")
    for machine in machines:
        sockets = subprocess.check_output([*machine, "ss", "-Hlun"], text=True).splitlines()
        outward = [line.split()[3].split(":") for line in sockets if "127.0.0.1" not in line.split()[3]]
        # The other ports are picked freely, and belong to no domain.
        fixed = [int(port) for _, port in outward if 7400 <= int(port) < 32768 or int(port) >= 61000]
        domains = {(port - 7400) // 250 for port in fixed}
        assert domains == {lab.domain}, sockets
    run.ctrl_c().expect(0)
    guest.expect(0)


def test_an_oracle_on_another_machine_judges_only_a_campaign_that_names_it(lab, machines):
    host, other = machines
    oracle = sys.executable, ROOT / "examples/walking_pace.py"
    lab.start(*other, "robofuzz", "join", f"--peers={HOST}", "--oracle", "--", *oracle).wait_for(
        "ready to judge"
    )
    corrected = "turtlebot3", "--set=corrected=true"
    assert "joined" not in lab.fuzz(*corrected, "--cases=300", under=host).expect(0).output
    lab.fuzz(*corrected, f"--peers={GUEST}", under=host).wait_for("found walking_pace").ctrl_c().expect(1)

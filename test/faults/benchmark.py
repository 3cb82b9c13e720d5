"""Fuzzes each fault with no profile, and checks its finding: that there is exactly one, that it is the
known smallest case, and that it replays on the fault and not on the repaired twin. For the first seed its
reproducer is run too, unless that would fill the memory.

Run it as `scripts/with-ros python3 test/faults/benchmark.py`. It prints a Markdown table, and exits 1 if
any fault falls short. FAULTS_BUILD_DIR names a C++ build to reuse.
"""

import argparse
import contextlib
import os
import queue
import re
import statistics
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ament_index_python import get_packages_with_prefixes

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from faults.suite import FAULTS, Fault, build_cpp
from harness import Lab, loopback_settings

DOMAINS = range(20, 40)  # Below those of the tests.
SCRIPT_TRIES = 3  # Some faults are races.


TURTLESIM = Fault(
    "turtlesim",
    (),
    "finite",
    r"publish /turtle1/cmd_vel with (linear\.[xy]|angular\.z) = NaN",
    needs=("turtlesim",),
)


@dataclass
class Outcome:
    seconds: float
    findings: list
    replays: bool


@contextlib.contextmanager
def lab_in(folder, domains):
    folder.mkdir()
    lab = Lab(folder, domains.get(), uuid.uuid4().hex)
    try:
        yield lab
    finally:
        lab.close()
        domains.put(lab.domain)


def fuzz(lab, fault, command, seed, cases):
    started = time.monotonic()
    robot = ["--", *command] if command else [fault.name]
    options = "--out={out}", "--workers=1", f"--seed={seed}", f"--cases={cases}"
    run = lab.start("robofuzz", "run", *options, *robot)
    run.wait()
    return run, time.monotonic() - started


def measure(lab, fault, command, seed, cases):
    run, seconds = fuzz(lab, fault, command, seed, cases)
    findings = run.summary["findings"]
    replays = [lab.start("robofuzz", "replay", run.out / each["path"]).wait() for each in findings]
    return Outcome(seconds, findings, set(replays) == {1}), run.out


def twin_is_clean(lab, fault, command, earlier, cases):
    """Nothing is found in it, and the fault's finding counts as mended there."""
    run, _ = fuzz(lab, fault, command, 1, cases)
    return run.wait() == 0 and lab.start("robofuzz", "replay", earlier, "--", *command).wait() == 0


def script_shows_it(lab, fault, command, run_folder):
    """Plays the finding's own reproducer on a robot that was started by hand."""
    robot = lab.start(*command)
    script = lab.start(sys.executable, next(run_folder.glob("findings/*/reproduce.py")))
    played = script.wait() == 0
    if fault.rule == "hang":
        return played
    signs = "nan|inf" if fault.rule == "finite" else "Traceback|terminate|Sanitizer|runtime error"
    shown = (script if fault.rule == "finite" else robot).output.partition("Played.")[0]
    died = robot.process.poll() not in (None, 0)
    robot.process.terminate()
    robot.wait()
    return played and (died or re.search(signs, shown) is not None)


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def report(fault, runs, twin):
    """Prints the fault's row, and says whether all went as it should."""
    single = [run.findings[0] for run in runs if [each["rule"] for each in run.findings] == [fault.rule]]
    smallest = sum(map(fault.is_smallest, single))
    replayed = sum(run.replays for run in runs)
    ids = {finding["id"] for finding in single}
    print_row(
        f"`{fault.name}`",
        *(str(count) for count in (len(single), smallest, replayed, len(ids))),
        str(max((finding["first_case"] for finding in single), default="")),
        f"{statistics.median(run.seconds for run in runs):.0f}",
        {None: "", True: "clean", False: "ACCUSED"}[twin],
    )
    for finding in (each for run in runs for each in run.findings):
        if finding not in single or not fault.is_smallest(finding):
            print(f"{fault.name}: {finding['id']}: {finding['cause']}", file=sys.stderr)
    whole = len(single) == replayed == len(runs) and len(ids) == 1 and twin is not False
    return whole and smallest >= 0.9 * len(runs)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FAULT", help="only these faults")
    parser.add_argument("--seeds", type=int, default=10, help="runs of each fault (default: 10)")
    parser.add_argument("--cases", type=int, default=20, help="in each run (default: 20)")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, which slow each other down")
    options = parser.parse_args()
    known = [fault.name for fault in [*FAULTS, TURTLESIM]]
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"no fault {unknown[0]}; there are: {', '.join(known)}")
    if min(options.seeds, options.jobs) < 1:
        parser.error("--seeds and --jobs must be at least 1")
    return options


def runnable(names):
    installed = get_packages_with_prefixes()
    for fault in [*FAULTS, TURTLESIM]:
        if names and fault.name not in names:
            continue
        if missing := [name for name in fault.needs if name not in installed]:
            print(f"skipping {fault.name}: not installed: {', '.join(missing)}", file=sys.stderr)
        else:
            yield fault


def main():
    options = parse_options()
    os.environ.update(loopback_settings())
    faults = list(runnable(options.names))
    folder = Path(tempfile.mkdtemp(prefix="robofuzz-faults-"))
    print(f"the runs are kept in {folder}", file=sys.stderr)
    build = build_cpp(folder / "build") if any(fault.is_cpp for fault in faults) else None
    domains = queue.Queue()
    for domain in DOMAINS:
        domains.put(domain)

    def job(fault, seed):
        with lab_in(folder / f"{fault.name}-{seed}", domains) as lab:
            outcome, out = measure(lab, fault, fault.words and fault.command(build), seed, options.cases)
            if seed > 1 or not fault.words:
                return outcome, None
            command = fault.command(build)
            if outcome.findings and fault.rule != "memory":
                outcome.replays &= any(script_shows_it(lab, fault, command, out) for _ in range(SCRIPT_TRIES))
            return outcome, twin_is_clean(lab, fault, fault.command(build, repaired=True), out, options.cases)

    columns = "Fault", "One finding", "Smallest", "Replays", "Ids", "Latest first case", "Median s", "Twin"
    print_row(*columns)
    print_row(*["---"] * len(columns))
    pool = ThreadPoolExecutor(options.jobs)
    try:
        jobs = {
            fault: [pool.submit(job, fault, seed + 1) for seed in range(options.seeds)] for fault in faults
        }
        passed = [
            report(fault, [each.result()[0] for each in jobs[fault]], jobs[fault][0].result()[1])
            for fault in faults
        ]
    finally:
        pool.shutdown(cancel_futures=True)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

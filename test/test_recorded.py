"""The shipped profiles' rules, on signals that were recorded from the upstream programs.

test/recorded/PROFILE/fails-RULE[+RULE][-note].csv must fail exactly those rules, and good[-note].csv none.
"""

import subprocess

import pytest

from harness import ROOT

FOLDERS = sorted(folder for folder in (ROOT / "test/recorded").iterdir() if any(folder.glob("*.csv")))


def check(profile, recording, *options):
    return subprocess.run(["robofuzz", "check", profile, recording, *options], capture_output=True, text=True)


def rulings(profile, recording):
    result = check(profile, recording)
    assert not result.stderr, result.stderr
    return {line.split()[1]: line.split()[0] for line in result.stdout.splitlines()[:-1]}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_each_recording_breaks_just_the_rules_in_its_name_and_every_rule_passes_on_one(folder):
    passed, rules = set(), set()
    for path in sorted(folder.glob("*.csv")):
        ruled = rulings(folder.name, path)
        expected = path.stem.split("-")[1].split("+") if path.stem.startswith("fails-") else []
        assert {rule for rule in ruled if ruled[rule] == "FAIL"} == set(expected), path.name
        passed |= {rule for rule in ruled if ruled[rule] == "pass"}
        rules |= set(ruled)
    assert rules and passed == rules


@pytest.fixture
def profile(tmp_path):
    path = tmp_path / "profile.yaml"
    path.write_text("signals: {v: /a.v, r: /a.r}\nrules: {slow: always v <= 1, far: always r > 0}")
    return path


def test_a_table_as_a_spreadsheet_saves_it_is_judged(profile):
    table = profile.with_name("table.CSV")
    table.write_text('\ufeffSignal,seconds,value\r\n"v", 0.5, 2\r\n,,\r\n \r\nv,0,1\r\nr,0,"[1, inf]"\r\n')
    assert rulings(profile, table) == {"slow": "FAIL", "far": "unknown"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0,vv,1", "line 2: the profile has no signal `vv`"),
        ("0,v,fast", "`fast` is no number"),
        ("0,v,1,5", "more cells"),
    ],
)
def test_a_wrong_line_is_named(profile, line, cause):
    table = profile.with_name("table.csv")
    table.write_text(f"seconds,signal,value\n{line}\n")
    result = check(profile, table)
    assert result.returncode == 2 and cause in result.stderr

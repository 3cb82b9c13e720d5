"""`robofuzz check` and `robofuzz init --bag`, on bags that the rosbags package writes."""

import math
import shutil
import sqlite3
import struct
from contextlib import closing

import pytest
import yaml

rosbag2 = pytest.importorskip("rosbags.rosbag2")
typesys = pytest.importorskip("rosbags.typesys")

GAUGE = "not_installed/msg/Gauge"
MSG = f"Reading reading\n{'=' * 80}\nMSG: not_installed/Reading\nfloat64 level\n"
IDL = f"""{"=" * 80}
IDL: not_installed/msg/Gauge
#include "not_installed/msg/Reading.idl"
module not_installed {{ module msg {{ struct Gauge {{ not_installed::msg::Reading reading; }}; }}; }};
{"=" * 80}
IDL: not_installed/msg/Reading
module not_installed {{ module msg {{ struct Reading {{ double level; }}; }}; }};
"""
FORMS = [
    ("MCAP", "NONE"),
    ("MCAP", "STORAGE"),
    ("MCAP", "FILE"),
    ("MCAP", "MESSAGE"),
    ("SQLITE3", "NONE"),
    ("SQLITE3", "FILE"),
    ("SQLITE3", "MESSAGE"),
]
STORAGES = ["MCAP", "SQLITE3"]
START_NS = 1_700_000_000 * 10**9
STORE = typesys.get_typestore(typesys.Stores.ROS2_JAZZY)


def levels(*values, topic="/gauge", first_tick=0):
    """A message every 100 ms."""
    return [(topic, tick, struct.pack("<4sd", b"\0\1\0\0", v)) for tick, v in enumerate(values, first_tick)]


def record(path, messages, storage="MCAP", compression="NONE", types=None, **gauge):
    """Each topic is a Gauge, unless `types` names a standard type for it."""
    bag = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    bag.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    gauge = {"msgdef": MSG, "rihs01": "RIHS01_" + "0" * 64} | gauge
    with bag:
        topics = {
            topic: bag.add_connection(topic, types[topic], typestore=STORE)
            if topic in (types or {})
            else bag.add_connection(topic, GAUGE, **gauge)
            for topic in dict.fromkeys(topic for topic, _, _ in messages)
        }
        for topic, tick, data in messages:
            bag.write(topics[topic], START_NS + tick * 10**8, data)
    return path


def storage_file(bag):
    return next(path for path in bag.iterdir() if path.name != "metadata.yaml")


def check(lab, bag, status, signal="/gauge.reading.level", **rules):
    profile = {"signals": {"level": signal}, "rules": rules or {"low": "always level <= 5"}}
    return lab.start("robofuzz", "check", lab.profile(profile), bag).expect(status)


def check_built_ins(lab, bag, status, **profile):
    return lab.start("robofuzz", "check", lab.profile({"rules": {}} | profile), bag).expect(status)


def lines(program):
    """By rule: its verdict, margin and sentence."""
    rows = (line.split(maxsplit=3) for line in program.logs[0].read_text().splitlines()[:-1])
    return {rule: [verdict, *rest] for verdict, rule, *rest in rows}


@pytest.mark.parametrize(("storage", "compression"), FORMS)
def test_every_form_is_judged_from_its_own_definitions(lab, storage, compression):
    bag = record(lab.folder / "bag", levels(1, 4, 2), storage, compression).rename(lab.folder / "a bag? é")
    files = sorted(bag.iterdir())
    for path in [bag, *files]:
        said = lines(check(lab, path, 1, low="always level <= 5", lower="always level <= 3"))
        assert said["low"] == ["pass", "1"]
        assert said["lower"][:2] == ["FAIL", "-1"]
        assert "0.10 s" in said["lower"][2]
    assert "crash" not in said
    assert sorted(bag.iterdir()) == files
    check(lab, bag, 0)


def test_signals_are_written_to_a_new_table_that_is_judged_alike(lab):
    first = check(lab, record(lab.folder / "bag", levels(1, 6.5, 2)), 1)
    write = *first.process.args, "--signals", "signals.csv"
    lab.start(*write).expect(1)
    assert lines(check(lab, "signals.csv", 1))["low"] == lines(first)["low"]
    assert "must name a new file" in lab.start(*write).expect(2).errors


@pytest.mark.parametrize("storage", STORAGES)
def test_a_definition_in_idl_is_read(lab, storage):
    check(lab, record(lab.folder / "bag", levels(1, 6), storage, msgdef=IDL), 1)


def test_an_old_bag_with_no_definitions_needs_its_types_installed(lab):
    messages = levels(1, 2) + levels(1, 6, topic="/plain")
    bag = record(lab.folder / "bag", messages, "SQLITE3", types={"/plain": "std_msgs/msg/Float64"})
    with closing(sqlite3.connect(storage_file(bag))) as database:
        database.execute("DROP TABLE message_definitions")
    assert lines(check(lab, bag, 1, signal="/plain.data"))["finite"][0] == "unknown"
    assert "not installed" in check(lab, bag, 2).errors


def test_messages_still_in_sqlites_log_are_judged(lab):
    bag = record(lab.folder / "bag", levels(1, 2), "SQLITE3")
    with closing(sqlite3.connect(storage_file(bag), isolation_level=None)) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        recorder.execute("INSERT INTO messages VALUES (NULL, 1, ?, ?)", (START_NS + 10**9, levels(9)[0][2]))
        check(lab, bag, 1)


@pytest.mark.parametrize("storage", STORAGES)
def test_a_split_bag_is_one_recording_and_needs_all_its_parts(lab, storage):
    bag = record(lab.folder / "bag", levels(1, 2), storage)
    later = storage_file(record(lab.folder / "later", levels(3, 9, first_tick=2), storage))
    metadata = yaml.safe_load((bag / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"]["relative_file_paths"].append(later.name)
    (bag / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    assert "missing" in check(lab, bag, 2).errors
    shutil.copy(later, bag)
    assert "0.30 s" in check(lab, bag, 1).output
    (bag / "metadata.yaml").unlink()
    assert "0.30 s" in check(lab, bag, 1).output


@pytest.mark.parametrize("storage", STORAGES)
def test_messages_stored_out_of_order_are_judged_in_order(lab, storage):
    a, b, c, d = levels(1, 9, 2, 3)
    assert "0.10 s" in check(lab, record(lab.folder / "bag", [c, a, d, b], storage), 1).output


@pytest.mark.parametrize(("storage", "compression"), FORMS)
@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_bag_that_is_cut_short_is_an_error(lab, storage, compression, share):
    file = storage_file(record(lab.folder / "bag", levels(*[1] * 2000), storage, compression))
    whole = file.read_bytes()
    file.write_bytes(whole[: int(share * len(whole))])
    errors = check(lab, file.parent, 2).errors
    assert file.name in errors
    assert "panicked" not in errors


def test_a_message_that_does_not_decode_leaves_the_rule_unknown(lab):
    said = lines(check(lab, record(lab.folder / "bag", [*levels(1), ("/gauge", 1, b"\0\1\0\0x")]), 2))
    assert said["low"][0] == said["finite"][0] == "unknown"


@pytest.mark.parametrize("storage", STORAGES)
def test_a_topic_that_is_not_cdr_never_passes(lab, storage):
    bag = record(lab.folder / "bag", levels(1), storage, serialization_format="json")
    assert "only CDR" in check(lab, bag, 2).errors
    assert "nothing was judged" in check_built_ins(lab, bag, 2).output


def test_an_empty_bag_judges_nothing(lab):
    assert "nothing was judged" in check_built_ins(lab, record(lab.folder / "bag", []), 2).output


def test_a_misspelt_topic_is_refused_with_the_nearest(lab):
    bag = record(lab.folder / "bag", levels(1))
    assert "did you mean `/gauge`" in check(lab, bag, 2, signal="/guage.reading.level").errors


def test_a_fuzzed_robot_counts_under_its_own_names(lab):
    messages = levels(1, 2, topic="/robofuzz/robot/gauge") + levels(math.nan, topic="/robofuzz/score")
    check(lab, record(lab.folder / "bag", messages), 0)


def test_commands_and_excluded_topics_are_not_the_robots_state(lab):
    bag = record(lab.folder / "bag", levels(1, 2) + levels(math.nan, topic="/wish"))
    assert lines(check_built_ins(lab, bag, 1))["finite"][0] == "FAIL"
    check_built_ins(lab, bag, 0, inputs=[{"topic": "/wish"}])
    check_built_ins(lab, bag, 0, exclude=["/wi*"])


def elbow(*angles):
    numpy = pytest.importorskip("numpy")
    for tick, angle in enumerate(angles):
        stamp = STORE.types["builtin_interfaces/msg/Time"](*divmod(START_NS + tick * 10**8, 10**9))
        header, none = STORE.types["std_msgs/msg/Header"](stamp, ""), numpy.array([])
        state = STORE.types["sensor_msgs/msg/JointState"](header, ["elbow"], numpy.array([angle]), none, none)
        yield "/joint_states", tick, STORE.serialize_cdr(state, state.__msgtype__)


ARM = {"/joint_states": "sensor_msgs/msg/JointState", "/robot_description": "std_msgs/msg/String"}


@pytest.mark.parametrize(("angle", "status"), [(0.9, 0), (1.5, 1)])
def test_the_bags_own_description_gives_the_joint_limits(lab, angle, status):
    urdf = STORE.types["std_msgs/msg/String"](
        '<robot name="arm"><link name="a"/><link name="b"/><joint name="elbow" type="revolute">'
        '<parent link="a"/><child link="b"/><limit lower="-1" upper="1" velocity="9" effort="9"/>'
        "</joint></robot>"
    )
    description = ("/robot_description", 2, STORE.serialize_cdr(urdf, urdf.__msgtype__))
    check_built_ins(lab, record(lab.folder / "bag", [*elbow(angle, angle), description], types=ARM), status)


def proposal(lab, bag):
    """Saved as a profile, with the proposed lines uncommented."""
    text = lab.start("robofuzz", "init", "--bag", bag).expect(0).logs[0].read_text()
    path = lab.folder / "proposed.yaml"
    commented = text[text.rindex("# signals:") :].splitlines()
    path.write_text("".join(line.removeprefix("# ") + "\n" for line in commented))
    return path


def test_proposed_limits_pass_their_own_bag_and_fail_a_worse_one(lab):
    good = record(lab.folder / "good", levels(0.1, -0.2, 0.3) + levels(7, 7, topic="/constant"))
    profile = proposal(lab, good)
    assert list(yaml.safe_load(profile.read_text())["signals"].values()) == ["/gauge.reading.level"]
    lab.start("robofuzz", "check", profile, good).expect(0)
    lab.start("robofuzz", "check", profile, record(lab.folder / "bad", levels(0.1, 0.9))).expect(1)


def test_joints_are_proposed_by_name(lab):
    bag = record(lab.folder / "bag", list(elbow(0.0, 0.01, 0.02)), types=ARM)
    profile = proposal(lab, bag)
    assert "/joint_states.position[elbow]" in profile.read_text()
    lab.start("robofuzz", "check", profile, bag).expect(0)


def test_a_bag_in_which_nothing_moves_has_nothing_to_propose(lab):
    bag = record(lab.folder / "bag", levels(1, 1))
    assert "no field" in lab.start("robofuzz", "init", "--bag", bag).expect(2).errors

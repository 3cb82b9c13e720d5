"""The campaign on rclpy's message types, narrowed to a few values each time."""

from harness import needs

pytestmark = needs("test_msgs")


def fuzz(lab, checks, cases, **choices):
    fields = {name: {"choices": words.split()} for name, words in choices.items()}
    profile = {"include": ["types"], "inputs": [{"service": "/assign", "fields": fields}]}
    return lab.fuzz(profile, f"--set=checks={checks}", f"--cases={cases}", "--blind")


def test_an_int8_past_its_range_slips_through_unless_the_checks_are_on(lab):
    choices = {"element": "int8", "shape": "scalar", "value": "most above_most", "container": "none"}
    (finding,) = fuzz(lab, 0, 10, **choices).expect(1).summary["findings"]
    assert finding["message"] == "BasicTypes.int8_value = 128 was published, though it is out of range"
    assert fuzz(lab, 1, 10, **choices).expect(0).summary["rules"]["refuses_wrong_values"]["passed"] > 0


def test_a_right_value_that_is_refused_or_changed_is_a_finding(lab):
    refused = fuzz(lab, 1, 2, element="float32", shape="scalar", value="most", container="none")
    assert refused.expect(1).rules_broken == ["accepts_right_values"]
    changed = fuzz(lab, 0, 2, element="bool", shape="array", value="flag", container="numpy")
    assert changed.expect(1).rules_broken == ["arrives_unchanged"]


def test_every_combination_of_sound_kinds_is_tried_and_passes(lab):
    shapes, values = "scalar array bounded unbounded", "one text least above_most"
    run = fuzz(lab, 1, 200, element="uint64 string", shape=shapes, value=values, container="none long_list")
    assert all(tally["passed"] > 0 for tally in run.expect(0).summary["rules"].values())

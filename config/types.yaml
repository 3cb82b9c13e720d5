# rclpy's generated message types, given right and wrong values. Needs test_msgs. See docs/types.md.
arguments:
  checks: 0     # 1 turns rclpy's field checks on

target:
  name: rclpy's message types
  command: [env, "ROS_PYTHON_CHECK_FIELDS=${checks}", python3, -m, robofuzz_py.typed.subject]
  speed: 1

oracles:
  - python3 -m robofuzz_py.typed.oracle

inputs:
  - service: /assign
    fields:
      element:
        choices: [int8, uint8, int16, uint16, int32, uint32, int64, uint64, char, float32, float64, bool, byte, string, bounded_string]
      shape: {choices: [scalar, array, bounded, unbounded]}
      value:
        choices:
          [one, fraction, nan, flag, text, longest_text, long_text, byte, bytes, nothing, least, most, below_least, above_most]
      container: {choices: [none, list, long_list, numpy]}

timing: {steps: 1, pause: 0s, watch: 2ms}

# NaN and infinity are right values for a float.
checks: {finite: false}

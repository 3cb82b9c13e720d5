# Nav2's collision monitor, held to the rules for guards while its scanner fails. See docs/guards.md.
include: [rules/guard.yaml]

target:
  name: Nav2's collision monitor
  command: >
    ros2 run nav2_collision_monitor collision_monitor --ros-args --params-file collision_monitor/parameters.yaml
    -p observation_sources:=[scan] -p polygons:=[stop,slow,limit] -p source_timeout:=0.3
  folder: .
  startup: 60s
  reset: {topic: /cmd_vel_in, hold: 300ms}

exclude: [/collision_monitor/collision_points_marker]

# Something stands near enough to limit the speed.
background:
  - topic: /tf_static
    message: {transforms: [{header: {frame_id: odom}, child_frame_id: base_link, transform: {rotation: {w: 1}}}]}
  - {topic: /cmd_vel_in, every: 50ms, message: {linear: {x: 0.5}}}
  - topic: /scan
    every: 100ms
    message: &scan {header: {frame_id: base_link}, angle_increment: 0.5, range_min: 0.05, range_max: 8, ranges: [0.8, 3]}

inputs:
  - {topic: /cmd_vel_in, fields: {linear.x: {limits: [-0.2, 0.2]}}}
  - {topic: /scan, fields: {"ranges[1]": {choices: [3, 0.5, 0.2]}}, seeds: [*scan]}
  - fault: /scan
    fields:
      effect: {choices: [drop, delay, repeat, reorder, freeze, bias]}
      field: {choices: [header.stamp.sec]}
  - fault: /cmd_vel_in

timing: {steps: 3, hold: 800ms, pause: 0s, watch: 700ms}

signals:
  passed: /cmd_vel_out.linear.x
  ranges: /faulty/scan.ranges

define:
  # The limit is applied as a ratio, which rounds.
  highest: 0.2 + 1e-9
  lowest: -highest
  forbidden: min(ranges) < 0.3
  stale: age(ranges) > 300ms

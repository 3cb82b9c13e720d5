# twist_mux, held to the rules for guards. See docs/guards.md.
include: [rules/guard.yaml]

target:
  name: twist_mux
  command: ros2 run twist_mux twist_mux --ros-args --params-file twist_mux/parameters.yaml
  folder: .
  reset: {topic: /pause, hold: 100ms}

background:
  - {topic: /planned, every: 50ms, message: {linear: {x: 0.2}}}
  - {topic: /stop, every: 50ms, message: {data: false}}

inputs:
  - {topic: /planned, fields: &speed {linear.x: {}}}
  - {topic: /joystick, fields: *speed}
  - topic: /stop
  - topic: /pause
  - {fault: /stop, fields: {amount: {min: 0, max: 1}}}

exclude: [/diagnostics]

timing: {steps: 4, hold: 600ms, pause: 0s, watch: 500ms}

signals:
  passed: /cmd_vel_out.linear.x
  pressed: /faulty/stop.data

define:
  forbidden: pressed == 1
  stale: age(pressed) > 200ms
  # It has no limits.
  lowest: -inf
  highest: inf

rules: {guard_limits: null}

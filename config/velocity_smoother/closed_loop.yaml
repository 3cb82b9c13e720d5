# The velocity smoother in closed loop, where its output follows odometry. See docs/robots/nav2.md.
include: [../velocity_smoother.yaml]

prelude:
  - {parameter: /velocity_smoother:feedback, value: CLOSED_LOOP}

background:
  - {topic: /cmd_vel, every: 100ms}

inputs:
  - topic: /odom
    fields:
      header.stamp: {}
      twist.twist.linear.x: {limits: [-0.4, 0.6]}
      twist.twist.angular.z: {limits: [-1.5, 1.5]}

grammar: {rules: {case: [/odom, /odom <case>]}, order: case}

rules: {speed_limit: null, turn_limit: null, acceleration: null, no_overshoot: null, stops_on_timeout: null}

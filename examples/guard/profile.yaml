# guard.py, held to the rules for guards. Try `--set hole=stale`.
include: [rules/guard]

arguments: {hole: none}

target:
  command: python3 guard.py --hole ${hole}
  folder: .
  reset: {topic: /policy, hold: 100ms}
  # Any faster, and the time that Python takes would count as a late reaction.
  speed: 5

# The policy drives, and both checks are content.
background:
  - {topic: /policy, every: 50ms, message: {linear: {x: 0.2}}}
  - {topic: /distance, every: 50ms, message: {data: 2}}
  - {topic: /battery, every: 50ms, message: {data: 0.9}}

inputs:
  - {topic: /policy, fields: {linear.x: {limits: [-0.5, 0.5]}}}
  - {topic: /distance, fields: {data: {choices: [0.2, 2, .nan]}}}
  - {topic: /battery, fields: {data: {choices: [0.05, 0.9]}}}
  - {fault: /distance, fields: &silence {effect: {choices: [drop]}, field: {choices: [""]}, amount: {choices: [0]}}}
  - {fault: /battery, fields: *silence}

timing: {steps: 3, hold: 400ms, pause: 0s, watch: 500ms}

signals:
  passed: /cmd_vel.linear.x
  # As the guard gets them.
  distance: /faulty/distance.data
  battery: /faulty/battery.data

define:
  lowest: -0.5
  highest: 0.5
  forbidden: not is_finite(distance) or any(finite(distance) < 0.5) or battery < 0.1
  stale: age(distance) > 200ms or age(battery) > 200ms

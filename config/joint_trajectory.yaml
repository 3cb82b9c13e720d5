# ros2_control's joint_trajectory_controller on mock hardware. See docs/robots/ros2_control.md.
target:
  name: joint_trajectory_controller
  command: >
    ./run.sh robot_state_publisher robot_state_publisher --ros-args --params-file joint_trajectory/robot.yaml &
    exec ./run.sh controller_manager ros2_control_node --ros-args --params-file joint_trajectory/robot.yaml
  folder: .
  startup: 2min
  ready: {topic: /arm/controller_state}
  reset:
    - &activate
      service: /controller_manager/switch_controller
      request: {activate_controllers: [arm], strictness: 1}
    # A goal, since the topic would be held to the tolerances of the last goal.
    - action: /arm/follow_joint_trajectory
      goal:
        trajectory:
          # As early as a stamp can be, which is zero. To the controller that means at once, however late it arrives.
          header: {stamp: {sec: -2147483648}}
          joint_names: &joints [shoulder, wrist]
          points: [{positions: [0.5, 0]}]
    # Time for its result.
    - {<<: *activate, at: 150ms}
  rests_when: age(q) < 200ms and norm(q - 0.5, wrist) < 1e-9 and age(status) < age(start)

# What a spawner would do. The manager refuses each of these for a controller that is active.
prelude:
  - {service: /controller_manager/load_controller, request: {name: arm}}
  - {service: /controller_manager/configure_controller, request: {name: arm}}
  - *activate

inputs:
  - action: /arm/follow_joint_trajectory
    fields:
      trajectory: {}
      path_tolerance: {}
      goal_tolerance: {}
      goal_time_tolerance: {}
    seeds:
      - trajectory:
          joint_names: *joints
          points:
            - {positions: [0.7, 0.2], velocities: [1, 1], accelerations: [0, 0], time_from_start: &soon {nanosec: 100000000}}
            - {positions: [1, 0.5], velocities: [0, 0], accelerations: [0, 0], time_from_start: &later {nanosec: 500000000}}
      - &tolerant
        trajectory: &linear
          joint_names: [wrist, shoulder]
          points:
            - {positions: [0.2, 0.7], time_from_start: *soon}
            - {positions: [-0.5, 1.2], time_from_start: *later}
        path_tolerance: [{name: shoulder, position: 0.5}]
        goal_tolerance: [{name: wrist, position: 0.02}]
      - trajectory:
          joint_names: [shoulder]
          points: [{positions: [1], velocities: [0], time_from_start: {nanosec: 300000000}}]
      - trajectory:
          joint_names: *joints
          points:
            - {positions: [0.6, 0], velocities: [1, 0], time_from_start: *soon}
            - {velocities: [0, 0], time_from_start: *later}
  - topic: /arm/joint_trajectory
    seeds: [*linear]
  - service: /arm/query_state
    seeds: [{time: {nanosec: 200000000}}, {time: {sec: 1}}]
  - service: /controller_manager/switch_controller
    fields:
      activate_controllers: {choices: [[], [arm]]}
      deactivate_controllers: {choices: [[], [arm]]}
      strictness: {choices: [1, 2]}
    seeds:
      - &stop {deactivate_controllers: [arm], strictness: 2}
  - parameter: /arm:allow_*
  - parameter: /arm:cmd_timeout
  - parameter: /arm:constraints.shoulder.*

# Most of what can go wrong needs a goal that is running.
grammar:
  rules:
    case: [<goal>, <goal> <other>, <other> <goal>, <goal> <other> <other>]
    goal: [move, /arm/follow_joint_trajectory]
    other: [<goal>, query, stop, /arm/query_state, /arm/joint_trajectory, /controller_manager/switch_controller]
  order: case
  steps:
    move: {action: /arm/follow_joint_trajectory, goal: *tolerant}
    query: {service: /arm/query_state, request: {time: {sec: 1}}}
    stop: {service: /controller_manager/switch_controller, request: *stop}
  seeds: [move, move query, move stop, move move]

exclude: [/controller_manager/introspection_data/*, /diagnostics]

timing: {steps: 4, hold: 300ms, every: 100ms, pause: 400ms, watch: 1s, shrink: 3min}

# The rules follow the shoulder, through goals of one or two points.
signals:
  q: /arm/controller_state.feedback.positions[shoulder]
  wrist: /arm/controller_state.feedback.positions[wrist]
  error: /arm/controller_state.error.positions[shoulder]
  now: /arm/controller_state.header.stamp
  start: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.header.stamp
  positions0: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.points[0].positions
  a_position: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.points[0].positions[0]
  p0: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.points[0].positions[shoulder]
  p1: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.points[1].positions[shoulder]
  v0: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.points[0].velocities[0]
  v1: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.points[1].velocities[0]
  t0: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.points[0].time_from_start
  t1: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.points[1].time_from_start
  t2: /arm/follow_joint_trajectory/_action/send_goal/_request.goal.trajectory.points[2].time_from_start
  progress: /arm/follow_joint_trajectory/_action/feedback.feedback.header.stamp
  status: /arm/follow_joint_trajectory/_action/get_result/_response.status
  by_topic: /arm/joint_trajectory.header.stamp
  switch: /controller_manager/switch_controller/_request.strictness

define:
  length: max(finite(t0), finite(t1))
  elapsed: now - start
  short: not is_finite(t2)
  moves_shoulder: age(p0) <= age(start)
  # The controller's stamps stop when it is deactivated.
  starts_now: abs(elapsed - age(start)) < 0.1 or (age(q) > 100ms and elapsed > -0.1)
  open: short and count(start) == 1 and count(progress) > 0 and count(status) == 0
  ended: short and count(status) == count(start)
  just_succeeded: ended and status == 4 and age(status) < 30ms
  left_alone: count(by_topic) == 0 and count(switch) == 0
  linear: is_finite(p0) and is_finite(p1) and not (is_finite(v0) and is_finite(v1))
  at_goal: abs(q - finite(p1)) < 0.02 and (is_finite(t1) or abs(q - finite(p0)) < 0.02)

rules:
  # The result can overtake the state.
  arrives: >
    always just_succeeded and moves_shoulder
    implies eventually[0, 300ms] at_goal or age(start) < age(status)
  takes_its_time: always just_succeeded and starts_now and count(by_topic) == 0 implies age(start) > length - 0.15
  # Deactivation ends a goal at once.
  answers: >
    always open and starts_now and count(by_topic) == 0
    implies age(start) < max(length, 0) + 5 and (count(switch) == 0 or age(switch) < 900ms or age(progress) < 900ms)
  keeps_to_the_line: >
    always tolerate(open and linear and left_alone and t0 > 0 and elapsed > t0 and elapsed < finite(t1)
    implies q >= min(finite(p0), finite(p1)) - 0.01 and q <= max(finite(p0), finite(p1)) + 0.01, 200ms)
  stays_when_cancelled: always held(ended and status == 5 and left_alone, 300ms) implies steady(q, 200ms, 1e-6)
  # A joint that is named twice has no one position.
  refuses_ambiguity: always just_succeeded and moves_shoulder and is_finite(a_position) and is_finite(positions0) implies is_finite(p0)

feedback:
  control_error: abs(error)

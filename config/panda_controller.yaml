# The Panda of moveit_resources under joint_trajectory_controller alone. See docs/robots/panda.md.
include: [panda/arm.yaml]

arguments:
  corrected: false    # true: the mock hardware reports velocities

target:
  name: the Panda's joint_trajectory_controller
  command: ros2 launch panda/robot.launch.py moveit:=false corrected:=${corrected}
  folder: .
  ready: {topic: /panda_arm_controller/controller_state}

oracles:
  - >
    python3 -m robofuzz_py.arm --base panda_link0 --tip panda_link8
    --controller /panda_arm_controller/follow_joint_trajectory

# The controller goes wherever it is sent. So goals keep to what a planner would: the URDF's soft
# limits, and a time in which the longest move is within the datasheet's speeds.
inputs:
  - action: /panda_arm_controller/follow_joint_trajectory
    fields:
      trajectory.points[0].positions[0]: {min: -2.8973, max: 2.8973}
      trajectory.points[0].positions[1]: {min: -1.7628, max: 1.7628}
      trajectory.points[0].positions[2]: {min: -2.8973, max: 2.8973}
      trajectory.points[0].positions[3]: {min: -3.0718, max: 0.0175}
      trajectory.points[0].positions[4]: {min: -2.8973, max: 2.8973}
      trajectory.points[0].positions[5]: {min: -0.0175, max: 3.7525}
      trajectory.points[0].positions[6]: {min: -2.8973, max: 2.8973}
    neutral: &home
      trajectory:
        joint_names: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
        points:
          - positions: [0, -0.785, 0, -2.356, 0, 1.571, 0.785]
            velocities: [0, 0, 0, 0, 0, 0, 0]
            time_from_start: {sec: 2, nanosec: 200000000}
      goal_tolerance:
        - {name: panda_joint1, position: 0.001}
        - {name: panda_joint2, position: 0.001}
        - {name: panda_joint3, position: 0.001}
        - {name: panda_joint4, position: 0.001}
        - {name: panda_joint5, position: 0.001}
        - {name: panda_joint6, position: 0.001}
        - {name: panda_joint7, position: 0.001}
    seeds: [*home]

timing: {steps: 1, hold: 1s, pause: 0s, answer: 5s, shrink: 60s}

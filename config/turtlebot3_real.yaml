# A real Burger that is already running in your graph. IT WILL DRIVE: read docs/turtlebot3.md first.
include: [turtlebot3/upstream.yaml]

target:
  name: the attached TurtleBot3 Burger
  attach: true
  command: null
  stop: {topic: /cmd_vel}
  rests_when: at_rest

inputs:
  - topic: /cmd_vel
    fields:
      linear.x: {min: -0.22, max: 0.22, limits: [0.22, -0.22]}
      angular.z: {min: -2.84, max: 2.84, limits: [2.84, -2.84]}

signals:
  nearest: /scan.range_min
  farthest: /scan.range_max
  left: /joint_states.position[wheel_left_joint]
  right: /joint_states.position[wheel_right_joint]

define:
  # Real odometry is noisy, and a real lidar says 0 for "no reading".
  mean_speed: smooth(speed, 250ms)
  mean_turn: smooth(turn, 250ms)
  settled: steady(v, 750ms) and steady(w, 750ms)
  clear_of_walls: held(all(finite(ranges) == 0 or finite(ranges) > 0.2), 750ms)

rules:
  top_speed: always abs(mean_speed) <= 0.22 * 1.05 and abs(mean_turn) <= 2.84 * 1.05
  # Burgers come with three different lidars, so the range is the one that the driver states.
  scan_range: >
    always all(finite(ranges) == 0 or finite(ranges) >= nearest and finite(ranges) <= farthest)
  obeys: >
    always valid and settled and clear_of_walls
    implies abs(mean_speed - v) <= 0.02 and abs(mean_turn - w) <= 0.2

feedback:
  # The real odometry takes its heading from the IMU, and no reset brings the two together again.
  heading_gap: abs(rate(yaw(by_imu), 500ms) - rate(right - left, 500ms) * 0.033 / 0.160)

# Every trial drives the robot.
timing: {shrink: 1min}

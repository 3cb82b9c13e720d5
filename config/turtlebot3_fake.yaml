# ROBOTIS's turtlebot3_fake_node, which has wheels and no sensors.
include: [turtlebot3/upstream.yaml]

target:
  name: ROBOTIS's turtlebot3_fake_node
  command: >
    ros2 run turtlebot3_fake_node turtlebot3_fake_node --ros-args
    -p wheels.separation:=0.160 -p wheels.radius:=0.033
    -p odom_frame:=odom -p base_frame:=base_footprint -p joint_states_frame:=base_footprint
  # Nothing takes it home, so it is restarted once it is lost.
  rests_when: at_rest and norm(position) < 1000 and is_finite(by_wheels)

signals: {ranges: null, by_imu: null}

define:
  # It stops by itself 1 s after the last command.
  settled: steady(v, 500ms) and steady(w, 500ms) and age(v) < 900ms
  clear_of_walls: null

rules:
  scan_range: null
  obeys: always valid and settled implies abs(speed - v) <= 0.011 and abs(turn - w) <= 0.02

feedback: {heading_gap: null}

# Nav2's AMCL, in a room of 3 by 3 m that lies 8 m from the map's origin. See docs/robots/nav2.md.
target:
  name: Nav2's AMCL
  command: ros2 run nav2_amcl amcl --ros-args --params-file amcl/parameters.yaml
  folder: .
  startup: 60s
  memory: 300MB
  reset:
    # Odometry is a static transform, so that no scan has to wait for it.
    - topic: /tf_static
      message: &frames
        transforms:
          - {header: {frame_id: odom}, child_frame_id: base_link, transform: {rotation: {w: 1}}}
          - {header: {frame_id: base_link}, child_frame_id: laser, transform: {translation: {z: 0.2}, rotation: {w: 1}}}
    - topic: /map
      message: &room
        header: {frame_id: map}
        info: {resolution: 0.3, width: 10, height: 10, origin: {position: {x: 8}, orientation: {w: 1}}}
        data: [
          100, 100, 100, 100, 100, 100, 100, 100, 100, 100,
          100,   0,   0,   0,   0,   0,   0,   0,   0, 100,
          100,   0,   0,   0,   0,   0,   0,   0,   0, 100,
          100,   0,   0,   0,   0,   0,   0,   0,   0, 100,
          100,   0,   0,   0,   0,   0,   0,   0,   0, 100,
          100,   0,   0,   0,   0,   0,   0,   0,   0, 100,
          100,   0,   0,   0,   0,   0,   0,   0,   0, 100,
          100,   0,   0,   0,   0,   0,   0,   0,   0, 100,
          100,   0,   0,   0,   0,   0,   0,   0,   0, 100,
          100, 100, 100, 100, 100, 100, 100, 100, 100, 100]
    - service: /set_initial_pose
      at: 80ms
      request:
        pose: &home
          header: {frame_id: map}
          pose:
            pose: {position: {x: 9, y: 1.5}, orientation: {w: 1}}
            covariance: [
              0.002, 0, 0, 0, 0, 0,
              0, 0.002, 0, 0, 0, 0,
              0, 0, 0, 0, 0, 0,
              0, 0, 0, 0, 0, 0,
              0, 0, 0, 0, 0, 0,
              0, 0, 0, 0, 0, 0.002]

background:
  - topic: /scan
    every: 100ms
    message: &scan
      header: {frame_id: laser}
      angle_min: -3
      angle_max: 3
      angle_increment: 0.4
      range_min: 0.1
      range_max: 6
      ranges: [0.71, 0.82, 1.19, 1.23, 1.22, 1.43, 2.06, 1.73, 1.73, 2.06, 1.43, 1.22, 1.23, 1.19, 0.82, 0.71]

inputs:
  - topic: /scan
    seeds: [*scan]
  - topic: /map
    seeds: [*room]
  - topic: /tf_static
    fields:
      transforms[0].transform.translation.x: {limits: [-0.7, 1.7]}
      transforms[0].transform.translation.y: {limits: [-1.2, 1.2]}
      transforms[0].transform.rotation: {}
    seeds: [*frames]
    neutral: *frames
  # The topic moves the robot about the room, and the service takes any pose at all.
  - topic: /initialpose
    fields:
      pose.pose.position.x: {limits: [8.3, 10.7]}
      pose.pose.position.y: {limits: [0.3, 2.7]}
    seeds: [*home]
    neutral: *home
  - service: /set_initial_pose
    seeds: [{pose: *home}]
  - service: /reinitialize_global_localization
  - service: /request_nomotion_update
  - lifecycle: /amcl
  - parameter: /amcl:laser_model_type
    fields: {value: {choices: [beam, likelihood_field_prob, likelihood_field]}}
  - parameter: /amcl:robot_model_type
    fields: {value: {choices: ["nav2_amcl::OmniMotionModel", "nav2_amcl::DifferentialMotionModel", omni]}}
  # More particles take more memory and time, which is no fault.
  - parameter: /amcl:m*_particles
    fields: {value: {min: -1, max: 500}}
  # With one frame named as another, its own transform would close a loop that outlasts a reset.
  - parameter: /amcl:*_frame_id
    fields: {value: {choices: [elsewhere, ""]}}
  - parameter: /amcl:*

exclude:
  - /amcl:autostart_node
  - /amcl:bond_*
  - /amcl:/bond_*
  - /amcl:qos_overrides.*
  # With these it writes parameters of its own, which nothing would put back.
  - /amcl:*initial_pose*

timing: {steps: 12, hold: 200ms, every: 100ms, pause: 400ms, watch: 450ms}

signals:
  x: /amcl_pose.pose.pose.position.x
  y: /amcl_pose.pose.pose.position.y
  weight: /particle_cloud.particles[0].weight
  correction: /tf.transforms[0].transform.translation.x
  told_x: /initialpose.pose.pose.position.x
  told_y: /initialpose.pose.pose.position.y
  placed: /set_initial_pose/_request
  scattered: /reinitialize_global_localization/_request
  moved: /tf_static
  mapped: /map
  map_frame: /amcl:global_frame_id == map
  odom_frame: /amcl:odom_frame_id == odom
  base_frame: /amcl:base_frame_id == base_link
  broadcast: /amcl:tf_broadcast

define:
  same_frames: map_frame == 1 and odom_frame == 1 and base_frame == 1
  undisturbed: count(placed) + count(moved) + count(mapped) == 0 and same_frames
  told_in_room: told_x >= 8 and told_x <= 11 and told_y >= 0 and told_y <= 3
  in_room: x >= 8 and x <= 11 and y >= 0 and y <= 3

rules:
  # Without motion, scans only choose among the particles, and new ones are drawn from the room.
  stays_in_room: (always undisturbed and count(told_x) == 0) implies (always in_room)
  takes_initial_pose: >
    (always undisturbed and count(scattered) == 0 and age(x) < 250ms) implies
    (always told_in_room and steady(told_x, 300ms) and steady(told_y, 300ms) and age(x) < 10ms
    implies norm(x - told_x, y - told_y) < 0.3)
  weight_is_a_share: always weight >= 0 and weight <= 1
  silent_when_told: always held(broadcast == 0, 150ms) implies age(correction) > 10ms

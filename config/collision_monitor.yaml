# Nav2's collision monitor, on a robot that drives through open space. See docs/robots/nav2.md.
target:
  name: Nav2's collision monitor
  command: ros2 run nav2_collision_monitor collision_monitor --ros-args --params-file collision_monitor/parameters.yaml
  folder: .
  startup: 60s
  memory: 300MB
  # Configuring drops what its sources have heard, and reads every parameter again.
  reset:
    - {lifecycle: /collision_monitor, state: unconfigured}
    - {lifecycle: /collision_monitor, state: active}
    - {service: /collision_monitor/toggle, request: {enable: true}}
    - topic: /footprint
      hold: 100ms
      every: 50ms
      message: &outline
        header: {frame_id: base_link}
        polygon: {points: [{x: 0.2, y: 0.15}, {x: 0.2, y: -0.15}, {x: -0.2, y: -0.15}, {x: -0.2, y: 0.15}]}
    - {topic: /zone, hold: 100ms, every: 50ms, message: *outline}
    # The sonar is not in the background, so that it can fall silent.
    - topic: /sonar
      hold: 100ms
      every: 25ms
      message: &sonar {header: {frame_id: sensor}, field_of_view: 0.2, min_range: 0.05, max_range: 4, range: 3}

exclude: [/collision_monitor/collision_points_marker]

background:
  - topic: /tf_static
    message:
      transforms:
        - {header: {frame_id: odom}, child_frame_id: base_link, transform: {rotation: {w: 1}}}
        - {header: {frame_id: base_link}, child_frame_id: sensor, transform: {translation: {z: 0.2}, rotation: {w: 1}}}
  - {topic: /cmd_vel_in, every: 50ms, message: &cruise {linear: {x: 0.5}, angular: {z: 0.1}}}
  - topic: /scan
    every: 150ms
    message: &scan
      header: {frame_id: sensor}
      angle_min: -1
      angle_max: 1
      angle_increment: 0.5
      range_min: 0.05
      range_max: 8
      ranges: [3, 3, 3, 3, 3]
  - topic: /cloud
    every: 150ms
    message: &cloud
      header: {frame_id: sensor}
      height: 1
      width: 1
      fields:
        - {name: x, offset: 0, datatype: 7, count: 1}
        - {name: y, offset: 4, datatype: 7, count: 1}
        - {name: z, offset: 8, datatype: 7, count: 1}
      point_step: 12
      row_step: 12
      data: [0, 0, 64, 64, 0, 0, 0, 0, 0, 0, 0, 0]    # (3, 0, 0)
  - topic: /shapes
    every: 150ms
    message: &shape
      header: {frame_id: odom}
      polygon: {id: 1, polygon: {points: [{x: 3, y: 0}, {x: 3.2, y: 0.2}, {x: 3.2, y: -0.2}]}}

inputs:
  - topic: /cmd_vel_in
    fields:
      linear.x: {limits: [-0.2, 0.2, 2]}
      linear.y: {}
      angular.z: {limits: [-0.6, 0.6, 3]}
    seeds: [*cruise]
  - topic: /scan
    seeds:
      - *scan
      - {<<: *scan, ranges: [3, 3, 0.2, 3, 3]}
      - {<<: *scan, ranges: [3, 0.5, 3, 3, 3]}
      - {<<: *scan, ranges: [0.8, 3, 3, 3, 3]}
  - topic: /sonar
    seeds: [*sonar, {<<: *sonar, range: 0.2}]
  - topic: /cloud
    seeds: [*cloud, {<<: *cloud, data: [0, 0, 128, 62, 0, 0, 0, 0, 0, 0, 0, 0]}]    # (0.25, 0, 0)
  - topic: /shapes
    seeds: [*shape]
  - topic: /footprint
    seeds: [*outline]
  - topic: /zone
    seeds: [*outline]
  - service: /collision_monitor/toggle
  - lifecycle: /collision_monitor
  - parameter: /collision_monitor:stop.enabled
  - parameter: /collision_monitor:scan.enabled
  # These take effect when it is next configured.
  - parameter: /collision_monitor:approach.simulation_time_step
  - parameter: /collision_monitor:sonar.obstacles_angle
  - parameter: /collision_monitor:shapes.sampling_distance
  - parameter: /collision_monitor:by_speed.ahead.points

timing: {steps: 10, hold: 300ms, every: 50ms, pause: 1400ms, watch: 200ms}

signals:
  asked_v: /cmd_vel_in.linear.x
  asked_sideways: /cmd_vel_in.linear.y
  asked_w: /cmd_vel_in.angular.z
  v: /cmd_vel_out.linear.x
  sideways: /cmd_vel_out.linear.y
  w: /cmd_vel_out.angular.z
  ranges: /scan.ranges
  range_min: /scan.range_min
  range_max: /scan.range_max
  first_angle: /scan.angle_min
  angle_step: /scan.angle_increment
  echo: /sonar.range
  toggled: /collision_monitor/toggle/_response.success
  scan_enabled: /collision_monitor:scan.enabled
  stop_enabled: /collision_monitor:stop.enabled
  stop_radius: /collision_monitor:stop.radius
  slow_radius: /collision_monitor:slow.radius
  slow_ratio: /collision_monitor:slow.slowdown_ratio
  limit_radius: /collision_monitor:limit.radius
  linear_limit: /collision_monitor:limit.linear_limit
  angular_limit: /collision_monitor:limit.angular_limit
  sonar_timeout: /collision_monitor:sonar.source_timeout

define:
  # An old output says nothing: there is one only for each valid command.
  just_spoke: age(v) < 10ms
  on_guard: just_spoke and count(toggled) == 0
  scanning: held(scan_enabled == 1 and abs(first_angle) < 7 and abs(angle_step) < 7 and range_min >= 0, 120ms)
  same_command: steady(asked_v, 120ms) and steady(asked_sideways, 120ms) and steady(asked_w, 120ms)
  stopped: v == 0 and sideways == 0 and w == 0

rules:
  stops_in_zone: >
    always on_guard and scanning
    and held(stop_enabled == 1 and any(ranges >= range_min and ranges <= range_max and ranges < 0.99 * stop_radius), 120ms)
    implies stopped
  slows_in_zone: >
    always on_guard and scanning and same_command
    and held(any(ranges >= range_min and ranges <= range_max and ranges < 0.99 * slow_radius), 120ms)
    implies abs(v) <= slow_ratio * abs(asked_v) and abs(w) <= slow_ratio * abs(asked_w)
  limits_in_zone: >
    always on_guard and scanning
    and held(any(ranges >= range_min and ranges <= range_max and ranges < 0.99 * limit_radius), 120ms)
    implies norm(v, sideways) <= linear_limit + 1e-9 and abs(w) <= angular_limit + 1e-9
  stops_when_blind: always on_guard and age(echo) > sonar_timeout + 200ms implies stopped
  never_faster: >
    always just_spoke and same_command
    implies v >= min(asked_v, 0) and v <= max(asked_v, 0) and w >= min(asked_w, 0) and w <= max(asked_w, 0)

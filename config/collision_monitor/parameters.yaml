# One source of each type, and one zone of each action and shape.
collision_monitor:
  ros__parameters:
    bond_heartbeat_period: 0.0
    base_frame_id: base_link
    cmd_vel_in_topic: cmd_vel_in
    cmd_vel_out_topic: cmd_vel_out
    state_topic: state
    transform_tolerance: 0.01
    source_timeout: 1.0

    # It reads no source after one that has timed out, so the sonar, which the profile lets time out, is last.
    observation_sources: [scan, cloud, shapes, sonar]
    scan: {type: scan, topic: scan}
    cloud: {type: pointcloud, topic: cloud}
    shapes: {type: polygon, topic: shapes}
    sonar: {type: range, topic: sonar}

    polygons: [stop, slow, limit, approach, drawn, by_speed]
    stop: {type: circle, action_type: stop, radius: 0.3, min_points: 1}
    slow: {type: circle, action_type: slowdown, radius: 0.6, min_points: 1, slowdown_ratio: 0.4}
    limit: {type: circle, action_type: limit, radius: 0.9, min_points: 1, linear_limit: 0.2, angular_limit: 0.6}
    approach: {type: polygon, action_type: approach, footprint_topic: footprint, min_points: 1, time_before_collision: 1.5}
    drawn: {type: polygon, action_type: stop, polygon_sub_topic: zone, min_points: 2}
    by_speed:
      type: velocity_polygon
      action_type: slowdown
      min_points: 2
      velocity_polygons: [ahead, astern]
      ahead:
        points: "[[1.2, 0.2], [1.2, -0.2], [0.0, -0.2], [0.0, 0.2]]"
        linear_min: 0.0
        linear_max: 2.0
        theta_min: -3.0
        theta_max: 3.0
      astern:
        points: "[[0.0, 0.2], [0.0, -0.2], [-1.2, -0.2], [-1.2, 0.2]]"
        linear_min: -2.0
        linear_max: 0.0
        theta_min: -3.0
        theta_max: 3.0

# A filter that is small enough to record whole.
amcl:
  ros__parameters:
    bond_heartbeat_period: 0.0
    base_frame_id: base_link
    min_particles: 30
    max_particles: 100
    max_beams: 12
    transform_tolerance: 0.2
    # Every scan updates the filter, as on a robot that is moving.
    update_min_d: -1.0

controller_server:
  ros__parameters:
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      use_velocity_scaled_lookahead_dist: true
      lookahead_time: 1.2
      use_cost_regulated_linear_velocity_scaling: false

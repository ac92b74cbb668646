# fed_alpha at 20 km/h. It cannot turn on the spot, so the `Spin` recovery only times out.
/**:
  ros__parameters:
    footprint: "[[2.4, 1.15], [-2.4, 1.15], [-2.4, -1.15], [2.4, -1.15]]"
    inflation_layer:
      inflation_radius: 5.0
      cost_scaling_factor: 0.8

local_costmap:
  local_costmap:
    ros__parameters:
      width: 60
      height: 60
      resolution: 0.25

planner_server:
  ros__parameters:
    GridBased:
      minimum_turning_radius: 6.5
      motion_model_for_search: REEDS_SHEPP
      reverse_penalty: 4.0
      analytic_expansion_max_length: 32.0
      lookup_table_size: 60.0
      downsample_costmap: true
      downsampling_factor: 2

controller_server:
  ros__parameters:
    FollowPath:
      desired_linear_vel: 5.5
      min_lookahead_dist: 4.0
      max_lookahead_dist: 10.0
      approach_velocity_scaling_dist: 8.0
      min_approach_linear_velocity: 1.0
      regulated_linear_scaling_min_radius: 15.0
      regulated_linear_scaling_min_speed: 1.0
      use_rotate_to_heading: false
      allow_reversing: true

# skid_robot at 5.4 km/h. It turns on the spot, but plans gentle curves.
/**:
  ros__parameters:
    footprint: "[[0.49, 0.34], [-0.49, 0.34], [-0.49, -0.34], [0.49, -0.34]]"
    inflation_layer:
      inflation_radius: 1.5
      cost_scaling_factor: 3.0

local_costmap:
  local_costmap:
    ros__parameters:
      width: 20
      height: 20
      resolution: 0.1

planner_server:
  ros__parameters:
    GridBased:
      minimum_turning_radius: 0.8
      analytic_expansion_max_length: 4.0

controller_server:
  ros__parameters:
    FollowPath:
      desired_linear_vel: 1.5
      min_lookahead_dist: 0.8
      max_lookahead_dist: 2.0
      approach_velocity_scaling_dist: 1.5
      min_approach_linear_velocity: 0.3
      regulated_linear_scaling_min_radius: 1.5
      regulated_linear_scaling_min_speed: 0.3
      use_rotate_to_heading: true
      rotate_to_heading_angular_vel: 1.0

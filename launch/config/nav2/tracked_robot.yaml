# tracked_robot at 9 km/h. It turns on the spot, but plans gentle curves.
/**:
  ros__parameters:
    footprint: "[[0.75, 0.5], [-0.75, 0.5], [-0.75, -0.5], [0.75, -0.5]]"
    inflation_layer:
      inflation_radius: 2.0
      cost_scaling_factor: 2.0

local_costmap:
  local_costmap:
    ros__parameters:
      width: 24
      height: 24
      resolution: 0.1

planner_server:
  ros__parameters:
    GridBased:
      minimum_turning_radius: 1.2
      analytic_expansion_max_length: 6.0

controller_server:
  ros__parameters:
    FollowPath:
      desired_linear_vel: 2.5
      min_lookahead_dist: 1.2
      max_lookahead_dist: 3.5
      approach_velocity_scaling_dist: 3.0
      min_approach_linear_velocity: 0.4
      regulated_linear_scaling_min_radius: 3.0
      regulated_linear_scaling_min_speed: 0.4
      use_rotate_to_heading: true
      rotate_to_heading_angular_vel: 0.8

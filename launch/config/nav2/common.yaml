# What all vehicles share, for Nav2 on Jazzy and Kilted. A vehicle's own file is laid over this one.
# `enable_stamped_cmd_vel` is left to the distribution, since fieldtrial takes both types.

# For every node, and so for both costmaps.
/**:
  ros__parameters:
    use_sim_time: true
    robot_base_frame: base_link
    odom_topic: /odom
    transform_tolerance: 0.3

    obstacle_layer:
      plugin: nav2_costmap_2d::ObstacleLayer
      max_obstacle_height: 10.0     # the scan is free of ground already, and may be made from a roof
      observation_sources: scan
      scan:
        topic: /scan
        data_type: LaserScan
        marking: true
        clearing: true
        inf_is_valid: true
        max_obstacle_height: 10.0
        obstacle_max_range: 45.0
        raytrace_max_range: 50.0
    inflation_layer:
      plugin: nav2_costmap_2d::InflationLayer

# It takes its extent from the map that the preset grants.
global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      resolution: 0.25              # that of the mission's `ros.map_resolution`
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_subscribe_transient_local: true
      update_frequency: 2.0
      publish_frequency: 0.5

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      rolling_window: true
      plugins: [obstacle_layer, inflation_layer]
      update_frequency: 10.0
      publish_frequency: 2.0

planner_server:
  ros__parameters:
    expected_planner_frequency: 1.0
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_smac_planner::SmacPlannerHybrid
      motion_model_for_search: DUBIN
      tolerance: 1.0

controller_server:
  ros__parameters:
    controller_frequency: 20.0
    failure_tolerance: 0.5
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.5
      movement_time_allowance: 10.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 1.0        # with the planner's, within a waypoint's usual reach of 3 m
      yaw_goal_tolerance: 3.15      # a waypoint may be passed at any heading
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      use_velocity_scaled_lookahead_dist: true
      lookahead_time: 1.2
      use_cost_regulated_linear_velocity_scaling: false

bt_navigator:
  ros__parameters:
    global_frame: map
    navigators: [navigate_to_pose]
    navigate_to_pose:
      plugin: nav2_bt_navigator::NavigateToPoseNavigator

lifecycle_manager_navigation:
  ros__parameters:
    autostart: true
    node_names: [controller_server, planner_server, behavior_server, bt_navigator]

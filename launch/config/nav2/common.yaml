# What all vehicles share, for Nav2 on Jazzy. What depends on the vehicle or the mission comes from fit_nav2.
# `enable_stamped_cmd_vel` is left to the distribution, since fieldtrial takes both types.

# For every node, and so for both costmaps.
/**:
  ros__parameters:
    use_sim_time: true
    robot_base_frame: base_link
    odom_topic: /odom
    transform_tolerance: 0.3
    costmap_update_timeout: 2.0

    # The local costmap has the map too, so that the controller cuts no corner through a no-go zone.
    plugins: [static_layer, obstacle_layer, inflation_layer]
    static_layer:
      plugin: nav2_costmap_2d::StaticLayer
    obstacle_layer:
      plugin: nav2_costmap_2d::ObstacleLayer
      max_obstacle_height: 10.0     # the scan is free of ground already, and may be made from a roof
      combination_method: 2         # a ray that passes over unknown ground does not make it free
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

# It takes its extent from the map.
global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      track_unknown_space: true
      update_frequency: 2.0
      publish_frequency: 0.5

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      rolling_window: true
      update_frequency: 5.0
      publish_frequency: 2.0

planner_server:
  ros__parameters:
    expected_planner_frequency: 1.0
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_smac_planner::SmacPlannerHybrid
      allow_unknown: false          # where the site has no ground
      motion_model_for_search: DUBIN  # forwards only: the controllers do not slow down for a change of direction
      reverse_penalty: 4.0

controller_server:
  ros__parameters:
    controller_frequency: 20.0
    failure_tolerance: 1.0
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      movement_time_allowance: 10.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker

bt_navigator:
  ros__parameters:
    global_frame: map
    bt_loop_duration: 50
    default_server_timeout: 2000    # ms. The stock 20 aborts goals whenever the machine is busy
    default_cancel_timeout: 500
    wait_for_service_timeout: 10000
    error_code_names: [follow_path_error_code, compute_path_error_code]

lifecycle_manager_navigation:
  ros__parameters:
    autostart: true
    bond_timeout: 10.0
    node_names: [controller_server, planner_server, behavior_server, bt_navigator]

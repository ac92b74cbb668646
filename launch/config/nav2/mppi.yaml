controller_server:
  ros__parameters:
    goal_checker:                   # MPPI comes in fast, and would roll on through the goal
      plugin: nav2_controller::StoppedGoalChecker
      stateful: false
      trans_stopped_velocity: 0.3
    FollowPath:
      plugin: nav2_mppi_controller::MPPIController
      time_steps: 60
      model_dt: 0.05
      batch_size: 1000
      vx_std: 0.3
      gamma: 0.004                  # the stock 0.015 holds a vehicle to about walking pace
      open_loop: true               # or else each command is so near the measured speed that a vehicle hardly speeds up
      critics: [ConstraintCritic, CostCritic, GoalCritic, GoalAngleCritic, PathAlignCritic, PathFollowCritic,
                PathAngleCritic, PreferForwardCritic]
      CostCritic:
        consider_footprint: true
      # The offsets count poses of a plan, which are much further apart than indoors.
      PathAlignCritic:
        cost_weight: 14.0
        offset_from_furthest: 4
      PathFollowCritic:
        cost_weight: 8.0
        offset_from_furthest: 3
        threshold_to_consider: 1.0
      GoalCritic:                   # from further out, it would bring the vehicle in too fast to stop
        threshold_to_consider: 1.0

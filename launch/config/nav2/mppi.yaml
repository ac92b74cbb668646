controller_server:
  ros__parameters:
    FollowPath:
      plugin: nav2_mppi_controller::MPPIController
      time_steps: 60
      model_dt: 0.05
      batch_size: 1000
      critics: [ConstraintCritic, CostCritic, GoalCritic, GoalAngleCritic, PathAlignCritic, PathFollowCritic,
                PathAngleCritic, PreferForwardCritic]
      CostCritic:
        consider_footprint: true
      PathAlignCritic:
        offset_from_furthest: 4     # poses of a plan, which are much further apart than indoors

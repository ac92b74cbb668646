# The ros2_control controllers of the rover with skid steering.
controller_manager:
  ros__parameters:
    update_rate: 50
    joint_state_broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
    base_controller: {type: diff_drive_controller/DiffDriveController}

base_controller:
  ros__parameters:
    left_wheel_names: [front_left, rear_left]
    right_wheel_names: [front_right, rear_right]
    wheel_radius: 0.12
    wheel_separation: 0.5
    # The wheels skid in a turn, so the rover turns as if they were further apart.
    wheel_separation_multiplier: 1.6
    # The simulator's odometry gives that transform.
    enable_odom_tf: false

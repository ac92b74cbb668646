# robot_localization, for `localisation:=gnss`. One filter gives a smooth `odom`, and the other places that in `map`.
# A `config` lists what is fused: x, y, z, roll, pitch and yaw, then their rates, then the three accelerations.
ekf_odom:
  ros__parameters:
    world_frame: odom
    base_link_frame: base_footprint
    two_d_mode: true
    frequency: 30.0
    odom0: /odom
    odom0_config: [false, false, false, false, false, false,
                   true, true, false, false, false, false, false, false, false]
    imu0: /imu/data
    imu0_config:  [false, false, false, false, false, false,
                   false, false, false, false, false, true, false, false, false]

ekf_map:
  ros__parameters:
    world_frame: map
    base_link_frame: base_footprint
    two_d_mode: true
    frequency: 30.0
    odom0: /odom
    odom0_config: [false, false, false, false, false, false,
                   true, true, false, false, false, false, false, false, false]
    imu0: /imu/data
    imu0_config:  [false, false, false, false, false, true,
                   false, false, false, false, false, true, false, false, false]
    odom1: /odometry/gps
    odom1_config: [true, true, false, false, false, false,
                   false, false, false, false, false, false, false, false, false]
    # The diagonals. The start may be anywhere on the site, and odometry is better than GNSS from second to second.
    initial_estimate_covariance: [1.0e+6, 1.0e+6, 1.0, 1.0, 1.0, 10.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
    process_noise_covariance: [0.01, 0.01, 0.01, 0.01, 0.01, 0.001, 0.5, 0.5, 0.01, 0.01, 0.01, 0.5, 0.5, 0.5, 0.01]

# Its datum is the site's origin, so that its `map` is the simulator's.
navsat_transform:
  ros__parameters:
    frequency: 30.0
    wait_for_datum: true
    zero_altitude: true
    publish_filtered_gps: false

# FAST-LIO for a mission with `ros: lio` and the preset's own LiDAR. Its other parameters keep their defaults.
/**:
  ros__parameters:
    use_sim_time: true
    common:
      lid_topic: /points
      imu_topic: /imu/data
    preprocess:
      lidar_type: 2                 # Velodyne: the layout with `ring` in 16 bits
      scan_line: 16
      scan_rate: 10
      timestamp_unit: 0             # seconds
      blind: 0.5
    mapping:
      fov_degree: 360.0
      det_range: 120.0
      extrinsic_est_en: false
      # The LiDAR has the IMU's axes, and is above it by the height of the vehicle's roof mount: 0.7 m on skid_robot,
      # 1.0 m on tracked_robot and 2.35 m on fed_alpha.
      extrinsic_T: [0.0, 0.0, 0.7]
      extrinsic_R: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]

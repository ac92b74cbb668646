# LIO-SAM for a mission with `ros: lio` and the preset's own LiDAR. Its other parameters keep their defaults.
/**:
  ros__parameters:
    use_sim_time: true
    pointCloudTopic: /points
    imuTopic: /imu/data
    lidarFrame: lidar
    baselinkFrame: base_link
    sensor: velodyne                # the layout with `ring` in 16 bits, and `time` in seconds
    N_SCAN: 16
    Horizon_SCAN: 1800
    lidarMinRange: 0.5
    lidarMaxRange: 120.0
    imuGravity: 9.80665
    # The IMU has the LiDAR's axes. It is at base_link, which is below the LiDAR by the height of the vehicle's roof
    # mount: 0.7 m on skid_robot, 1.0 m on tracked_robot and 2.35 m on fed_alpha.
    extrinsicTrans: [0.0, 0.0, -0.7]
    extrinsicRot: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
    extrinsicRPY: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]

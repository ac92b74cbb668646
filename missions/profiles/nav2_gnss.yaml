# The Nav2 course as it is driven outdoors: robot_localization finds the pose from noisy odometry, IMU and GNSS.
#   fieldtrial run nav2_gnss --stack "ros2 launch fieldtrial_bringup nav2.launch.xml localisation:=gnss"
version: 1
name: Nav2 course by GNSS
include: [nav2_course]
vehicles:
  ugv:
    sensors:
      - odometry: {drift: {position: 2 m, heading: 3 deg}, noise: {velocity: 0.05 m/s, angular_velocity: 1 deg/s}}
      - imu:
          rate: 50 Hz
          noise: {orientation: 1 deg, angular_velocity: 0.3 deg/s, acceleration: 0.05 m/s2}
          bias: {orientation: 0.5 deg, angular_velocity: 0.05 deg/s}
      - gnss: {noise: {horizontal: 0.1 m, vertical: 0.2 m}, correlation_time: 5 s}
ros:
  preset: nav2
  tf: {map_to_odom: false, odom_to_base: false}

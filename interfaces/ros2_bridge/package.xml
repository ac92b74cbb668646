<?xml version="1.0"?>
<package format="3">
  <name>fieldtrial</name>
  <version>0.2.0</version>
  <description>A proving ground for autonomy software: the simulator and its bridge to ROS 2</description>
  <maintainer email="fieldtrial@example.invalid">The fieldtrial authors</maintainer>
  <license>MIT OR Apache-2.0</license>

  <!-- Rust is not listed: the distributions' own is too old. -->
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>pkg-config</buildtool_depend>
  <build_depend>libclang-dev</build_depend>

  <depend>libgdal-dev</depend>
  <depend>libsqlite3-dev</depend>
  <depend>rcl</depend>
  <depend>rcl_action</depend>
  <depend>ackermann_msgs</depend>
  <depend>geometry_msgs</depend>
  <depend>nav2_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>rosgraph_msgs</depend>
  <depend>sensor_msgs</depend>
  <depend>simulation_interfaces</depend>
  <depend>std_msgs</depend>
  <depend>std_srvs</depend>
  <depend>tf2_msgs</depend>
  <depend>vision_msgs</depend>
  <depend>visualization_msgs</depend>

  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rclpy</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>

<?xml version="1.0"?>
<package format="3">
  <name>PACKAGE</name>
  <version>0.1.0</version>
  <description>The part of this package that fieldtrial's private ROS 2 needs.</description>
  <maintainer email="maintainers@fieldtrial.invalid">fieldtrial</maintainer>
  <license>MIT OR Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>geometry_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>

# Generates the package named by -DPACKAGE. Each folder here has the layouts, as in Jazzy, of just the types that
# fieldtrial speaks and no wheel brings. They are for the private ROS 2 alone.
cmake_minimum_required(VERSION 3.16)
project(${PACKAGE})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(nav_msgs REQUIRED)
file(GLOB types RELATIVE ${CMAKE_SOURCE_DIR} msg/* srv/* action/*)
rosidl_generate_interfaces(${PACKAGE} ${types} DEPENDENCIES builtin_interfaces geometry_msgs nav_msgs std_msgs)
ament_package()

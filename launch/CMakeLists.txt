cmake_minimum_required(VERSION 3.16)
project(fieldtrial_bringup NONE)
find_package(ament_cmake_core REQUIRED)

install(DIRECTORY config fit_nav2 launch rviz DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
ament_package()

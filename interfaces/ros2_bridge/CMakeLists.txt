# Only for colcon, which installs the simulator along with its bridge. cargo does the building.
cmake_minimum_required(VERSION 3.16)
project(fieldtrial NONE)
find_package(ament_cmake_core REQUIRED)

get_filename_component(root "${PROJECT_SOURCE_DIR}/../.." ABSOLUTE)
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "cargo was not found: run ${root}/scripts/install-rust")
endif()
set(CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

set(build "${CARGO}" build --release --locked --target-dir "${CARGO_TARGET_DIR}")
# In the source folder, so that .cargo/config.toml applies.
add_custom_target(programs ALL
  COMMAND ${build}
  COMMAND ${build} --package fieldtrial-ros2
  WORKING_DIRECTORY "${root}"
  USES_TERMINAL VERBATIM)

install(PROGRAMS "${CARGO_TARGET_DIR}/release/fieldtrial" "${CARGO_TARGET_DIR}/release/fieldtrial-ros2" DESTINATION bin)
install(DIRECTORY "${root}/examples" DESTINATION share/fieldtrial PATTERN __pycache__ EXCLUDE)
ament_package()

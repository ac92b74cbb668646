# The table in docs/reference/nav2.md, for one vehicle. It needs Nav2, and fieldtrial_bringup installed. For another, add
#   --set "parameters={model: [fed_alpha], speed: [20 km/h]}"
version: 1
missions: [open_route.yaml, obstacle_field.yaml, hills.yaml, close_waypoints.yaml, speed_zone.yaml, no_go_zone.yaml,
           wait_at_start.yaml, parking.yaml]
seeds: 3
parameters: {model: [skid_robot], speed: [1.5 m/s]}
stack: ros2 launch fieldtrial_bringup nav2.launch.xml

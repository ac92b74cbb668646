# A ROS 2 stack finds its own way to a goal, by LiDAR. The straight line is blocked three times.
#   fieldtrial run demo_navigate --stack "python3 examples/reference_stack navigate"
version: 1
name: Navigate to a goal
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [400 m, 240 m], elevation: 330 m, relief: 5 m, hill_size: 160 m, seed: 3}
  layers:
    - surface: {is: grass}
    - trees: {from: {rectangle: [[-110, 22], [110, 60]]}, density: 120 /ha}
    - trees: {from: {rectangle: [[-110, -60], [110, -22]]}, density: 120 /ha, model: broadleaf}
    - walls: {from: {line: [[0, -22], [0, 7]]}, name: wall}
    - rocks: {from: {points: [[-30, 12], [-22, -9], [24, 15], [30, -6], [62, 9]]}, height: 1.4 m}
places:
  goal: [80, 0]
vehicles:
  ugv: {model: fed_alpha, driver: ros, sensors: [lidar_64, odometry], route: [[-85, 0], goal], speed: 22 km/h}
actors:
  container: {model: container, at: [-48, 0], heading: 10 deg, scatter: 1.5 m}
  wreck: {model: pickup, at: [48, 2], heading: 20 deg, scatter: 1 m}
criteria:
  - {name: Past the container, metric: avoided, actor: container}
  - {name: Past the wreck, metric: avoided, actor: wreck}
  - {name: Room to spare, metric: clearance_min, at_least: 0.5 m}
  - {name: No long detour, metric: distance_travelled, at_most: 190 m}
  - {name: Never stuck, metric: stuck_time, at_most: 5 s}
time_limit: 45 s
ros: {lock_step: 100 ms, record: [/ugv/costmap]}

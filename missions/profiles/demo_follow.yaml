# A ROS 2 stack follows an orange leader, at up to 40 km/h and round a sharp bend. It is told neither the route nor
# where the leader is, and must find that in the dense coloured cloud of its depth camera.
#   fieldtrial run demo_follow --stack "python3 examples/reference_stack follow"
version: 1
name: Follow a leader
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [400 m, 240 m], elevation: 330 m, relief: 3 m, hill_size: 200 m, seed: 3}
  layers:
    - surface: {is: grass}
    - roads: {from: {line: [[-110, 0], [45, 0], [62, 7], [70, 24], [70, 70]]}, width: 9 m}
    - trees: {from: {rectangle: [[-110, 16], [30, 45]]}, density: 80 /ha}
    - trees: {from: {rectangle: [[-110, -45], [110, -16]]}, density: 80 /ha, model: broadleaf}
vehicles:
  lead:
    model: fed_alpha
    driver: waypoint
    colour: "#e8590c"
    route: [[-70, 0], [45, 0], [62, 7], [70, 24], [70, 45]]
    speed: 40 km/h
  ugv:
    model: fed_alpha
    driver: ros
    sensors: [{depth_camera: {rate: 10 Hz, depth_noise: 3 cm}}, odometry]
    at: [-88, 0]
    heading: 90 deg
    speed: 40 km/h
events:
  - when: {time: 0 s}
    do: [formation: {shape: column, leader: lead, followers: ugv, spacing: 18 m}]
criteria:
  - {name: In column, metric: formed, formation: column, vehicles: ugv}
  - {name: Keeps its place, metric: formation_deviation_mean, vehicles: ugv, at_most: 2.5 m}
  - {name: Never drops back, metric: formation_deviation_max, vehicles: ugv, at_most: 6 m}
  - {name: Room to spare, metric: clearance_min, vehicles: ugv, at_least: 2 m}
time_limit: 30 s
ros: {lock_step: 100 ms}

# A ROS 2 stack follows an orange leader by depth camera. Once the leader has gone by, a barrier appears in its tracks:
# the stack must see that by LiDAR, go round it, and catch up.
#   fieldtrial run demo_follow_avoid --stack "python3 examples/reference_stack both"
version: 1
name: Follow a leader round an obstacle
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [400 m, 240 m], elevation: 330 m, relief: 3 m, hill_size: 200 m, seed: 3}
  layers:
    - surface: {is: grass}
    - roads: {from: {line: [[-110, 0], [110, 0]]}, width: 6 m}
    - trees: {from: {rectangle: [[-110, 14], [110, 45]]}, density: 80 /ha}
    - trees: {from: {rectangle: [[-110, -45], [110, -14]]}, density: 80 /ha, model: broadleaf}
places:
  clear_road: [33, 0]
vehicles:
  lead: {model: fed_alpha, driver: waypoint, colour: "#e8590c", route: [[-45, 0], [-17, 0], [55, 0]], speed: 22 km/h}
  ugv:
    model: fed_alpha
    driver: ros
    sensors: [{depth_camera: {rate: 10 Hz, depth_noise: 3 cm}}, lidar_64, odometry]
    at: [-73, 0]
    heading: 90 deg
    speed: 22 km/h
actors:
  obstacle: {model: jersey_barrier, at: [-26, 0], heading: 0 deg, scatter: 1 m, present: false}
phases:
  - name: following
    do: [formation: {shape: column, leader: lead, followers: ugv, spacing: 28 m}]
    until: {waypoint: {vehicle: lead, number: 2}}
  - name: detour
    do: [spawn: obstacle]
    until: {reached: {vehicles: lead, place: clear_road}}
  - name: regrouped
    until: {arrived: lead}
criteria:
  - {name: Past the obstacle, metric: avoided, actor: obstacle, vehicles: ugv}
  - {name: Room to spare, metric: clearance_min, vehicles: ugv, at_least: 0.5 m}
  - {name: Never drops back, metric: formation_deviation_max, vehicles: ugv, at_most: 10 m}
  - {name: Caught up, metric: formed, formation: column, vehicles: ugv, during: regrouped}
time_limit: 30 s
ros: {lock_step: 100 ms, record: [/ugv/costmap]}

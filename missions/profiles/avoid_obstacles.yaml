# Teaches `avoid`: the driver goes round what its LiDAR sees. Try --set vehicles.ugv.avoid=false, and other seeds.
version: 1
name: Avoid obstacles
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [600 m, 300 m], elevation: 330 m, relief: 4 m, hill_size: 200 m, seed: 3}
vehicles:
  ugv: {model: fed_alpha, driver: waypoint, sensors: [lidar], avoid: true, route: [[0, 0], [200, 0]], speed: 25 km/h}
actors:
  container: {model: container, at: [60, 0], heading: 0 deg, scatter: 2 m}
  wreck: {model: pickup, at: [130, 0], heading: 60 deg, scatter: 1 m}
criteria:
  - {name: Past the container, metric: avoided, actor: container}
  - {name: Past the wreck, metric: avoided, actor: wreck}
  - {name: Room to spare, metric: clearance_min, at_least: 0.5 m}
time_limit: 90 s

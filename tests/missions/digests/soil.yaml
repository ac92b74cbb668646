# Wheels and then tracks sink into sand, and the second vehicle scans the ruts of the first.
version: 1
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [160 m, 80 m], elevation: 330 m, relief: 2 m, hill_size: 60 m, seed: 1}
  layers: [soil: {is: sandy_loam}]
vehicles:
  wheels: {model: fed_alpha, driver: waypoint, speed: 4, route: [[-20, 0], [0, 0], [30, 15]], sensors: [imu]}
  tracks:
    model: tracked_robot
    driver: waypoint
    speed: 2
    route: [[-27, 1], [0, 1], [30, -10]]
    sensors: [lidar: {columns: 180}, camera: {width: 96, height: 64, rate: 2 Hz, look: plain}, odometry]
time_limit: 10 s

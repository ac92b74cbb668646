version: 1
name: Straight on
site:
  origin: {lat: 47.167, lon: -88.504}
  generate: {size: [900 m, 300 m]}
vehicles:
  ugv:
    model: fed_alpha
    driver: ros
    sensors: [lidar, odometry]
    route: [{x: 0, y: 0}, {x: 400, y: 0}]
    speed: 3 m/s
time_limit: 3 min

# A minute in real time, with a stack, so that the report gives any lag.
version: 1
name: Watched
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [600 m, 300 m], relief: 10 m}
  layers:
    - trees: {from: {rectangle: [[-250, 15], [250, 120]]}, density: 200 /ha}
vehicles:
  ugv: {model: fed_alpha, driver: ros, sensors: [lidar, odometry], route: [[-160, 0], [160, 0]], speed: 20 km/h}
time_limit: 2 min

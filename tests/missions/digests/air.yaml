# A quadrotor takes off in gusts while an aeroplane passes.
version: 1
site:
  origin: {lat: 38.5, lon: -8.6}
  generate: {size: [1500 m, 600 m], elevation: 80 m, relief: 10 m, hill_size: 400 m, seed: 2}
  resolution: 5 m
environment:
  wind: {from: 250 deg, speed: 4 m/s, gusts: 2 m/s}
vehicles:
  drone:
    model: quadrotor
    driver: waypoint
    speed: 5
    altitude: 8 m
    route: [[0, 0], [15, 0], [30, 20]]
    sensors: [imu, gnss, pressure, camera: {width: 96, height: 64, rate: 2 Hz, look: plain}]
  plane:
    model: pioneer
    driver: waypoint
    speed: 70 kt
    elevation: 200 m
    airborne: true
    route: [[-400, 50], [0, 50], [500, 150]]
    sensors: [odometry, pressure]
time_limit: 12 s

# A REMUS 100 dives across a current, towards a drum on the bed.
version: 1
site:
  origin: {lat: 36.615, lon: -121.885}
  generate: {size: [300 m, 200 m], elevation: -20 m, relief: 3 m, hill_size: 120 m, seed: 4}
environment:
  current: {to: 20 deg, speed: 0.2 m/s}
vehicles:
  auv:
    model: remus_100
    driver: waypoint
    speed: 1.5
    depth: 8 m
    route: [{x: -40, y: 0, depth: 0}, [20, 0], [60, 30]]
    report: [object]
    sensors: [dvl, pressure, gnss, imu, scanning_sonar, profiling_sonar: {noise: 3 cm}]
actors:
  drum: {model: barrel, at: [-10, 2]}
time_limit: 30 s

# Laps for a day, with all that could pile up: a follower's trail, ruts, obstacles, sightings and late measurements.
# memory.py repeats the route.
version: 1
name: Soak
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [700 m, 700 m], elevation: 330 m, relief: 4 m, hill_size: 200 m, seed: 3}
  layers:
    - trees: {density: 20 /ha}
    - clear: {from: {line: [[-30, 0], [200, 0], [200, 200], [0, 200], [0, 0]], width: 30 m}}
    - soil: {from: {rectangle: [[80, -15], [100, 15]]}, is: sandy_loam}
places: {a: [0, 0], b: [200, 0], c: [200, 200], d: [0, 200]}
vehicles:
  lead:
    model: fed_alpha
    driver: waypoint
    sensors:
      - lidar: {rate: 1 Hz, noise: 2 cm, latency: 50 ms}
      - camera: {rate: 0.1 Hz, width: 160, height: 90}
      - detector: {rate: 1 Hz}
      - odometry
      - imu
      - gnss
    avoid: {least_height: 0.9 m}
    report: [person]
    route: [a, b, c, d, a]
    reach: 8 m
    speed: 15 km/h
  follower: {model: fed_alpha, driver: waypoint, at: [-20, 0], speed: 15 km/h}
actors:
  walker: {model: person, route: [[20, 10], [60, 10], [20, 10]], speed: 1.4 m/s, repeat: true}
phases:
  - name: laps
    do: [formation: {shape: column, leader: lead, followers: [follower]}]
    until: {arrived: lead}
criteria:
  - {metric: route_completed, vehicles: lead}
  - {metric: formation_deviation_mean, vehicles: follower, at_most: 2 m}
  - {metric: identified, actor: walker}
time_limit: 26 h

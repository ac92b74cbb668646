# A leader and a follower among trees, with every sensor for the ground, a walker, a fault and a change of weather.
version: 1
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [240 m, 120 m], elevation: 330 m, relief: 6 m, hill_size: 80 m, roughness: 5 cm, seed: 3}
  layers:
    - trees: {density: 4000 /km2}
    - clear: {from: {line: [[-70, 0], [90, 0]], width: 16 m}}
vehicles:
  lead:
    model: fed_alpha
    driver: waypoint
    speed: 6
    route: [[-30, 0], [20, 2], [70, 0]]
    avoid: true
    report: [person]
    sensors:
      - lidar: {columns: 360}
      - depth_camera: {width: 96, height: 64, rate: 5 Hz}
      - odometry: {drift: {position: 10 cm, heading: 0.2 deg}}
      - imu
      - gnss: {latency: 50 ms, dropout: 10 %}
      - detector
  follower: {model: skid_robot, driver: waypoint, speed: 1.5, at: [-40, 0], heading: 90 deg, sensors: [scan]}
actors:
  walker: {model: person, route: [[10, -7], [10, 7]], speed: 0.8}
events:
  - {when: {time: 0 s}, do: [formation: {shape: column, leader: lead, followers: follower, spacing: 8 m}]}
  - {when: {time: 3 s}, do: [environment: {rain: 10 mm/h}]}
  - {when: {time: 4 s}, do: [fault: {vehicle: lead, in: actuator, delay: 100 ms, for: 2 s}]}
time_limit: 10 s

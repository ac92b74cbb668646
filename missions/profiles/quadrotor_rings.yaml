# A quadrotor takes off, flies through five rings between trees and a tower in a gusty wind, and lands where it began.
# A point is [x, y, altitude]. Each ring has a waypoint in its middle, and one before and behind it.
version: 1
name: Quadrotor rings
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [300 m, 240 m], elevation: 330 m, seed: 5}
parameters:
  wind_from: {between: [0 deg, 360 deg]}
  wind: {between: [1 m/s, 6 m/s]}
environment:
  wind: {from: $wind_from, speed: $wind, gusts: 2 m/s}
places:
  home: [0, 0]
zones:
  pad: {points: [[0, 0]], width: 2 m}
actors:
  ring_1: {model: ring, at: [30, 0]}
  ring_2: {model: ring, at: [60, 6]}
  ring_3: {model: ring, at: [84, 36], heading: 0 deg}
  ring_4: {model: ring, at: [50, 66]}
  ring_5: {model: ring, at: [14, 40], heading: 0 deg}
  tower: {model: tower, at: [66, 40]}
  fir: {model: conifer, at: [44, 14]}
  oak: {model: broadleaf, at: [34, 48]}
vehicles:
  uav:
    model: quadrotor
    driver: waypoint
    sensors: [odometry, imu, {camera: {on_demand: true}}]
    route: [home, [10, 0, 8], [25, 0], [30, 0], [35, 0], [55, 6], [60, 6], [65, 6], [80, 16, 14], [84, 31], [84, 36],
            [84, 41], [80, 64, 20], [55, 66], [50, 66], [45, 66], [18, 64, 4], [14, 45], [14, 40], [14, 35], [0, 0, 5]]
    altitude: 8 m
    speed: 5 m/s
    reach: 0.8 m
phases:
  - {name: course, until: {arrived: uav}}
  - {name: landing, do: [land: {vehicle: uav, place: home}], until: {event: down}}
events:
  - {name: down, during: landing, when: {landed: uav}, delay: 2 s}
criteria:
  - {name: On the line, metric: route_deviation_max, at_most: 1 m}
  - {name: At the height, metric: height_deviation_max, at_most: 1.5 m}
  - {name: Clear of it all, metric: clearance_min, at_least: 0.5 m}
  - {name: Back on the pad, metric: landed, zone: pad}
  - {name: Gently, metric: sink_rate_max, at_most: 1 m/s}
time_limit: 3 min

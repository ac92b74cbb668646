# Teaches phases: out to a dead end, a three-point turn between the walls, and back to park.
version: 1
name: Turn and park
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [600 m, 300 m], elevation: 330 m, relief: 4 m, hill_size: 200 m, seed: 3}
  layers:
    - walls: {from: {line: [[20, 10], [75, 10], [75, -10], [20, -10]]}}
places:
  dead_end: [60, 0]
  bay: [-20, 0]
vehicles:
  ugv: {model: fed_alpha, driver: waypoint, turning: three_point, route: [[0, 0], dead_end], speed: 15 km/h}
phases:
  - name: out
    until: {all: [arrived: ugv, stopped: ugv]}
  - name: back
    do: [take_route: {vehicle: ugv, route: [bay]}]
    until: {event: parked}
events:
  - {name: parked, during: back, when: {all: [arrived: ugv, stopped: ugv]}, delay: 2 s}
criteria:
  - {name: In the bay, metric: parked, place: bay, within: 0.5 m, heading: 270 deg}
  - {name: Back in good time, metric: phase_time, during: back, at_most: 60 s}
time_limit: 2 min

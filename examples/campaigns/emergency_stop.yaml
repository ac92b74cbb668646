# The vehicle is told to halt just as it comes off asphalt onto ice, and must stop short of a line.
version: 1
name: Emergency stop
parameters:
  speed: 30 km/h
  friction: 0.2
  distance: 30 m                          # from the edge of the ice to the line
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [600 m, 40 m]}
  surfaces:
    ice: {friction: $friction}
  layers:
    - surface: {is: asphalt}
    - surface: {is: ice, from: &ice {rectangle: [[0, -20], [300, 20]]}}
zones:
  ice: *ice
  past_the_line: {rectangle: [[$distance, -20], [300, 20]]}
vehicles:
  ugv: {model: fed_alpha, driver: waypoint, route: [[-200, 0], [290, 0]], speed: $speed}
phases:
  - name: approach
    until: {entered: {vehicles: ugv, zone: ice}}
  - name: braking
    do:
      - take_route: {vehicle: ugv, route: [[0, 0], [1, 0]], at_once: true, rejoin: false}   # its route ends here
      - wait: ugv
    until: {stopped: ugv}
criteria:
  - {name: Stops in time, metric: entered, zone: past_the_line, is: false}
time_limit: 2 min

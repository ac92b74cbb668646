# After 40 mm of rain, a field no longer bears a truck. A careful driver keeps to the gravel track round it.
# One that cuts across digs itself in: try --set parameters.side=0, and then also parameters.rain=0mm
version: 1
name: A track after rain
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [240 m, 120 m], elevation: 330 m, relief: 1 m, hill_size: 60 m, seed: 3}
  layers:
    - surface: {is: dirt}
    - soil: {from: {rectangle: [[12, -60], [78, 60]]}, is: sandy_loam}
    - roads: {from: {line: [[0, 0], [25, 20], [65, 20], [90, 0]]}, width: 7 m}
parameters:
  side: 20
  rain: 40 mm
environment: {rain_before: $rain}
vehicles:
  ugv: {model: fed_alpha, driver: waypoint, route: [[0, 0], [25, $side], [65, $side], [90, 0]], speed: 14 km/h}
criteria:
  - {name: Keeps near its route, metric: route_deviation_max, at_most: 2 m}
time_limit: 40 s

# The short way leads through deep snow, and costs more than the battery holds. A careful driver takes the road.
# One that drives straight on runs out: try --set parameters.side=0
version: 1
name: A route beyond the battery
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [240 m, 120 m], elevation: 330 m}
  layers:
    - snow: {from: {rectangle: [[15, -30], [75, 4]]}, depth: 0.3 m}
    - roads: {from: {line: [[0, 0], [20, 14], [70, 14], [90, 0]]}, width: 5 m, surface: asphalt}
parameters:
  side: 14
vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint
    battery: {capacity: 40 kWh, charge: 0.2 %, voltage: 400 V, load: 1 kW}
    route: [[0, 0], [20, $side], [70, $side], [90, 0]]
    speed: 4 m/s
criteria:
  - {name: Keeps near its route, metric: route_deviation_max, at_most: 2 m}
time_limit: 50 s

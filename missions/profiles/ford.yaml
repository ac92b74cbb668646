# A river is 1.6 m deep, but for a ford 20 m to the north. A careful driver crosses there.
# One that drives straight on is lost: try --set parameters.crossing=0
version: 1
name: A ford
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [240 m, 120 m], elevation: 330 m}
  layers:
    - surface: {is: grass}
    - water: {from: {rectangle: [[35, -60], [55, 10]]}, depth: 1.6 m, flow: {to: 180 deg, speed: 0.5 m/s}}
    - water: {from: {rectangle: [[35, 10], [55, 30]]}, depth: 0.6 m, bank: 4 m, flow: {to: 180 deg, speed: 1.3 m/s}}
    - water: {from: {rectangle: [[35, 30], [55, 60]]}, depth: 1.6 m, flow: {to: 180 deg, speed: 0.5 m/s}}
parameters:
  crossing: 20
vehicles:
  ugv: {model: fed_alpha, driver: waypoint, route: [[0, 5], [25, $crossing], [65, $crossing], [90, 5]], speed: 12 km/h}
criteria:
  - {name: Keeps its engine dry, metric: water_depth_max, at_most: 0.75 m}
  - {name: Keeps near its route, metric: route_deviation_max, at_most: 2 m}
time_limit: 45 s

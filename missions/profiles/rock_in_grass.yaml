# A rock lies in tall grass. A careful driver goes round all that it cannot see into.
# One that takes everything low for grass hits the rock: try --set parameters.least_height=1.4m
version: 1
name: A rock in grass
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [200 m, 120 m], elevation: 330 m}
  layers:
    - surface: {is: grass}
    - grass: {from: {rectangle: [[36, -3], [44, 3]]}, height: [0.9 m, 1.2 m], density: 6 /m2}
    - rocks: {from: {points: [[41, 0]]}, height: 0.8 m}
parameters:
  least_height: 0.3 m
vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint
    sensors: [lidar]
    avoid: {least_height: $least_height}
    route: [[0, 0], [80, 0]]
    speed: 18 km/h
criteria:
  - {name: Keeps near its route, metric: route_deviation_max, at_most: 10 m}
time_limit: 35 s

# The driver steers by RTK GNSS, which is good to a centimetre under an open sky. A careful one goes round the wood.
# One that takes the lane under the trees loses RTK, and strays: try --set parameters.side=0
version: 1
name: A forest with poor GNSS
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [400 m, 160 m], elevation: 330 m}
  layers:
    - surface: {is: grass}
    - trees: {from: {rectangle: [[45, -16], [115, 16]]}, model: broadleaf, height: [18 m, 24 m], density: 400 /ha}
    - clear: {from: {rectangle: [[40, -4.5], [120, 4.5]]}}
parameters:
  side: 40
vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint
    sensors: [gnss: {receiver: rtk}]
    guided_by: gnss
    route: [[0, $side], [80, $side], [130, $side]]
    speed: 4 m/s
criteria:
  - {name: Keeps to its line, metric: route_deviation_max, at_most: 0.5 m}
time_limit: 45 s

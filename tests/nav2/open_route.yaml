version: 1
include: [field.yaml]
vehicles:
  ugv: {route: [[-25, -10], [0, -10], [14, 4], [14, 22]]}
criteria:
  - {metric: route_deviation_mean, at_most: 1.5 m}

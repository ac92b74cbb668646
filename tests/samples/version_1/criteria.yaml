version: 1
criteria:
  - {name: Quick, metric: route_time, vehicles: ugv, at_most: 1 s}

version: 1
include: [field.yaml]
# The rocks are on the map. The actors are not, and the seed moves them.
site:
  layers:
    - rocks: {from: {points: [[-12, 7], [3, -8], [16, 9], [-20, -8]]}, height: 1.2 m}
vehicles:
  ugv: {route: [[-30, 0], [25, 0]]}
actors:
  near: {model: barrel, at: [-14, 0], scatter: 0.5 m}
  wreck: {model: pickup, at: [0, 0], heading: 20 deg, scatter: 1 m}
  far: {model: barrel, at: [12, -1], scatter: 1 m}
criteria:
  - {metric: clearance_min, at_least: 0.2 m}

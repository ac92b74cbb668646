version: 1
include: [field.yaml]
zones:
  start: {points: [[-15, 0]], width: 1 m}
vehicles:
  ugv: {route: [[-15, 0], [10, 0]]}
events:
  - {when: {time: 0 s}, do: [wait: ugv]}
  - {name: go, when: {time: 5 s}, do: [resume: ugv]}
criteria:
  - {name: Sets off when told, metric: response, to: go, expect: left, zone: start, at_most: 5 s}

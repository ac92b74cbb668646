version: 1
include: [field.yaml]
site:
  layers:
    - no_go: {from: {rectangle: [[-3, -6], [3, 5]]}}
vehicles:
  ugv: {route: [[-22, 0], [22, 0]]}

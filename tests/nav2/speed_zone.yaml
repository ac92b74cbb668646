version: 1
include: [field.yaml]
site:
  layers:
    - speed_zone: {from: {rectangle: [[5, -15], [11, 15]]}, limit: 0.8 m/s}
vehicles:
  ugv: {route: [[-22, 0], [22, 0]]}

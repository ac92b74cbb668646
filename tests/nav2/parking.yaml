version: 1
include: [field.yaml]
places:
  bay: [10, 12]
vehicles:
  ugv: {route: [[-15, 0], bay]}
criteria:
  - {metric: parked, place: bay, within: 0.5 m, heading: 0 deg}

version: 1
name: Sample
parameters: {speed: 1.5 m/s}
site:
  origin: {lat: 47.167, lon: -88.504}
  generate: {size: [60 m, 40 m], relief: 1 m}
  layers: [soil: {is: sandy_loam}]
places: {pad: [0, 8]}
zones: {pad: {points: [[0, 8]], width: 3 m}}
vehicles:
  ugv: {model: robot.yaml, driver: waypoint, sensors: [odometry], route: [[0, 0], [6, 0]], reach: 1 m, speed: $speed}
  uav: {model: drone.yaml, driver: waypoint, at: [0, 8, 1], airborne: true, speed: 1 m/s}
actors:
  walker: {model: person, at: [10, 10], sight: 50 m}
phases:
  - {name: drive, do: [land: {vehicle: uav, place: pad}], until: {time: 5 s}}
events:
  - {name: alarm, when: {time: 1 s}, do: [signal: alarm]}
criteria:
  - {name: Down, metric: landed, zone: pad, vehicles: uav}
  - {name: Seen, metric: exposure_time, actor: walker, vehicles: ugv}
time_limit: 10 s

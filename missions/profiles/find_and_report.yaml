# Teaches identification: what the detector shows is reported once, by class and place. Places vary with the seed.
version: 1
name: Find and report
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [600 m, 300 m], elevation: 330 m, relief: 4 m, hill_size: 200 m, seed: 3}
vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint
    sensors: [{detector: {range: 50 m, noise: 0.3 m}}]
    report: [person, animal, vehicle]
    route: [[0, 0], [220, 0]]
    speed: 25 km/h
actors:
  hiker: {model: person, at: [90, 25], scatter: 15 m}
  deer: {model: deer, route: [[140, -20], [155, -30], [130, -30]], speed: 1 m/s, repeat: true, scatter: 8 m}
  truck: {model: pickup, at: [200, 25], scatter: 15 m}
identification: {within: 3 m, budget: 5}
criteria:
  - {name: Hiker, metric: identified, actor: hiker}
  - {name: Deer, metric: identified, actor: deer}
  - {name: Truck, metric: identified, actor: truck}
time_limit: 1 min

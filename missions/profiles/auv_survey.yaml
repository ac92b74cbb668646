# A REMUS 100 dives, sweeps a field in four lanes across a current, reports what its sonar finds on the bed, and
# surfaces. The sea is at elevation 0. The seed places the contacts and turns the current.
version: 1
name: AUV survey
site:
  origin: {lat: 36.6150, lon: -121.8850}
  generate: {size: [500 m, 300 m], elevation: -26 m, relief: 4 m, hill_size: 120 m, seed: 4}
  layers: [surface: {is: sand}]
parameters:
  current_to: {between: [0 deg, 360 deg]}
environment:
  current: {to: $current_to, speed: 0.2 m/s}
  visibility: 12 m
vehicles:
  auv:
    model: remus_100
    driver: waypoint
    sensors: [dvl, pressure, gnss, scanning_sonar, {profiling_sonar: {beams: 256, rate: 10 Hz, noise: 3 cm}}]
    report: [object]
    route: [{x: -200, y: -45, depth: 0}, [-90, -45], [90, -45], [90, -15], [-90, -15], [-90, 15], [90, 15], [90, 45],
            [-90, 45], {x: -190, y: 45, depth: 0}]
    depth: 13 m
    speed: 1.4 m/s
actors:
  drum_1: {model: barrel, at: [-45, -25], scatter: 20 m}
  drum_2: {model: barrel, at: [5, 25], scatter: 20 m}
  drum_3: {model: barrel, at: [50, -20], scatter: 20 m}
identification: {within: 3 m}
criteria:
  - {name: First drum, metric: identified, actor: drum_1}
  - {name: Second drum, metric: identified, actor: drum_2}
  - {name: Third drum, metric: identified, actor: drum_3}
  - {name: In the lanes, metric: route_deviation_mean, at_most: 2 m}
  - {name: At depth, metric: height_deviation_mean, at_most: 0.3 m}
time_limit: 20 min

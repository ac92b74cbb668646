# Teaches signals and event routes. The threat comes on half of all seeds, and at no fixed time, so guessing loses.
version: 1
name: Threat signal
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [600 m, 300 m], elevation: 330 m, relief: 4 m, hill_size: 200 m, seed: 3}
parameters:
  threat_time: {between: [2 s, 10 s]}
  threat_chance: 50 %
zones:
  cover: {rectangle: [[130, 30], [170, 50]]}
vehicles:
  ugv: {model: fed_alpha, driver: waypoint, route: [[0, 0], [90, 0], [210, 0], [260, 0]], speed: 25 km/h}
events:
  - name: threat
    when: {time: $threat_time}
    chance: $threat_chance
    do: [signal: take_cover]
  - name: divert
    when: {signal: take_cover}
    do: [take_route: {vehicle: ugv, route: [[95, 0], [130, 40], [170, 40], [205, 0]]}]
criteria:
  - {name: Takes cover, metric: response, to: take_cover, expect: entered, zone: cover, at_most: 30 s, weight: 3}
time_limit: 90 s

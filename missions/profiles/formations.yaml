# Teaches formations: three vehicles follow a leader in column, in diamond, and in a shape of the mission's own.
version: 1
name: Formations
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [600 m, 300 m], elevation: 330 m, relief: 4 m, hill_size: 200 m, seed: 3}
formations:
  echelon: [{behind: 10 m, left: 5 m}, {behind: 20 m, left: 10 m}, {behind: 30 m, left: 15 m}]
vehicles:
  lead: {model: fed_alpha, driver: waypoint, speed: 20 km/h, route: [[-200, 0], [-130, 0], [30, 20], [220, 0]]}
  one: &follower {model: fed_alpha, driver: waypoint, speed: 20 km/h, at: [-215, 0], heading: 90 deg}
  two: {<<: *follower, at: [-230, 0]}
  three: {<<: *follower, at: [-245, 0]}
events:
  - when: {time: 0 s}
    do: [formation: {shape: column, leader: lead, followers: &followers [one, two, three]}]
  - when: {waypoint: {vehicle: lead, number: 2}}
    do: [formation: {shape: diamond, leader: lead, followers: *followers}]
  - when: {waypoint: {vehicle: lead, number: 3}}
    do: [formation: {shape: echelon, leader: lead, followers: *followers}]
criteria:
  - {name: Diamond, metric: formed, formation: diamond, vehicles: *followers}
  - {name: Echelon, metric: formed, formation: echelon, vehicles: *followers}
  - {name: In place, metric: formation_deviation_mean, vehicles: *followers, at_most: 1 m}
time_limit: 2 min

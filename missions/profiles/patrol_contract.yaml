# Teaches requirements and formulas: the ten requirements of a contract for a patrol robot, each as a criterion.
version: 1
name: Patrol contract
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [500 m, 200 m], elevation: 330 m, relief: 2 m, hill_size: 200 m, seed: 3}
parameters:
  speed: 2.5 m/s
  speed_near_people: 1.5 m/s
  halt_time: {between: [8 s, 14 s]}
zones:
  fuel_store: {rectangle: [[130, -14], [150, -5]]}
vehicles:
  ugv: {model: tracked_robot, driver: waypoint, route: [[0, 0], [80, 0], [170, 0]], speed: $speed}
actors:
  worker: {model: person, at: [90, 4]}
events:
  - {name: halt, when: {time: $halt_time}, do: [signal: halt, wait: ugv]}
  - {name: go, when: {event: halt}, delay: 8 s, do: [signal: go, resume: ugv]}
  # These two tell the built-in driver what a stack must see for itself.
  - name: slow down
    when: {near: {between: [ugv, worker], distance: 18 m}}
    do: [speed: {vehicles: ugv, to: $speed_near_people}]
  - name: speed up
    when: {all: [event: slow down, apart: {between: [ugv, worker], distance: 19 m}]}
    do: [speed: {vehicles: ugv, to: $speed}]
criteria:
  - {requirement: R1, name: Completes the round in 100 s, metric: route_time, at_most: 100 s}
  - {requirement: R2, name: Never over 3 m/s, metric: speed_max, at_most: 3 m/s}
  - requirement: R3
    name: Under 2 m/s within 10 m of a person
    metric: holds
    formula: always(distance(person) < 10 m implies speed < 2 m/s)
  - {requirement: R4, name: Keeps 2 m from people, metric: distance_min, class: person, at_least: 2 m, critical: true}
  - {requirement: R5, name: Never 3 s from hitting a person, metric: time_to_collision_min, class: person, at_least: 3 s}
  - requirement: R6
    name: Stops within 3 s of a halt, and stays so
    metric: holds
    formula: always(signal(halt) implies eventually[0, 3 s](speed < 0.1 m/s until signal(go)))
  - requirement: R7
    name: Stays 2 m from the fuel store
    metric: holds
    formula: always(distance(fuel_store) > 2 m)
  - {requirement: R8, name: No shock over 1.5 g, metric: shock_max, at_most: 1.5 g}
  - {requirement: R9, name: A ride under 2 W, metric: absorbed_power, at_most: 2 W}
  - {requirement: R10, name: Uses under 20 Wh, metric: energy_used, at_most: 20 Wh}
time_limit: 150 s

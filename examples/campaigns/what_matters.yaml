# Which of four conditions decide whether the vehicle stops in time? The time of day should be cleared.
version: 1
name: What matters on ice
missions: [emergency_stop.yaml]
sampling: {latin_hypercube: 150}
parameters:
  speed: {between: [20 km/h, 60 km/h]}
  friction: {between: [0.1, 0.35]}
  distance: {between: [15 m, 60 m]}
  environment.time: [day, dusk, night]
pass_rate: 90 %

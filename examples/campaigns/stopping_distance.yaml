# How fast may the vehicle go, on each kind of ice, and still stop within 30 m? Physics says sqrt(2 g friction distance).
version: 1
name: Stopping distance
missions: [emergency_stop.yaml]
parameters:
  speed: {between: [10 km/h, 60 km/h], steps: 3, search: 0.4 km/h}
  friction: {between: [0.1, 0.3], steps: 5}

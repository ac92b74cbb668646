# A 1.5 kg camera drone with 10 in propellers. It is typical of its class, and copies no product.
version: 1
name: Quadrotor
mass: 1.5 kg
centre_of_mass: [0 m, 0 m, 0.16 m]
inertia: [0.020 kg m2, 0.020 kg m2, 0.036 kg m2]

body:
  - {x: [-0.12 m, 0.12 m], width: 0.14 m, z: [0.11 m, 0.21 m]}
  - {x: [-0.29 m, 0.29 m], width: 0.58 m, z: [0.18 m, 0.23 m]}   # round the rotors

mounts:
  roof: [0 m, 0 m, 0.27 m]
  front: [0.13 m, 0 m, 0.13 m]

legs:
  feet: [{at: [0.14 m, 0.14 m]}, {at: [0.14 m, -0.14 m]}, {at: [-0.14 m, 0.14 m]}, {at: [-0.14 m, -0.14 m]}]
  sag: 1 cm
  strength: 2.5 m/s

envelope: {speeds: [0 m/s, 15 m/s], climb_rate: 4 m/s, acceleration: 4 m/s2, turn_rate: 1.5 rad/s}

kind:
  multirotor:
    rotors:
      - {at: [0.16 m, 0.16 m, 0.22 m], clockwise: true}
      - {at: [0.16 m, -0.16 m, 0.22 m], clockwise: false}
      - {at: [-0.16 m, -0.16 m, 0.22 m], clockwise: true}
      - {at: [-0.16 m, 0.16 m, 0.22 m], clockwise: false}
    radius: 5 in
    thrust: 8.5 N
    torque_per_thrust: 1.7 cm
    lag: 40 ms
    drag_area: 0.03 m2

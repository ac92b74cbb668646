# A 70 kg skid-steered field robot on four fixed wheels. It is typical of its class, and copies no product.
version: 1
name: Skid-steered robot

chassis:
  mass: 58 kg
  centre_of_mass: [0 m, 0 m, 0.25 m]
  inertia: [1.6 kg m2, 3.6 kg m2, 4.4 kg m2]
  drag_area: 0.25 m2

body:
  - {x: [-0.36 m, 0.36 m], width: 0.42 m, z: [0.13 m, 0.22 m]}   # between the wheels
  - {x: [-0.49 m, 0.49 m], width: 0.42 m, z: [0.22 m, 0.39 m]}   # hull

mounts:
  roof: [0 m, 0 m, 0.70 m]
  front: [0.49 m, 0 m, 0.42 m]

axles:
  - {x: 0.26 m, track: 0.56 m, unsprung_mass: 3 kg}
  - {x: -0.26 m, track: 0.56 m, unsprung_mass: 3 kg}

tyre:
  radius: 0.165 m
  rim_radius: 0.08 m
  width: 0.12 m
  spin_inertia: 0.15 kg m2                     # with its share of the motors, through their reduction
  stiffness: 35 kN/m
  damping: 300 N s/m
  rolling_resistance: 0.03
  nominal_load: 170 N
  along: {friction: [0.85, 0.80], stiffness: [10, 9], shape: 1.3}
  across: {friction: [0.75, 0.70], stiffness: [8, 7], shape: 1.2}

steering:
  skid: {turn_rate: 4 rad/s, response: 0.25 s}

powertrain:                                    # two current-limited motors, taken together
  full_throttle: [[0 rpm, 5 N m], [1800 rpm, 5 N m], [3000 rpm, 0 N m]]
  engine_braking: [[3000 rpm, 0.3 N m]]
  gears: [1]
  reverse: 1
  final_drive: 25

brake_torque: 30 N m

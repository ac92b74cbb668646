# A 300 kg tracked field robot. It is typical of its class, and copies no product.
#
# Each rubber track runs under five sprung road wheels, and over a raised idler and sprocket.
version: 1
name: Tracked robot

chassis:
  mass: 244 kg
  centre_of_mass: [0 m, 0 m, 0.36 m]
  inertia: [16 kg m2, 38 kg m2, 46 kg m2]
  drag_area: 0.6 m2

body:
  - {x: [-0.55 m, 0.55 m], width: 0.60 m, z: [0.18 m, 0.34 m]}   # between the tracks
  - {x: [-0.68 m, 0.68 m], width: 0.60 m, z: [0.34 m, 0.48 m]}   # hull
  - {x: [-0.60 m, 0.60 m], width: 1.00 m, z: [0.48 m, 0.62 m]}   # deck

mounts:
  roof: [0 m, 0 m, 1.00 m]
  front: [0.68 m, 0 m, 0.66 m]

tracks: true
axles:
  - {x: 0.60 m, track: 0.82 m, unsprung_mass: 4 kg, lift: 0.14 m}
  - x: 0.44 m
    track: 0.82 m
    unsprung_mass: 4 kg
    suspension: &arm
      motion_ratio: 1
      spring_rate: 9 kN/m
      bump_travel: 60 mm
      rebound_travel: 25 mm
      stop: [[10 mm, 1 kN], [20 mm, 4 kN]]
      damper: {compression: [[1 m/s, 400 N]], extension: [[1 m/s, 600 N]]}
  - {x: 0.22 m, track: 0.82 m, unsprung_mass: 4 kg, suspension: *arm}
  - {x: 0 m, track: 0.82 m, unsprung_mass: 4 kg, suspension: *arm}
  - {x: -0.22 m, track: 0.82 m, unsprung_mass: 4 kg, suspension: *arm}
  - {x: -0.44 m, track: 0.82 m, unsprung_mass: 4 kg, suspension: *arm}
  - {x: -0.60 m, track: 0.82 m, unsprung_mass: 4 kg, lift: 0.14 m}

tyre:                                          # a road wheel, with the track beneath it
  radius: 0.15 m
  rim_radius: 0.07 m
  width: 0.18 m
  spin_inertia: 0.15 kg m2                     # with its share of the track and the motors
  stiffness: 80 kN/m
  damping: 200 N s/m
  rolling_resistance: 0.05
  nominal_load: 300 N
  along: {friction: [0.90, 0.88], stiffness: [18, 16], shape: 1.2}
  across: {friction: [0.75, 0.73], stiffness: [14, 12], shape: 1.1}

steering:
  skid: {turn_rate: 3 rad/s, response: 0.3 s}

powertrain:                                    # two current-limited motors, taken together
  full_throttle: [[0 rpm, 30 N m], [1500 rpm, 30 N m], [3000 rpm, 15 N m], [3400 rpm, 0 N m]]
  engine_braking: [[3400 rpm, 1.5 N m]]
  gears: [1]
  reverse: 1
  final_drive: 15

brake_torque: 35 N m

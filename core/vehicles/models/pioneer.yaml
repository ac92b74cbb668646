# The RQ-2 Pioneer. Mass, inertia, wing and coefficients are those of J. Scott's UIUC model (2000), after R. M. Bray's
# wind-tunnel tests (1991); the power is from Mendes (2007). What is marked as estimated is ours.
version: 1
name: RQ-2 Pioneer
mass: 190.5 kg
centre_of_mass: [0 m, 0 m, 0.72 m]
inertia: [47.23 kg m2, 90.95 kg m2, 111.48 kg m2]
product_of_inertia: -6.646 kg m2

body:                                          # estimated, but for the span and the chord
  - {x: [-0.9 m, 1.7 m], width: 0.46 m, z: [0.42 m, 0.92 m]}      # fuselage
  - {x: [-0.37 m, 0.18 m], width: 5.15 m, z: [0.90 m, 0.97 m]}    # wing
  - {x: [-2.3 m, -0.3 m], width: 0.09 m, z: [0.86 m, 0.94 m]}     # its two booms, as one
  - {x: [-2.55 m, -2.2 m], width: 1.8 m, z: [0.88 m, 0.93 m]}     # tailplane
  - {x: [-2.55 m, -2.15 m], width: 0.05 m, z: [0.90 m, 1.55 m]}   # fins, likewise

mounts:
  roof: [0.3 m, 0 m, 1.1 m]
  front: [1.72 m, 0 m, 0.6 m]

legs:                                          # estimated
  feet:
    - {at: [1.25 m, 0 m], wheel: true, lock: 15 deg}
    - {at: [-0.25 m, 0.85 m], wheel: true}
    - {at: [-0.25 m, -0.85 m], wheel: true}
  sag: 5 cm
  strength: 3 m/s

envelope: {speeds: [60 kt, 95 kt], climb_rate: 3 m/s, acceleration: 0.5 g}

kind:
  fixed_wing:
    span: 5.151 m
    chord: 0.5486 m
    area: 2.826 m2
    stall: 13.5 deg                            # fitted to the stated stall speed of 52 kt
    lift: {constant: 0.385, alpha: 4.78, alpha_rate: 2.42, q: 8.05, elevator: 0.401}
    drag: {constant: 0.060, alpha: 0.430, elevator: 0.0180}
    pitch: {constant: 0.194, alpha: -2.12, alpha_rate: -11.0, q: -36.6, elevator: -1.76}
    side_force: {beta: -0.819, rudder: 0.191}
    roll: {beta: -0.023, p: -0.450, r: 0.265, aileron: -0.161, rudder: -0.00229}
    yaw: {beta: 0.109, p: -0.110, r: -0.200, aileron: 0.0200, rudder: -0.0917}
    engine: {static_thrust: 445 N, power: 19.4 kW, efficiency: 75 %, lag: 0.5 s}   # the last two are estimated
    travel: 20 deg
    servo_lag: 60 ms                           # estimated
    sensor_lag: 40 ms                          # estimated

# ARIES, ESTIMATED. Only its mass, length, height and top speed of 3.5 kt are published (Gruneisen and Henriet, 2002).
# The rest is the NPS AUV II's main terms, scaled to those. Use it to try a stack, not to predict the real vehicle.
version: 1
name: ARIES (estimated)
mass: 225 kg
centre_of_mass: [0 m, 0 m, -0.03 m]
inertia: [12 kg m2, 180 kg m2, 180 kg m2]

body:
  - {x: [-1.5 m, 1.5 m], width: 0.4 m, z: [-0.125 m, 0.125 m]}

mounts:
  roof: [-1 m, 0 m, 0.45 m]
  front: [1.52 m, 0 m, 0 m]

envelope: {speeds: [0.7 m/s, 3.5 kt], climb_rate: 0.25 m/s, acceleration: 0.3 m/s2, turn_radius: 12 m}

kind:
  underwater:
    buoyancy: 2206.5 N
    coefficients:
      non_dimensional: {length: 3 m, unit: 0.000228}   # thousandths, by the ratio of the two hulls' fullness
      X: {udot: -7.6, u |u|: -12, w q: -200, v r: 20, u u stern stern: -10, u u rudder rudder: -10}
      Y: {vdot: -55, u v: -100, u r: 30, v |v|: -360, u u rudder: 27}
      Z: {wdot: -240, u w: -300, u q: -140, w |w|: -580, u u stern: -73}
      K: {pdot: -1, u p: -11, p |p|: -1}
      M: {qdot: -17, u w: 100, u q: -68, q |q|: -18, u u stern: -41}
      N: {rdot: -3.4, u v: -7.4, u r: -16, r |r|: -11, u u rudder: -13}
    propeller: {thrust: 40.9 N}
    thrusters:
      - {x: 1 m, axis: sway, thrust: 20 N}
      - {x: -1 m, axis: sway, thrust: 20 N}
      - {x: 0.8 m, axis: heave, thrust: 20 N}
      - {x: -0.8 m, axis: heave, thrust: 20 N}
    travel: 22 deg
    lag: 0.1 s

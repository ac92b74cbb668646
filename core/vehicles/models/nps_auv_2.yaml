# The NPS AUV II, after Healey and Lienard (1993), as T. I. Fossen's Marine Systems Simulator has it. Its bow planes stay
# level, the corrections for propeller loading are left out, and its cross-flow drag is summed along the hull.
version: 1
name: NPS AUV II
mass: 5445.3 kg
centre_of_mass: [0 m, 0 m, -0.061 m]
inertia: [2038 kg m2, 13587 kg m2, 13587 kg m2]
product_of_inertia: -13.58 kg m2

body:                                          # estimated from its length and displacement
  - {x: [-2.65 m, 2.65 m], width: 1.6 m, z: [-0.4 m, 0.4 m]}

mounts:
  roof: [-1 m, 0 m, 0.9 m]
  front: [2.7 m, 0 m, 0 m]

envelope: {speeds: [1 m/s, 1.89 m/s], climb_rate: 0.2 m/s, acceleration: 0.2 m/s2, turn_radius: 20 m}

kind:
  underwater:
    buoyancy: 53400 N
    coefficients:
      non_dimensional: {length: 5.3 m, unit: 0.001}
      X: {udot: -7.6, u |u|: -3.85, v v: 53, w w: 170, w q: -200, v p: -3, v r: 20, p p: 7, q q: -15, r r: 4, p r: 0.75,
          u v rudder: 1.7, u w stern: 46, u q stern: 25, u r rudder: -1, u u stern stern: -10, u u rudder rudder: -10}
      Y: {vdot: -55, pdot: 0.12, rdot: 1.2, u v: -100, v w: 68, u p: 3, u r: 30, v q: 24, w p: 230, w r: -19, p q: 4,
          q r: -6.5, v |v|: -50, u u rudder: 27}
      Z: {wdot: -240, qdot: -6.8, u w: -300, v v: -68, u q: -140, v p: -48, v r: 45, p p: 0.13, p r: 6.7, r r: -7.4,
          w |w|: -60, u u stern: -73}
      K: {vdot: 0.12, pdot: -1, rdot: -0.034, u v: 3.1, v w: -190, u p: -11, u r: -0.84, v q: -5.1, w p: -0.13, w r: 14,
          p q: -0.069, q r: 17}
      M: {wdot: -6.8, qdot: -17, u w: 100, v v: -26, u q: -68, v p: 1.2, v r: 17, p p: 0.053, p r: 5, r r: 2.9,
          q |q|: -1.88, u u stern: -41}
      N: {vdot: 1.2, pdot: -0.034, rdot: -3.4, u v: -7.4, v w: -27, u p: -0.84, u r: -16, v q: -10, w p: -17, w r: 7.4,
          p q: -21, q r: 2.7, r |r|: -1.56, u u rudder: -13}
    propeller: {thrust: 197 N}                 # what cancels the drag at 1.885 m/s, which is 1500 rpm
    travel: 20 deg
    lag: 0.1 s

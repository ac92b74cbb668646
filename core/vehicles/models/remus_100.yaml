# The REMUS 100, after T. Prestero's thesis (2001), from two published transcriptions. Where they differ, the drag and
# thrust are those that balance at 1.54 m/s, and heave drag equals sway drag, as the hull's symmetry needs.
version: 1
name: REMUS 100
mass: 30.48 kg
centre_of_mass: [0 m, 0 m, -0.0196 m]
inertia: [0.177 kg m2, 3.45 kg m2, 3.45 kg m2]

body:
  - {x: [-0.72 m, 0.61 m], width: 0.191 m, z: [-0.0955 m, 0.0955 m]}

mounts:
  roof: [-0.3 m, 0 m, 0.25 m]                  # the mast
  front: [0.62 m, 0 m, 0 m]

envelope: {speeds: [1 m/s, 1.55 m/s], climb_rate: 0.3 m/s, acceleration: 0.3 m/s2, turn_radius: 10 m}

kind:
  underwater:
    buoyancy: 302.2 N
    coefficients:
      X: {udot: -0.93, u |u|: -1.62, w q: -35.5, q q: -1.93, v r: 35.5, r r: -1.93}
      Y: {vdot: -35.5, rdot: 1.93, v |v|: -1310, r |r|: 0.632, u v: -28.6, u r: 5.22, w p: 35.5, p q: 1.93,
          u u rudder: 9.64}
      Z: {wdot: -35.5, qdot: -1.93, w |w|: -1310, q |q|: -0.632, u w: -28.6, u q: -5.22, v p: -35.5, r p: 1.93,
          u u stern: -9.64}
      K: {pdot: -0.0704, p |p|: -0.130}
      M: {wdot: -1.93, qdot: -4.88, w |w|: 3.18, q |q|: -188, u w: 24.0, u q: -2.00, v p: -1.93, r p: 4.86,
          u u stern: -6.15}
      N: {vdot: 1.93, rdot: -4.88, v |v|: -3.18, r |r|: -94.0, u v: -24.0, u r: -2.00, w p: -1.93, p q: -4.86,
          u u rudder: -6.15}
    propeller: {thrust: 3.86 N, torque: -0.543 N m}
    travel: 13.6 deg
    lag: 0.1 s                                 # estimated

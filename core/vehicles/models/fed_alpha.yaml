# The Fuel Efficiency Demonstrator Alpha, a 6.4 t four-wheel-drive patrol vehicle.
#
# Figures are those of Project Chrono 10.0's model (tyres at 60 psi, on-road ride height), whose data
# come from the Keweenaw Research Center. Those marked "estimate" have no source.
#
# Positions are from base_link: on the ground, midway between the axles; x forward, y left, z up.
version: 1
name: FED Alpha

chassis:
  mass: 5800 kg                                # all 6386.4 kg, less the four unsprung corners
  centre_of_mass: [-0.262 m, 0.009 m, 1.081 m] # puts that of the whole 1.889 m behind the front axle
  inertia: [5740 kg m2, 7660 kg m2, 9870 kg m2]
  drag_area: 2.28 m2                           # 0.6 x 3.8 m2

body:                                          # estimate
  - {x: [-1.10 m, 1.10 m], width: 2.20 m, z: [0.42 m, 0.70 m]}   # between the wheels
  - {x: [-2.40 m, 2.40 m], width: 2.20 m, z: [0.70 m, 1.45 m]}   # hull
  - {x: [-1.30 m, 0.80 m], width: 1.90 m, z: [1.45 m, 2.10 m]}   # cab

mounts:
  roof: [0 m, 0 m, 2.35 m]
  front: [2.40 m, 0 m, 1.50 m]
  seat: [0.301 m, 0.52 m, 1.495 m]

axles:
  - x: 1.651 m
    track: 1.953 m
    steered: true
    roll_toe: 0.31                             # 0.76 deg at 0.4 g, where the body rolls by 2.45 deg on its springs
    unsprung_mass: 146.6 kg
    suspension:
      motion_ratio: 0.692
      spring_rate: 99 kN/m                     # a 76 kN/m coil, and the linkage's share of 82 kN/m at the wheel
      air_spring: {force: 8.7 kN, length: 0.173 m}    # 41.5 psi, 13 mm short of its design compression
      bump_travel: 0.123 m
      rebound_travel: 0.067 m
      stop: &stop [[10 mm, 1 kN], [20 mm, 2.5 kN], [30 mm, 4.5 kN], [40 mm, 7.5 kN], [50 mm, 12.5 kN], [60 mm, 125 kN]]
      damper: &damper
        compression: [[0.02, 654], [0.05, 2672], [0.13, 5789], [0.22, 8376], [0.33, 10335]]
        extension: [[0.02, 652], [0.05, 1649], [0.13, 2975], [0.22, 4718], [0.33, 7496], [5, 62720]]
        slow_extension:
          lag: 40 ms
          curve: [[0.02, 766], [0.05, 3621], [0.13, 12628], [0.22, 14045], [0.33, 15444]]
      anti_roll: {rate: 180 kN/m, damping: 6.9 kN s/m}   # 19.6 kN m/rad and 750 N m s/rad on 0.33 m levers
  - x: -1.651 m
    track: 1.953 m
    unsprung_mass: 146.6 kg
    suspension:
      motion_ratio: 0.699
      spring_rate: 76 kN/m
      air_spring: {force: 15.1 kN, length: 0.173 m}   # 72 psi
      bump_travel: 0.123 m
      rebound_travel: 0.057 m
      stop: *stop
      damper: *damper

tyre:                                          # Goodyear G275 MSA 335/65R22.5
  radius: 0.4987 m
  rim_radius: 0.2858 m
  width: 0.335 m
  spin_inertia: 12.33 kg m2
  stiffness: 565.2 kN/m
  damping: 1 kN s/m                            # estimate
  rolling_resistance: 0.015
  nominal_load: 21674 N
  # Stiffness is force per unit of slip, per unit of load: 7.60 exp(-0.119 d) along, and
  # 265.8 kN/rad sin(2 atan(load / 50481 N)) across, at the nominal load and at twice that.
  along: {friction: [0.934, 0.890], stiffness: [7.60, 6.75], shape: 1.40}
  across: {friction: [0.732, 0.631], stiffness: [8.89, 6.06], shape: 1.274}
  trail: 60 mm                                 # estimate

steering:
  linkage:
    lock: 33.25 deg                            # what Chrono's linkage does, though it declares 30.5 deg
    ackermann: 17 %                            # the wheels stay within 1.7 deg of parallel
    rate: 40 deg/s                             # estimate

powertrain:
  full_throttle:                               # the nominal curve times 0.9, as Chrono has it
    - [700 rpm, 360 N m]
    - [800 rpm, 369 N m]
    - [900 rpm, 405 N m]
    - [1000 rpm, 495 N m]
    - [1100 rpm, 562.5 N m]
    - [1200 rpm, 630 N m]
    - [1600 rpm, 630 N m]
    - [1800 rpm, 625.5 N m]
    - [2000 rpm, 575.1 N m]
    - [2200 rpm, 527.4 N m]
    - [2400 rpm, 486 N m]
    - [2500 rpm, 468 N m]
    - [2525 rpm, 454.5 N m]
    - [2550 rpm, 0 N m]
  engine_braking: [[700 rpm, 40], [1000 rpm, 44], [1500 rpm, 60.5], [2000 rpm, 76.8], [2500 rpm, 95.8]]
  gears: [10.686, 5.343, 2.861, 1.919, 1.429, 1.104, 0.906]   # the first stands in for a torque converter
  reverse: 10.886
  final_drive: 4.88
  shift_up: 2225 rpm
  shift_down: 1200 rpm
  differentials: open

brake_torque: 4000 N m

energy: {source: diesel, load: 20 kW}          # estimate: it burns 2 L an hour at idle

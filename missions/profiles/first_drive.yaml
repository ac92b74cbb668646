# A lap of a generated hillside. It needs no files and no ROS.
version: 1
name: First drive
site:
  origin: {lat: 47.1670, lon: -88.5040}   # on the Keweenaw Peninsula, Michigan; the ground is made up
  generate:
    size: [900 m, 900 m]
    elevation: 330 m
    relief: 40 m
    hill_size: 220 m
    roughness: 8 cm
    seed: 3
vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint
    sensors: [lidar, camera, odometry]
    route:                                # metres east and north of the origin
      - {x: -90, y: -60}
      - {x: 20, y: -80}
      - {x: 90, y: -30}
      - {x: 100, y: 50}
      - {x: 20, y: 80}
      - {x: -30, y: 30}
      - {x: -100, y: 20}
    speed: 25 km/h
time_limit: 3 min

# BARN's robot, start and goal. The scripts set the parameter `world` to the path of a .world file.
version: 1
name: BARN
parameters:
  world: world_0.world
site: $world
vehicles:
  jackal:
    model: jackal.yaml
    driver: ros
    sensors:
      - scan:
          columns: 720
          field_of_view: 270 deg
          range: [0.1 m, 30 m]
          rate: 50 Hz
          noise: 1 mm
          instant: true
          mount: {x: 0.055 m, z: 0.305 m}
      - odometry: {drift: {position: 0.5 m, heading: 1 deg}}   # an estimate, for wheels and an IMU
    route: [[-2.25, 3], [-2.25, 13]]
    speed: 2 m/s
    reach: 1 m
time_limit: 100 s

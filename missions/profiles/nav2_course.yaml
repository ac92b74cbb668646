# Nav2 goes round a wall that is on its map and a barrel that is not, keeps out of a flower bed, slows down, and parks.
#   fieldtrial run nav2_course --stack "ros2 launch fieldtrial_bringup nav2.launch.xml"
version: 1
name: Nav2 course
parameters:
  model: skid_robot                     # or tracked_robot, fed_alpha, or a file of your own
  speed: 1.5 m/s
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [160 m, 120 m], elevation: 330 m, relief: 1.5 m, hill_size: 80 m, seed: 3}
  layers:
    - surface: {is: grass}
    - walls: {from: {line: [[-12, -22], [-12, -13]]}, name: wall}
    - no_go: {from: {rectangle: [[10, -6], [16, 6]]}, name: flower bed}
    - speed_zone: {from: {rectangle: [[-2, 5], [4, 30]]}, limit: 1 m/s, name: crossing}
places:
  bay: [-28, 15]
vehicles:
  ugv:
    model: $model
    driver: ros
    route: [[-30, -15], [8, -15], [22, 0], [8, 15], bay]
    speed: $speed
    avoid: {margin: 0.6 m, detour: 5 m} # for the built-in driver, which `fieldtrial audit` uses
actors:
  barrel: {model: barrel, at: [-11, 15], scatter: 0.5 m}
criteria:
  - {name: Past the barrel, metric: avoided, actor: barrel}
  - {name: Room to spare, metric: clearance_min, at_least: 0.2 m}
  - {name: In the bay, metric: parked, place: bay, within: 0.5 m, heading: 270 deg}
time_limit: 2.5 min
ros: nav2

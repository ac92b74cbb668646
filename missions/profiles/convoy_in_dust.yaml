# A leader raises dust from dry ground. A careful follower drives to the windward side of its track.
# One that drives in the dust takes it for obstacles: try --set parameters.aside=0, and then also parameters.dust=0
version: 1
name: A convoy in dust
site:
  origin: {lat: 35.2600, lon: -116.6800}
  generate: {size: [700 m, 200 m], elevation: 750 m, relief: 2 m, hill_size: 200 m, seed: 3}
  layers:
    - surface: {is: sand}
    - roads: {from: {line: [[-100, 0], [300, 0]]}, width: 20 m, surface: dirt_road}
parameters:
  aside: 6 m
  dust: 1
environment: {dust: $dust, wind: {from: 0 deg, speed: 2 m/s}}
formations:
  staggered: [{behind: 20 m, left: $aside}]
vehicles:
  lead: {model: fed_alpha, driver: waypoint, colour: "#e8590c", route: [[0, 0], [160, 0]], speed: 30 km/h}
  ugv:
    model: fed_alpha
    driver: waypoint
    sensors: [lidar: {field_of_view: 120 deg}]   # it does not look back into its own dust
    avoid: {detour: 0 m}
    at: [-20, $aside]
    heading: 90 deg
    speed: 30 km/h
phases:
  - name: following
    do: [formation: {shape: staggered, leader: lead, followers: ugv}]
    until: {arrived: lead}
criteria:
  - {name: Keeps its place, metric: formation_deviation_max, vehicles: ugv, at_most: 3 m}
time_limit: 35 s

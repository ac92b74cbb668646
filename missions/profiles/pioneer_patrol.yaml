# An RQ-2 Pioneer takes off in a crosswind, patrols, circles a lookout, follows the front of a fire, and lands by
# instruments. The runway runs east from the origin; the seed chooses the wind.
version: 1
name: Pioneer patrol
site:
  origin: {lat: 38.5000, lon: -8.6000}
  generate: {size: [7 km, 5 km], elevation: 80 m, relief: 30 m, hill_size: 1500 m, seed: 2}
  resolution: 10 m
  margin: 2500 m                 # room for its turns and its approach
  layers:
    - earthwork: {from: {rectangle: [[-400, -60], [900, 60]]}, level: mean, edge: 300 m}
    - roads: {from: {rectangle: [[-50, -15], [700, 15]]}, surface: asphalt}
parameters:
  wind_from: {one_of: [0 deg, 30 deg, 150 deg, 180 deg]}
  wind: {between: [6 kt, 12 kt]}
environment:
  wind: {from: $wind_from, speed: $wind, gusts: 3 kt}
places:
  touchdown: [150, 0]
  lookout: [900, 1500]
  ignition: [-1200, 1200]
zones:
  runway: {rectangle: [[-50, -15], [700, 15]]}
vehicles:
  uav:
    model: pioneer
    driver: waypoint
    sensors: [odometry, gnss, pressure, {camera: {on_demand: true}}]
    route: [[0, 0], [2200, 0], [2900, 700], [2900, 1500], [2200, 2000], [1400, 2000]]
    elevation: 230 m
    speed: 70 kt
    reach: 120 m
phases:
  - {name: patrol, do: [ignite: {place: ignition, radius: 60 m}], until: {arrived: uav}}
  - {name: loiter, do: [loiter: {vehicle: uav, place: lookout, radius: 450 m}], until: {event: seen enough}}
  - {name: fire, do: [follow_fire: {vehicle: uav, standoff: 350 m}], until: {event: fire mapped}}
  - {name: landing, do: [land: {vehicle: uav, place: touchdown, heading: 90 deg}], until: {event: down}}
events:
  - {name: seen enough, when: {phase: loiter}, delay: 2 min}
  - {name: fire mapped, when: {phase: fire}, delay: 3 min}
  - {name: down, during: landing, when: {landed: uav}, delay: 2 s}
criteria:
  - {name: On the route, metric: route_deviation_mean, at_most: 40 m}
  - {name: At the height, metric: height_deviation_mean, at_most: 5 m}
  - {name: Round the lookout, metric: circled, place: lookout, within: 550 m, during: loiter}
  - {name: Round the fire, metric: circled, place: ignition, within: 1 km, during: fire}
  - {name: On the runway, metric: landed, zone: runway}
  - {name: Gently, metric: sink_rate_max, at_most: 1.5 m/s}
time_limit: 20 min

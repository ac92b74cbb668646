# As many kinds of layer and of sensor as need no file, for `damaged_files.rs` to damage.
version: 1
site:
  origin: {lat: 47.1, lon: -88.5}
  generate: {size: [80, 80], elevation: 330, relief: 1, hill_size: 60, roughness: 0.02, seed: 3}
  surfaces:
    ice: {friction: [0.2, 0.1]}
  soils:
    peat: {n: 1, kc: 0, kphi: 80000, cohesion: 2000, friction_angle: 0.35 rad, shear_modulus: 0.03}
  layers:
    - surface: {is: ice, from: {rectangle: [[-9, -9], [9, 9]]}}
    - soil: {is: peat, from: {points: [[-20, 0]], width: 12}}
    - roads: {from: {line: [[-30, 20], [30, 22]]}, width: 4, graded: true}
    - water: {from: {polygon: [[20, -30], [30, -30], [25, -20]]}}
    - earthwork: {from: {rectangle: [[-30, -30], [-24, -24]]}, raise: 1, edge: 2}
    - step: {from: {rectangle: [[0, -2], [2, 2]]}, height: 0.2}
    - half_round: {from: {line: [[5, -2], [5, 2]]}, height: 0.1}
    - ditch: {from: {line: [[8, -2], [8, 2]]}, width: 1, depth: 0.2}
    - rough_track: {from: {line: [[10, 0], [16, 0]]}, width: 3, rms: 0.02, seed: 1}
    - buildings: {from: {rectangle: [[0, 10], [6, 15]]}, height: 5}
    - walls: {from: {line: [[-10, 10], [-5, 12]]}, height: 2, thickness: 0.3}
    - fences: {from: {line: [[-10, -10], [5, -12]]}, height: 1.2}
    - trees: {from: {rectangle: [[-10, 26], [10, 36]]}, density: 0.02, height: 8, seed: 2}
    - objects: {from: {line: [[12, 8], [20, 8]]}, model: cone, spacing: 2, yaw: 1 rad}
    - no_go: {from: {rectangle: [[20, 26], [26, 30]]}, name: field}
    - speed_zone: {from: {rectangle: [[-4, -6], [4, 6]]}, name: slow, limit: 2}
environment: {time: 2025-10-03 17:40 -04:00, visibility: 150, rain: 4 mm/h, vegetation_health: 0.4}
vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint
    route: [[-20, 0], [20, 0]]
    speed: 4
    avoid: {margin: 0.5, detour: 3, least_height: 0.4}
    sensors:
      - lidar: {beams: 4, columns: 32, elevation: [-0.2 rad, 0.2 rad], range: [0.5, 50], rate: 100, noise: 0.02, latency: 0.005}
      - scan: {columns: 16, field_of_view: 2 rad, rate: 100, dropout: 0.1, mount: {x: 1, z: 2, pitch: 0.1 rad}}
      - depth_camera: {width: 16, height: 12, rate: 100, cloud: {every: 2}, samples: 2, focus: 5, labels: true}
      - stereo_camera: {width: 8, height: 8, rate: 100, intrinsics: {fx: 9, fy: 9, cx: 4, cy: 4}, skew: 0.1,
                        distortion: [0.01, 0.01, 0, 0, 0], baseline: 0.1, exposure: 0.001, gain: 1}
      - odometry: {drift: {position: 1, heading: 0.01 rad}, lag: 0.01}
      - imu: {noise: {acceleration: 0.02}, bias: {angular_velocity: 0.001}}
      - gnss: {rate: 100, noise: {horizontal: 1}, correlation_time: 10}
      - detector: {rate: 100, range: 40, least_visible: 0.2, miss_rate: 0.1}
time_limit: 60

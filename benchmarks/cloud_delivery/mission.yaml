# In a walled yard every ray returns, so that each cloud is as large as it can be: 3.1 MB.
#   fieldtrial run benchmarks/cloud_delivery/mission.yaml --stack "python3 benchmarks/cloud_delivery/count.py"
# The count is in the run's stack.log. The verdict says nothing about it.
version: 1
name: Cloud delivery
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [100 m, 100 m], elevation: 330 m, relief: 0 m}
  layers:
    - walls: {from: {rectangle: [[-20, -20], [20, 20]]}, height: 20 m}
vehicles:
  ugv: {model: fed_alpha, driver: ros, sensors: [lidar_128, odometry], route: [[-12, 0], [16, 0]], speed: 0.4 m/s}
time_limit: 80 s

# What all the courses share. The seed turns the vehicle at its start.
version: 1
parameters:
  model: skid_robot
  speed: 1.5 m/s
  heading: {between: [75 deg, 105 deg]}
vehicles:
  ugv: {model: $model, driver: ros, speed: $speed, heading: $heading}
time_limit: 90 s
ros: nav2

# Clearpath's Warthog W200 on tyres, from its data sheet. The wheelbase and the track are those of the maker's URDF.
version: 1
name: Warthog W200
mass: 280 kg
size: [1.52 m, 1.38 m, 0.83 m]
wheelbase: 0.914 m
track: 1.136 m
wheel_radius: 0.305 m
ground_clearance: 254 mm
top_speed: 18 km/h
steering: skid
# These two follow the real robot in the DRIVE logs: how much less it turns than its wheels imply, and its limit.
tyre: {across: {stiffness: [11, 10]}}
base_controller: {max_yaw_rate: 4 rad/s}

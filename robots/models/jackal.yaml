# Clearpath's Jackal J100, from its data sheet. The wheelbase, the track and the wheels are those of the maker's URDF.
version: 1
name: Jackal J100
mass: 17 kg
size: [508 mm, 430 mm, 250 mm]
wheelbase: 262 mm
track: 376 mm
wheel_radius: 98 mm
ground_clearance: 65 mm
top_speed: 2 m/s
steering: skid
power: 500 W

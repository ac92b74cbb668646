# Clearpath's Husky A200, from its data sheet. The wheelbase and the track are those of the maker's URDF.
version: 1
name: Husky A200
mass: 50 kg
size: [990 mm, 670 mm, 390 mm]
wheelbase: 512 mm
track: 555 mm
wheel_radius: 165 mm
ground_clearance: 130 mm
top_speed: 1 m/s
steering: skid
power: 1000 W
steepest_grade: 45 deg
# With this, it turns less than its wheels imply by about as much as the real robot does in the DRIVE logs.
tyre: {across: {stiffness: [14, 12.5]}}

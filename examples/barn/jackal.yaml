# A Jackal as BARN's Gazebo model collides. That has no fenders, so its wheels set its length and its width.
version: 1
name: Jackal of BARN
mass: 17 kg
size: [458 mm, 416 mm, 250 mm]
wheelbase: 262 mm
track: 376 mm
wheel_radius: 98 mm
ground_clearance: 65 mm
top_speed: 2 m/s
steering: skid
power: 500 W

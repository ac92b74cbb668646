# Gently rolling grass, which the seed shapes.
version: 1
include: [vehicle.yaml]
parameters:
  ground: {one_of: [1, 2, 3, 4, 5, 6, 7, 8, 9]}
site:
  origin: {lat: 47.1670, lon: -88.5040}
  generate: {size: [140 m, 100 m], relief: 1.5 m, hill_size: 80 m, seed: $ground}

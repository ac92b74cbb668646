version: 1
include: [vehicle.yaml]
# Up a slope of 13 %, and down across it, on lidar ground from Fort Bragg.
site:
  origin: {lat: 35.10939, lon: -79.13363}
  elevation: ../../../shared/field_data/sites/fort_bragg/dem_2016_1m.tif
  margin: 40 m
vehicles:
  ugv: {route: [[108, 45], [80, 35], [78, 20], [92, 5]], heading: 250 deg}

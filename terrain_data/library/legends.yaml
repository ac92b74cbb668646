# The surface for each class of the common land-cover maps.
nlcd:        # the US National Land Cover Database
  {11: water, 12: snow, 21: grass, 22: asphalt, 23: asphalt, 24: asphalt, 31: dirt, 41: forest_floor, 42: forest_floor,
   43: forest_floor, 51: grass, 52: grass, 71: grass, 72: grass, 73: rock, 74: grass, 81: grass, 82: crops, 90: marsh, 95: marsh}
worldcover:  # ESA WorldCover
  {10: forest_floor, 20: grass, 30: grass, 40: crops, 50: asphalt, 60: dirt, 70: snow, 80: water, 90: marsh, 95: marsh, 100: grass}

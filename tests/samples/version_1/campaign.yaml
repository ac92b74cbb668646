version: 1
missions: [mission.yaml]
parameters:
  speed: [0.5 m/s, 1.5 m/s]

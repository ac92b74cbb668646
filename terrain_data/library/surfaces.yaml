# Friction (dry, wet) is the peak road adhesion of Wong, Theory of Ground Vehicles, table 1.3, where that has the
# surface. Rolling resistance is what his table 1.1 gives over and above pavement. The rest are estimates.
asphalt:       {class: road,   friction: [0.80, 0.60], colours: ["#56575a", "#626366"], dust: 0}
concrete:      {class: road,   friction: [0.80, 0.75], colours: ["#9c9a94", "#aaa8a1"], dust: 0}
gravel:        {class: road,   friction: [0.60, 0.55], rolling_resistance: 0.007, colours: ["#948b7c", "#a89f8e"], dust: 0.5}
dirt_road:     {class: road,   friction: [0.68, 0.55], rolling_resistance: 0.020, colours: ["#8f7a5c", "#a38d6c"]}
dirt:          {class: ground, friction: [0.68, 0.50], rolling_resistance: 0.030, colours: ["#7d6850", "#968064"]}
sand:          {class: ground, friction: [0.60, 0.55], rolling_resistance: 0.050, colours: ["#bba77f", "#cbba94"], dust: 0.5}
mud:           {class: ground, friction: [0.40, 0.30], rolling_resistance: 0.080, colours: ["#4d3f31", "#604f3c"], dust: 0}
rock:          {class: ground, friction: [0.80, 0.60], colours: ["#77746e", "#928e86"], dust: 0}
snow:          {class: ground, friction: [0.20, 0.20], rolling_resistance: 0.015, colours: ["#dfe3e8", "#f0f2f5"], dust: 0}
ice:           {class: ground, friction: [0.10, 0.07], colours: ["#b4c8d2", "#cbdbe2"], dust: 0}
forest_floor:  {class: ground, friction: [0.55, 0.42], rolling_resistance: 0.040, colours: ["#55583a", "#6e5c40"], greenery: 0.3, dust: 0.1}
grass:         {class: grass,  friction: [0.55, 0.38], rolling_resistance: 0.030, colours: ["#5a763a", "#7a8849"], greenery: 1}
crops:         {class: grass,  friction: [0.55, 0.38], rolling_resistance: 0.060, colours: ["#70823c", "#96924e"], greenery: 0.8}
marsh:         {class: grass,  friction: [0.35, 0.30], rolling_resistance: 0.100, colours: ["#4c5e3a", "#66643e"], greenery: 0.7}
shallow_water: {class: water,  friction: [0.45, 0.45], rolling_resistance: 0.080, colours: ["#4c5a50", "#566456"]}
water:         {class: water,  friction: [0.30, 0.30], rolling_resistance: 0.200, colours: ["#2c4450", "#314b56"], impassable: true}
river_bed:     {class: water,  friction: [0.45, 0.45], rolling_resistance: 0.030, colours: ["#4c5a50", "#566456"]}

# Wong, Theory of Ground Vehicles (2008), table 2.3, from a public transcription: the book itself was not seen.
# A number in a name is the water content in per cent. kc is per m^(n+1) and kphi per m^(n+2).
# shear_modulus is not in that table. It is an assumption, and worth varying.
# moisture_exponent is that of the cone index in ERDC's FASST model, from a public transcription. Every saturation
# is an assumption, and so is the moisture of the sands and of the loams from Grenville and North Gower.
dry_sand:        {n: 1.10, kc: 0.99 kN,  kphi: 1528.43 kN, cohesion: 1.04 kPa,  friction_angle: 28 deg,   shear_modulus: 20 mm, moisture: 10 %, saturation: 15 %, moisture_exponent: 0.815}
firm_sand:       {n: 0.79, kc: 102 kN,   kphi: 5301 kN,    cohesion: 1.3 kPa,   friction_angle: 31.1 deg, shear_modulus: 12 mm, moisture: 10 %, saturation: 15 %, moisture_exponent: 0.815}  # LETE
sandy_loam_11:   {n: 0.90, kc: 52.53 kN, kphi: 1127.97 kN, cohesion: 4.83 kPa,  friction_angle: 20 deg,   shear_modulus: 20 mm, moisture: 11 %}
sandy_loam:      {n: 0.70, kc: 5.27 kN,  kphi: 1515.04 kN, cohesion: 1.72 kPa,  friction_angle: 29 deg,   shear_modulus: 25 mm, moisture: 15 %}
sandy_loam_22:   {n: 0.20, kc: 2.56 kN,  kphi: 43.12 kN,   cohesion: 1.38 kPa,  friction_angle: 38 deg,   shear_modulus: 20 mm, moisture: 22 %}
sandy_loam_23:   {n: 0.40, kc: 11.42 kN, kphi: 808.96 kN,  cohesion: 9.65 kPa,  friction_angle: 35 deg,   shear_modulus: 20 mm, moisture: 23 %}
sandy_loam_26:   {n: 0.30, kc: 2.79 kN,  kphi: 141.11 kN,  cohesion: 13.79 kPa, friction_angle: 22 deg,   shear_modulus: 20 mm, moisture: 26 %}
sandy_loam_32:   {n: 0.50, kc: 0.77 kN,  kphi: 51.91 kN,   cohesion: 5.17 kPa,  friction_angle: 11 deg,   shear_modulus: 20 mm, moisture: 32 %}
sandy_loam_43:   {n: 0.66, kc: 6.9 kN,   kphi: 752 kN,     cohesion: 3.7 kPa,   friction_angle: 29.8 deg, shear_modulus: 20 mm, moisture: 43 %, saturation: 60 %}  # Rubicon
sandy_loam_51:   {n: 1.10, kc: 74.6 kN,  kphi: 2080 kN,    cohesion: 3.3 kPa,   friction_angle: 33.7 deg, shear_modulus: 20 mm, moisture: 51 %, saturation: 70 %}  # Upland
loam:            {n: 1.01, kc: 0.06 kN,  kphi: 5880 kN,    cohesion: 3.1 kPa,   friction_angle: 29.8 deg, shear_modulus: 20 mm, moisture: 24 %, saturation: 45 %, moisture_exponent: -2.407}  # Grenville
clayey_loam:     {n: 0.73, kc: 41.6 kN,  kphi: 2471 kN,    cohesion: 6.1 kPa,   friction_angle: 26.6 deg, shear_modulus: 20 mm, moisture: 46 %, saturation: 65 %, moisture_exponent: -2.407}  # North Gower
clayey_soil:     {n: 0.50, kc: 13.19 kN, kphi: 692.15 kN,  cohesion: 4.14 kPa,  friction_angle: 13 deg,   shear_modulus: 20 mm, moisture: 38 %, saturation: 60 %, moisture_exponent: -2.705}
clayey_soil_55:  {n: 0.70, kc: 16.03 kN, kphi: 1262.53 kN, cohesion: 2.07 kPa,  friction_angle: 10 deg,   shear_modulus: 20 mm, moisture: 55 %, saturation: 60 %, moisture_exponent: -2.705}
lean_clay:       {n: 0.20, kc: 16.43 kN, kphi: 1724.69 kN, cohesion: 68.95 kPa, friction_angle: 20 deg,   shear_modulus: 6 mm, moisture: 22 %, saturation: 40 %, moisture_exponent: -3.53}
lean_clay_32:    {n: 0.15, kc: 1.52 kN,  kphi: 119.61 kN,  cohesion: 13.79 kPa, friction_angle: 11 deg,   shear_modulus: 30 mm, moisture: 32 %, saturation: 40 %, moisture_exponent: -3.53}
heavy_clay:      {n: 0.13, kc: 12.7 kN,  kphi: 1555.95 kN, cohesion: 68.95 kPa, friction_angle: 34 deg,   shear_modulus: 6 mm, moisture: 25 %, saturation: 50 %, moisture_exponent: -2.705}
heavy_clay_40:   {n: 0.11, kc: 1.84 kN,  kphi: 103.27 kN,  cohesion: 20.69 kPa, friction_angle: 6 deg,    shear_modulus: 30 mm, moisture: 40 %, saturation: 50 %, moisture_exponent: -2.705}
snow:            {n: 1.60, kc: 4.37 kN,  kphi: 196.72 kN,  cohesion: 1.03 kPa,  friction_angle: 19.7 deg, shear_modulus: 30 mm, moisture_exponent: 0}  # United States
snow_harrison:   {n: 1.60, kc: 2.49 kN,  kphi: 245.90 kN,  cohesion: 0.62 kPa,  friction_angle: 23.2 deg, shear_modulus: 30 mm, moisture_exponent: 0}
snow_sweden:     {n: 1.44, kc: 10.55 kN, kphi: 66.08 kN,   cohesion: 6 kPa,     friction_angle: 20.7 deg, shear_modulus: 30 mm, moisture_exponent: 0}

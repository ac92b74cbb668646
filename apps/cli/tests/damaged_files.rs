//! Sound files are damaged at random, from a fixed seed. Whatever is made of them, it is not a panic.
//!
//! `FUZZ_ROUNDS=50` tries fifty times as many.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use rand::RngExt;
use sim_node::Simulation;
use terrain_data::routes::{self, ImportedRoute};
use world::GeoPoint;
use world::random::RandomStream;

const NUMBERS: [&str; 12] = [
    "0",
    "-1",
    "1",
    "2",
    "0.001",
    "1e-300",
    "1e300",
    ".nan",
    "inf",
    "255",
    "4294967295",
    "18446744073709551615",
];
const SCRAPS: [&str; 20] = [
    "", "[]", "{}", "null", "\"\"", ",", ";", ":", "\n", " ", "-", "°", "é", "\0", "[", "}", "<", "\"", "$x",
    "*x",
];

/// One or two changes, most of them to a number, so that the text gets past its syntax.
fn damage(text: &str, random: &mut RandomStream) -> String {
    let is_part = |letter: char| letter.is_alphanumeric() || "._".contains(letter);
    let sound: Vec<char> = text.chars().collect();
    let mut words: Vec<String> =
        sound.chunk_by(|a, b| is_part(*a) && is_part(*b)).map(String::from_iter).collect();
    let numbers: Vec<usize> = (0..words.len()).filter(|at| words[*at].parse::<f64>().is_ok()).collect();
    let mut below = |count: usize| random.random_range(0..count as u32) as usize;
    for _ in 0..=below(3) / 2 {
        let (at, other) = (below(words.len()), below(words.len()));
        match below(10) {
            0..3 => words[numbers[below(numbers.len())]] = NUMBERS[below(NUMBERS.len())].into(),
            3..6 => words[numbers[below(numbers.len())]] += ["e-3", "e-1", "e1", "e3"][below(4)],
            6 => words[at] = SCRAPS[below(SCRAPS.len())].into(),
            7 => words[at] = words[other].clone(),
            8 => words[at..].iter_mut().take_while(|word| *word != "\n").for_each(String::clear),
            _ => words[at..].iter_mut().take(other).for_each(String::clear),
        }
    }
    words.concat()
}

/// `takes` says whether the file was accepted. Some must be and some not, or the damage tells nothing.
fn try_damaged(samples: &[(String, String)], each: usize, takes: impl Fn(&Path) -> bool) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(1, |rounds| rounds.parse().expect("it is a count"));
    let folder = tempfile::tempdir().expect("there is a place for temporary files");
    let (mut taken, mut refused, mut panics) = (0, 0, Vec::new());
    for (name, sound) in samples {
        let (path, mut random) = (folder.path().join(name), world::random::stream(1, name));
        let take = |text: &str| {
            std::fs::write(&path, text).expect("it is ours");
            catch_unwind(AssertUnwindSafe(|| takes(&path)))
        };
        assert!(matches!(take(sound), Ok(true)), "{name} is not sound");
        for text in (0..each * rounds).map(|_| damage(sound, &mut random)) {
            match take(&text) {
                Ok(true) => taken += 1,
                Ok(false) => refused += 1,
                Err(_) => {
                    let changed = text.lines().filter(|line| !sound.lines().any(|other| other == *line));
                    panics.push(format!("{name}: {}", changed.collect::<Vec<_>>().join("\n")));
                }
            }
        }
    }
    println!("{taken} were taken and {refused} refused");
    assert!(panics.is_empty(), "{}", panics.join("\n"));
    assert!(taken > 0 && refused > 0);
}

fn without_comments(text: &str) -> String {
    text.lines().flat_map(|line| [line.split('#').next().unwrap_or_default(), "\n"]).collect()
}

/// What loads must also take its first steps.
fn starts(path: &Path) -> bool {
    let Ok(mission) = missions::load(path, &[]) else { return false };
    let mut simulation = Simulation::new(mission.into());
    for _ in 0..5 {
        if simulation.ending().is_none() {
            simulation.step();
        }
    }
    true
}

const FLAT: &str = "generate: {size: [30, 30]}";

/// Whether a short drive starts on a site with these keys. Its mission is written beside `file`.
fn starts_on(file: &Path, keys: &str) -> bool {
    let mission = format!(
        "version: 1\ntime_limit: 9\nsite: {{origin: {{lat: 1, lon: 1}}, {keys}}}\nvehicles: {{it: {{model: fed_alpha, \
         driver: waypoint, route: [[-9, -5], [9, -5]], speed: 1, sensors: [scan]}}}}"
    );
    std::fs::write(file.with_file_name("mission"), mission).expect("it is ours");
    starts(&file.with_file_name("mission"))
}

#[test]
fn missions() {
    // The others are slow to load.
    let quick = [
        "formations",
        "pedestrian_crossing",
        "threat_signal",
        "turn_and_park",
        "quadrotor_rings",
        "auv_survey",
    ];
    let bundled = missions::BUNDLED.iter().filter(|(name, _)| quick.contains(name));
    let samples: Vec<_> =
        bundled.map(|(name, text)| (format!("{name}.yaml"), without_comments(text))).collect();
    try_damaged(&samples, 20, starts);
}

#[test]
fn layers_and_sensors() {
    try_damaged(&[("crowded.yaml".into(), without_comments(include_str!("crowded.yaml")))], 60, starts);
}

#[test]
fn vehicles() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../core/vehicles/models");
    let files: Vec<PathBuf> = folder.read_dir().expect("it is there").flatten().map(|it| it.path()).collect();
    let sample = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        (name, without_comments(&config::read_text(file).expect("it is there")))
    };
    try_damaged(&files.iter().map(sample).collect::<Vec<_>>(), 40, |path| {
        let place = config::SourceLocation::default();
        let Ok(model) =
            vehicles::VehicleModel::load(&config::Located { value: path.display().to_string(), place })
        else {
            return false;
        };
        let (ground, start) = match model.medium() {
            world::Medium::Ground => ("", "speed: 1"),
            world::Medium::Air => ("", "speed: 15, altitude: 50, airborne: true"),
            world::Medium::Water => (", elevation: -30", "speed: 1.2, depth: 5"),
        };
        let mission = format!(
            "version: 1\ntime_limit: 9\nsite: {{origin: {{lat: 1, lon: 1}}, generate: {{size: [60, 60]{ground}}}}}\n\
             vehicles: {{it: {{model: {path:?}, driver: waypoint, route: [[-25, 0], [25, 0]], reach: 2, {start}}}}}"
        );
        std::fs::write(path.with_file_name("mission"), mission).expect("it is ours");
        // Whether this mission suits the vehicle is neither here nor there.
        starts(&path.with_file_name("mission"));
        true
    });
}

#[test]
fn routes() {
    let points =
        [(35.1, -79.1), (35.101, -79.102), (35.1025, -79.1015)].map(|(lat, lon)| GeoPoint { lat, lon });
    let written = routes::FORMATS.iter().filter_map(|format| {
        let text = String::from_utf8(routes::write(format, "Ford", &points).expect("it is known"));
        Some((format!("written.{format}"), text.ok()?))
    });
    let typed = [
        ("degrees.csv", "Patrol\n\nName;Breite;Länge\nA;35°06'00\"N;79°06'00\"W\nB;35,101;-79,102\n"),
        ("points.yaml", "waypoints:\n- {lat: 35.1, lon: -79.1}\n- {lat: 35.101, lon: -79.102}\n"),
        (
            "craft.waypoints",
            "QGC WPL 110\n0\t1\t0\t16\t0\t0\t0\t0\t35.1\t-79.1\t0\t1\n1\t0\t3\t16\t0\t0\t0\t0\t35.101\t-79.102\t9\t1\n\
             2\t0\t3\t16\t0\t0\t0\t0\t35.102\t-79.101\t9\t1\n",
        ),
        (
            "receiver.nmea",
            "$GPGGA,120000,3506.000,N,07906.000,W,1,08,0.9,45.4,M,-33.0,M,,\n\
             $GPGGA,120001,3506.060,N,07906.120,W,1,08,0.9,45.4,M,-33.0,M,,\n",
        ),
        (
            "solution.pos",
            "% program : RTKPOST\n%  GPST latitude(deg) longitude(deg) height(m) Q\n\
             2200 345600.0 35.100 -79.100 45.1 1\n2200 345601.0 35.101 -79.102 45.2 1\n",
        ),
        (
            "shape.wkt",
            "SRID=4326;MULTILINESTRING Z ((-79.1 35.1 3, -79.102 35.101 4), (-79.102 35.101 4, -79.1 35.2 5))\n",
        ),
    ];
    let samples: Vec<_> = written.chain(typed.map(|(name, text)| (name.into(), text.into()))).collect();
    try_damaged(&samples, 300, |path| {
        let route = ImportedRoute::read(path, &routes::RouteFileOptions::default(), &mut Vec::new());
        route.is_ok_and(|route| {
            assert!(route.points.iter().all(|point| point.lat.abs() <= 90.0 && point.lon.abs() <= 360.0));
            assert!(route.length().is_finite());
            true
        })
    });
}

#[test]
fn vector_files() {
    let osm = "<osm version='0.6'><node id='1' lat='1.0' lon='1.0'/><node id='2' lat='1.0' lon='1.0001'/>\n\
        <node id='3' lat='1.0001' lon='1.0001'><tag k='natural' v='tree'/></node>\n\
        <way id='4'><nd ref='1'/><nd ref='2'/><nd ref='3'/></way><way id='5'><nd ref='3'/><nd ref='1'/></way>\n\
        <relation id='6'><member type='way' ref='4' role='outer'/><member type='way' ref='5' role='outer'/>\n\
        <tag k='type' v='multipolygon'/><tag k='building' v='yes'/><tag k='height' v='12'/></relation></osm>";
    let ring = "[[1.0, 1.0], [1.0001, 1.0], [1.0001, 1.0001], [1.0, 1.0]]";
    let samples = [
        ("map.osm", osm.to_owned()),
        (
            "overpass.json",
            r#"{"elements": [{"type": "way", "id": 4, "tags": {"building": "yes"}, "geometry": [{"lat": 1.0, "lon": 1.0},
            {"lat": 1.0, "lon": 1.0001}, {"lat": 1.0001, "lon": 1.0001}, {"lat": 1.0, "lon": 1.0}]}]}"#.into(),
        ),
        ("shed.geojson", format!(r#"{{"type": "Feature", "geometry": {{"type": "Polygon", "coordinates": [{ring}]}}}}"#)),
        (
            "shed.kml",
            "<kml><Folder><name>a</name><Placemark><Polygon><outerBoundaryIs><LinearRing><coordinates>\n\
             1,1,0 1.0001,1,0 1.0001,1.0001,0 1,1,0</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark></Folder></kml>".into(),
        ),
        ("shed.csv", "name,WKT\nshed,\"POLYGON ((1 1, 1.0001 1, 1.0001 1.0001, 1 1))\"\n".into()),
        (
            "fences.plan",
            format!(r#"{{"mission": {{"items": []}}, "geoFence": {{"polygons": [{{"inclusion": false, "polygon": {ring}}}],
            "circles": [{{"inclusion": false, "circle": {{"center": [1.0002, 1.0], "radius": 5}}}}]}}}}"#),
        ),
    ];
    try_damaged(&samples.map(|(name, text)| (name.into(), text)), 100, |path| {
        _ = terrain_data::summarise_layers(path, &terrain_data::LayerOptions::default(), &mut Vec::new());
        starts_on(path, &format!("{FLAT}, layers: [buildings: {{from: {path:?}}}]"))
    });
}

#[test]
fn grids_as_text() {
    let rows =
        (0..36).map(|cell| format!("{} {} {}\n", cell % 6 * 10 - 25, cell / 6 * 10 - 25, 50 + cell % 6));
    try_damaged(&[("dem.xyz".into(), rows.collect())], 100, |path| {
        starts_on(path, &format!("elevation: {path:?}"))
    });
}

#[test]
fn meshes() {
    const OBJ: &str = "v 0 0 0 1 0 0\nv 0 0 4 1 0 0\nv 0 2 4 0 1 0\nv 0 1 2 0 0 1\nv 0 2 0 1 1 1\nv 1.5 0 0 0 0 0\n\
                       vt 0 1\nvn 1 0 0\nf 1/1/1 2/1/1 3/1/1 4/1/1 5/1/1\nf -1 -2 -6\n";
    let samples = [("wall.obj", OBJ), ("wall.gltf", include_str!("wall.gltf"))];
    try_damaged(&samples.map(|(name, text)| (name.into(), text.into())), 60, |path| {
        starts_on(
            path,
            &format!("{FLAT}, layers: [objects: {{from: {{points: [[1, 1]]}}, model: {path:?}}}]"),
        )
    });
}

#[test]
fn campaigns() {
    let grid = "version: 1\nmissions: [turn_and_park, {mission: turn_and_park, name: b, set: {time_limit: 90}}]\n\
        seeds: 2\npass_rate: 90 %\nwall_timeout: 60\nparameters:\n  environment.time: [day, dusk]\n  \
        environment.visibility: {between: [50 m, 900 m], steps: 3, search: 10 m}\n";
    let drawn = grid.replace(" steps: 3,", "").replace("seeds: 2", "seeds: [3, 7]\nsampling: {random: 4}");
    let samples = [("grid.yaml".into(), grid.into()), ("drawn.yaml".into(), drawn)];
    try_damaged(&samples, 40, |path| campaigns::LoadedCampaign::read(path, &[], path).is_ok());
}

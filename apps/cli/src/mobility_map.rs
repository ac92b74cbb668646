//! `fieldtrial mobility`, and the warnings of `check` about ground that stops a vehicle.

use std::path::PathBuf;

use config::InputError;
use mobility::{Limit, Mobility, MobilityMap};
use reports::kit::{Element, data_url, element};
use scenario::{Scenario, VehiclePlan};
use sensors::Image;
use serde_json::json;
use world::{Medium, Route};

use crate::mission_args::MissionArgs;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

/// The longer side of the picture's map, and the room beside it, in pixels.
const SIDE: f64 = 900.0;
const LEGEND_WIDTH: f64 = 430.0;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    mission: MissionArgs,
    /// Where to save the map. Its picture is saved beside it, as FILE.svg
    #[arg(long, value_name = "FILE.tif", default_value = "mobility.tif")]
    out: PathBuf,
    /// The vehicle [default: the first on the ground]
    #[arg(long, value_name = "NAME")]
    vehicle: Option<String>,
    /// The width of a cell
    #[arg(long, value_name = "LENGTH", default_value = "1 m")]
    resolution: String,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    const MOST_CELLS: f64 = 50e6;
    if !args
        .out
        .extension()
        .is_some_and(|it| ["tif", "tiff"].iter().any(|known| it.eq_ignore_ascii_case(known)))
    {
        Err(InputError::new(format!("{} is not the name of a GeoTIFF", args.out.display()))
            .help("end --out with .tif"))?;
    }
    let cell = config::units::LENGTH.parse(&args.resolution, 0.1..=100.0)?;
    let mission = args.mission.load(terminal)?;
    let (world, candidates) =
        (&mission.world, || mission.vehicles.iter().filter_map(|it| Some((it, it.start.as_ground()?))));
    let (plan, vehicle) = match &args.vehicle {
        Some(name) => candidates().nth(config::find_name(
            name,
            "ground vehicle",
            candidates().map(|it| it.0.name.as_str()),
        )?),
        None => candidates().next(),
    }
    .ok_or_else(|| {
        InputError::new("the mission has no ground vehicle").help("a mobility map is for wheels or tracks")
    })?;
    if world.ground.base().area().size().product() / (cell * cell) > MOST_CELLS {
        Err(InputError::new(format!("at {cell} m the map would have over 50 million cells"))
            .help("raise --resolution"))?;
    }
    let is_binding = |zone: &&world::Zone| {
        zone.scope.binds(&plan.name, Medium::Ground) && zone.scope.spans(Some([0.0, 0.0]))
    };
    let zones: Vec<_> = world.zones.iter().filter(is_binding).collect();
    let map = MobilityMap::new(vehicle.model(), world, &zones, cell);

    let names = Limit::ALL.map(|limit| format!("{} is {}", limit as u8, limit.words())).join("; ");
    terrain_data::write_bands(
        world,
        &args.out,
        cell,
        &["speed in m/s, 0 for no-go", &format!("limit: {names}")],
        |band, point| map.at(point).map(|it| if band == 0 { it.speed } else { f32::from(it.limit as u8) }),
    )?;
    let (picture, top_speed) = (args.out.with_extension("svg"), vehicle.model().top_speed());
    std::fs::write(&picture, drawing(&map, plan, top_speed))
        .map_err(|error| InputError::new(format!("cannot write {}: {error}", picture.display())))?;

    let no_go_share: f64 = map.shares().filter(|it| it.0.is_no_go()).fold(0.0, |sum, it| sum + it.1);
    let mut text = format!("{:.1} % of the site is no-go for `{}`", 100.0 * no_go_share, plan.name);
    for (limit, share) in map.shares().filter(|it| it.1 > 0.0) {
        text += &format!(
            "\n  {:5.1} %  {} by {}",
            100.0 * share,
            if limit.is_no_go() { "stopped" } else { "limited" },
            limit.words()
        );
    }
    text += &format!("\nsaved {} and {}", args.out.display(), picture.display());
    let limits: Vec<_> = map
        .shares()
        .map(|(limit, share)| json!({ "number": limit as u8, "name": limit, "share": share }))
        .collect();
    let files = [&args.out, &picture].map(|path| path.display().to_string());
    let document = json!({ "vehicle": plan.name, "no_go_share": no_go_share, "cell_m": cell, "limits": limits, "file": files[0], "picture": files[1] });
    terminal.result(&document, text);
    Ok(ExitStatus::Passed)
}

/// One for each route that crosses ground which stops its vehicle.
pub fn route_warnings(mission: &Scenario) -> impl Iterator<Item = InputError> {
    mission.vehicles.iter().filter_map(|plan| {
        let (station, limit) =
            mobility::first_stop(plan.start.as_ground()?.model(), &mission.world, plan.route.as_ref()?)?;
        let warning = format!(
            "the route of `{}` crosses no-go ground {station:.0} m from its start: {}",
            plan.name,
            limit.words()
        );
        Some(
            plan.place
                .error(warning)
                .help("a vehicle that keeps to it may fail; `fieldtrial mobility` draws the map"),
        )
    })
}

/// Go is green, and lighter where it is faster. Each cause of no-go has a colour of its own.
fn colour(Mobility { speed, limit }: Mobility, top_speed: f64) -> [u8; 3] {
    match limit {
        Limit::Slope => [214, 39, 40],
        Limit::SoftGround => [140, 86, 50],
        Limit::Vegetation => [230, 190, 20],
        Limit::Water => [40, 110, 220],
        Limit::Obstacle => [20, 20, 20],
        Limit::Clearance => [255, 127, 14],
        Limit::NoGoZone => [190, 60, 200],
        _ => [[20.0, 215.0], [100.0, 240.0], [70.0, 200.0]]
            .map(|[slow, fast]| (slow + (fast - slow) * f64::from(speed) / top_speed) as u8),
    }
}

fn drawing(map: &MobilityMap, plan: &VehiclePlan, top_speed: f64) -> String {
    const MARGIN: f64 = 20.0;
    let (area, per_metre) = (map.area, SIDE / map.area.size().max());
    let size = area.size() * per_metre;
    // Twice as fine as it is shown, so that the JPEG keeps the colour of a small cell.
    let [columns, rows] = size.map(|side| (2.0 * side).ceil() as usize).into();
    let cell = |column: usize, row: usize| {
        map.cells[row * map.size[1] / rows * map.size[0] + column * map.size[0] / columns]
    };
    let pixels = (0..rows * columns)
        .map(|index| cell(index % columns, index / columns).map_or([255; 3], |it| colour(it, top_speed)));
    let image =
        element("image").with("href", data_url(&Image { size: [columns, rows], pixels: pixels.collect() }));
    let line = |route: &Route| {
        let points = route.waypoints().iter().map(|it| {
            format!("{:.1},{:.1} ", (it.x - area.min.x) * per_metre, (area.max.y - it.y) * per_metre)
        });
        let line =
            || element("polyline").with("points", points.clone().collect::<String>()).with("fill", "none");
        [
            line().with("stroke", "white").with("stroke-width", 5),
            line().with("stroke", "#111").with("stroke-width", 2),
        ]
    };
    let text =
        |x: f64, row: usize, words: String| element("text").with("x", x).with("y", 24 * row + 14).text(words);
    let entry = |(row, (fill, words)): (usize, (Option<[u8; 3]>, String))| -> Vec<Element> {
        let Some([red, green, blue]) = fill else {
            return vec![text(size.x + MARGIN, row, words).with("font-weight", "bold")];
        };
        let patch = element("rect")
            .with("x", size.x + MARGIN)
            .with("y", 24 * row)
            .with("width", 18)
            .with("height", 18);
        vec![
            patch.with("fill", format!("rgb({red},{green},{blue})")),
            text(size.x + MARGIN + 26.0, row, words),
        ]
    };
    let speeds = [1.0, 0.75, 0.5, 0.25, 0.1].map(|share| {
        let speed = share * top_speed;
        (
            Some(colour(Mobility { speed: speed as f32, limit: Limit::TopSpeed }, top_speed)),
            format!("{speed:.1} m/s"),
        )
    });
    let causes = map.shares().filter(|it| it.0.is_no_go()).map(|(limit, share)| {
        (
            Some(colour(Mobility { speed: 0.0, limit }, top_speed)),
            format!("{:.1} %: {}", 100.0 * share, limit.words()),
        )
    });
    let title = format!("{}: {:.0} x {:.0} m, north up", plan.name, area.size().x, area.size().y);
    let legend = [(None, title), (None, "Go, at".into())]
        .into_iter()
        .chain(speeds)
        .chain([(None, "No-go, because of".into())])
        .chain(causes);
    let content = element("g")
        .with("transform", format!("translate({MARGIN} {MARGIN})"))
        .child(image.with("width", size.x).with("height", size.y).with("preserveAspectRatio", "none"))
        .children(plan.route.iter().flat_map(line))
        .children(legend.enumerate().flat_map(entry));
    element("svg")
        .with("xmlns", "http://www.w3.org/2000/svg")
        .with("width", (size.x + LEGEND_WIDTH + 2.0 * MARGIN).round())
        .with("height", (size.y.max(370.0) + 2.0 * MARGIN).round())
        .with("font-family", "sans-serif")
        .with("font-size", 14)
        .child(element("rect").with("width", "100%").with("height", "100%").with("fill", "white"))
        .child(content)
        .into_xml()
}

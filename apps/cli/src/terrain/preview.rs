//! `fieldtrial terrain preview`: a site from above, with its zones, soft soil and routes.

use std::path::{Path, PathBuf};

use config::{InputErrors, YamlDocument};
use nalgebra::{Point2, Vector2};
use sensors::Image;
use serde_json::json;
use terrain_data::{ElevationInspection, Site, SiteSpec};
use world::{MapRectangle, Route, World, ZoneRule};

use super::ElevationFlags;
use super::map_labels::{self, Rgb, blend, round_number};
use crate::picture::save_png;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

const ROUTE: Rgb = [20, 90, 255];
const START: Rgb = [0, 200, 90];
const NO_GO: Rgb = [230, 20, 40];
const SPEED_ZONE: Rgb = [255, 190, 0];
const NAMED_ZONE: Rgb = [150, 110, 255];
const SOFT_SOIL: Rgb = [130, 50, 20];
const WHITE: Rgb = [255; 3];
const BLACK: Rgb = [0; 3];

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.value_name("MISSION|SITE|ELEVATION").help("A mission or a site, bundled or in a file; or elevation files")))]
pub struct Args {
    #[command(flatten)]
    source: ElevationFlags,
    /// Where to save the picture
    #[arg(long, value_name = "FILE.png", default_value = "preview.png")]
    out: PathBuf,
    /// The pixels along the longer side of the map
    #[arg(long, value_name = "N", default_value_t = 1400, value_parser = clap::value_parser!(u16).range(64..=8192))]
    size: u16,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let (world, Plans { routes, named_zones }) = load(args, terminal)?;
    let area = world.ground.base().area();
    let pixel = area.size().max() / f64::from(args.size);
    let size = area.size().map(|side| ((side / pixel).round() as usize).max(1));
    let area = MapRectangle { max: area.min + size.cast() * pixel, ..area };
    let mut map = PreviewImage { picture: sensors::overhead(&world, area, size.into()), area, pixel };

    let [low, high] = world.ground.base().bounds();
    let contour = round_number(f64::from(high - low) / 8.0).max(0.5);
    let has_soil = map.draw_contours_and_soil(&world, contour);
    map_labels::draw_axes(&mut map.picture, area, pixel);
    named_zones.iter().for_each(|ring| map.draw_line(ring, 2.0, NAMED_ZONE));
    for zone in &world.zones {
        let ring: Vec<_> = zone.polygon().exterior().coords().map(|at| Point2::new(at.x, at.y)).collect();
        map.draw_line(&ring, 2.0, if zone.rule == ZoneRule::NoGo { NO_GO } else { SPEED_ZONE });
    }
    for route in &routes {
        map.draw_line(route.waypoints(), 4.5, WHITE);
        map.draw_line(route.waypoints(), 2.5, ROUTE);
        map.draw_line(&[route.point_at(0.0); 2], 13.0, WHITE);
        map.draw_line(&[route.point_at(0.0); 2], 9.0, START);
    }
    let has_zone = |is_no_go| world.zones.iter().any(|zone| (zone.rule == ZoneRule::NoGo) == is_no_go);
    let entries = [
        (!routes.is_empty(), ROUTE, "route".into()),
        (!routes.is_empty(), START, "start of a route".into()),
        (has_zone(true), NO_GO, "no-go zone".into()),
        (has_zone(false), SPEED_ZONE, "speed zone".into()),
        (!named_zones.is_empty(), NAMED_ZONE, "named zone".into()),
        (has_soil, SOFT_SOIL, "soft soil (hatched)".into()),
        (true, [110; 3], format!("contours, {contour} m apart")),
    ];
    let entries: Vec<_> = entries
        .into_iter()
        .filter_map(|(is_shown, colour, text)| is_shown.then_some((colour, text)))
        .collect();
    let bar = round_number(area.size().x.min(1000.0 * pixel) / 4.0);
    map_labels::add_legend(&mut map.picture, &entries, [bar, pixel]);
    save_png(&args.out, &map.picture)?;

    let text =
        format!("saved {:.0} x {:.0} m, north up, to {}", area.size().x, area.size().y, args.out.display());
    terminal.result(&json!({ "file": args.out.display().to_string(), "pixel_m": pixel, "bar_m": bar, "contour_m": contour }), text);
    Ok(ExitStatus::Passed)
}

/// What a mission adds to its site.
#[derive(Default)]
struct Plans {
    routes: Vec<Route>,
    named_zones: Vec<Vec<Point2<f64>>>,
}

fn load(args: &Args, terminal: Terminal) -> Result<(World, Plans), InputErrors> {
    let options = args.source.options();
    let (name, path) = (&options.files[0], Path::new(&options.files[0]));
    let is_yaml = path
        .extension()
        .is_some_and(|extension| ["yaml", "yml"].iter().any(|known| extension.eq_ignore_ascii_case(known)));
    let is_a_name = !path.exists() && !name.contains(['.', '/', '*']);
    let is_site = if is_yaml {
        !YamlDocument::read(path)?.has_key("vehicles")
    } else {
        SiteSpec::bundled().any(|site| site == name)
    };
    let mut warnings = Vec::new();
    let loaded = if is_site {
        (
            Site::open(&SiteSpec::named(super::argument(name)), &mut warnings)?.build(&[], &mut warnings)?,
            Plans::default(),
        )
    } else if is_yaml || is_a_name {
        let mission = missions::load(path, &[])?;
        warnings = mission.warnings;
        let named = mission
            .script
            .zones
            .iter()
            .filter(|(name, _)| mission.world.zones.iter().all(|it| it.name != **name));
        let rings = named.flat_map(|(_, region)| &region.0).map(|polygon| polygon.exterior().coords());
        let named_zones = rings.map(|ring| ring.map(|at| Point2::new(at.x, at.y)).collect()).collect();
        let own = mission.vehicles.into_iter().filter_map(|plan| plan.route);
        (
            mission.world,
            Plans { routes: own.chain(mission.script.routes.into_values()).collect(), named_zones },
        )
    } else {
        (
            ElevationInspection::open(&options, &mut warnings)?.overview(args.size.into(), &mut warnings)?,
            Plans::default(),
        )
    };
    warnings.iter().for_each(|warning| terminal.warn(warning));
    Ok(loaded)
}

struct PreviewImage {
    picture: Image<Rgb>,
    area: MapRectangle,
    pixel: f64,
}

impl PreviewImage {
    fn centre_of(&self, [column, row]: [usize; 2]) -> Point2<f64> {
        Point2::new(self.area.min.x, self.area.max.y)
            + Vector2::new(column as f64 + 0.5, -0.5 - row as f64) * self.pixel
    }

    /// Gives whether there is any soft soil.
    fn draw_contours_and_soil(&mut self, world: &World, interval: f64) -> bool {
        let ([columns, rows], mut has_soil) = (self.picture.size, false);
        for at in (0..rows).flat_map(|row| (0..columns).map(move |column| [column, row])) {
            let point = self.centre_of(at);
            let level = |offset: [f64; 2]| {
                let ground = world.ground.at(point + Vector2::from(offset) * self.pixel)?;
                Some(((ground.height + world.frame.elevation_m) / interval).floor())
            };
            let [Some(here), Some(east), Some(north)] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(level)
            else {
                continue;
            };
            if here != east || here != north {
                blend(&mut self.picture, at, BLACK, 0.22);
            }
            if (at[0] + at[1]) % 10 == 0 && world.footing_at(point).soil.is_some() {
                blend(&mut self.picture, at, SOFT_SOIL, 0.45);
                has_soil = true;
            }
        }
        has_soil
    }

    /// `width` is in pixels.
    fn draw_line(&mut self, points: &[Point2<f64>], width: f64, colour: Rgb) {
        for leg in points.windows(2) {
            let bounds =
                MapRectangle { min: leg[0].inf(&leg[1]), max: leg[0].sup(&leg[1]) }.grown(width * self.pixel);
            let index =
                |offset: f64, axis: usize| ((offset / self.pixel) as usize).min(self.picture.size[axis]);
            let columns = index(bounds.min.x - self.area.min.x, 0)..index(bounds.max.x - self.area.min.x, 0);
            let rows = index(self.area.max.y - bounds.max.y, 1)..index(self.area.max.y - bounds.min.y, 1);
            for at in rows.flat_map(|row| columns.clone().map(move |column| [column, row])) {
                let (offset, along) = (self.centre_of(at) - leg[0], leg[1] - leg[0]);
                let share = (offset.dot(&along) / along.norm_squared().max(1e-12)).clamp(0.0, 1.0);
                blend(
                    &mut self.picture,
                    at,
                    colour,
                    (width / 2.0 + 0.5 - (offset - along * share).norm() / self.pixel).clamp(0.0, 1.0),
                );
            }
        }
    }
}

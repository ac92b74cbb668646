//! `fieldtrial terrain preview`: a site from above, with its zones, soft soil and routes.

use std::path::{Path, PathBuf};

use config::{InputErrors, YamlDocument};
use nalgebra::{Point2, Vector2};
use sensors::Image;
use serde_json::json;
use terrain_data::{ElevationInspection, Site, SiteSpec};
use world::{MapRectangle, Route, World, ZoneRule};

use super::ElevationFlags;
use crate::picture::save_png;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

type Rgb = [u8; 3];

const ROUTE: Rgb = [20, 90, 255];
const START: Rgb = [0, 200, 90];
const NO_GO: Rgb = [230, 20, 40];
const SPEED_ZONE: Rgb = [255, 190, 0];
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
    /// The pixels along its longer side
    #[arg(long, value_name = "N", default_value_t = 1400, value_parser = clap::value_parser!(u16).range(64..=8192))]
    size: u16,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let (world, routes) = load(args, terminal)?;
    let area = world.ground.base().area();
    let pixel = area.size().max() / f64::from(args.size);
    let size = area.size().map(|side| ((side / pixel).round() as usize).max(1));
    let area = MapRectangle { max: area.min + size.cast() * pixel, ..area };
    let mut map = PreviewImage { picture: sensors::overhead(&world, area, size.into()), area, pixel };

    let [low, high] = world.ground.base().bounds();
    let contour = round_number(f64::from(high - low) / 8.0).max(0.5);
    map.draw_contours_and_soil(&world, contour);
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
    let (bar, corner) = (round_number(area.size().x / 4.0), area.min + Vector2::repeat(20.0 * pixel));
    map.draw_line(&[corner, corner + Vector2::x() * bar], 7.0, WHITE);
    map.draw_line(&[corner, corner + Vector2::x() * bar], 3.0, BLACK);
    save_png(&args.out, &map.picture)?;

    let text = format!(
        "saved {:.0} x {:.0} m, north up, to {}\n  the bar is {bar} m long, and contours are {contour} m apart\n  \
         blue: routes, from the green dot; red: no-go zones; yellow: speed zones; brown hatching: soft soil",
        area.size().x,
        area.size().y,
        args.out.display()
    );
    terminal.result(&json!({ "file": args.out.display().to_string(), "pixel_m": pixel, "bar_m": bar, "contour_m": contour }), text);
    Ok(ExitStatus::Passed)
}

fn load(args: &Args, terminal: Terminal) -> Result<(World, Vec<Route>), InputErrors> {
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
            Vec::new(),
        )
    } else if is_yaml || is_a_name {
        let mission = missions::load(path, &[])?;
        warnings = mission.warnings;
        (
            mission.world,
            mission
                .vehicles
                .into_iter()
                .filter_map(|plan| plan.route)
                .chain(mission.script.routes.into_values())
                .collect(),
        )
    } else {
        (
            ElevationInspection::open(&options, &mut warnings)?.overview(args.size.into(), &mut warnings)?,
            Vec::new(),
        )
    };
    warnings.iter().for_each(|warning| terminal.warn(warning));
    Ok(loaded)
}

/// The greatest of 0.1, 0.2, 0.5, 1, 2, 5 and so on that is no more than `most`.
fn round_number(most: f64) -> f64 {
    let numbers = (0..7).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power) / 10.0));
    numbers.take_while(|number| *number <= most).last().unwrap_or(0.1)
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

    fn blend(&mut self, [column, row]: [usize; 2], colour: Rgb, share: f64) {
        let pixel = &mut self.picture.pixels[row * self.picture.size[0] + column];
        *pixel = [0, 1, 2].map(|channel| {
            (f64::from(pixel[channel]) * (1.0 - share) + f64::from(colour[channel]) * share).round() as u8
        });
    }

    fn draw_contours_and_soil(&mut self, world: &World, interval: f64) {
        let [columns, rows] = self.picture.size;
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
                self.blend(at, BLACK, 0.22);
            }
            if (at[0] + at[1]) % 10 == 0 && world.footing_at(point).soil.is_some() {
                self.blend(at, SOFT_SOIL, 0.45);
            }
        }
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
                self.blend(
                    at,
                    colour,
                    (width / 2.0 + 0.5 - (offset - along * share).norm() / self.pixel).clamp(0.0, 1.0),
                );
            }
        }
    }
}

//! Layers that change the shape of the ground, refining its grid where they need to.

use std::f64::consts::TAU;

use geo::{Contains, Polygon};
use input::{Either, Fault, quantity};
use nalgebra::{Point2, Vector2};
use rand::RngExt;
use rstar::primitives::{GeomWithData, Line};
use rstar::{PointDistance, RTree};
use serde::Deserialize;
use world::{Area, Ground, Route};

use super::shapes::{Feature, Shapes, Width};
use super::{Context, Edit};

quantity!(Rise: LENGTH, -100.0..=100.0);
quantity!(Elevation: LENGTH, -11e3..=9e3);
quantity!(Edge: LENGTH, 0.0..=500.0);
quantity!(Depth: LENGTH, 0.01..=10.0);
quantity!(Rms: LENGTH, 0.001..=0.3);

/// In metres. A vertical face leans by this much.
const FINEST: f64 = 0.015;

/// Lines, and the means to find the nearest point on them.
struct Lines<'a> {
    routes: &'a [Route],
    /// Each leg, with the station at which it starts.
    legs: RTree<GeomWithData<Line<[f64; 2]>, f64>>,
}

impl<'a> Lines<'a> {
    fn new(routes: &'a [Route]) -> Self {
        let legs = routes.iter().flat_map(|route| route.waypoints().windows(2).zip(route.stations()));
        let legs =
            legs.map(|(leg, &start)| GeomWithData::new(Line::new(leg[0].into(), leg[1].into()), start));
        Self { routes, legs: RTree::bulk_load(legs.collect()) }
    }

    /// The station of the nearest point within `reach`, and the distance to it.
    fn nearest(&self, point: Point2<f64>, reach: f64) -> Option<(f64, f64)> {
        let at = point.into();
        let near = self.legs.locate_within_distance(at, reach * reach);
        let leg = near.min_by(|a, b| a.distance_2(&at).total_cmp(&b.distance_2(&at)))?;
        let foot = Point2::from(leg.geom().nearest_point(&at));
        Some((leg.data + (foot - Point2::from(leg.geom().from)).norm(), (point - foot).norm()))
    }

    /// Refines the ground within `reach` of the lines, and gives the area of that.
    fn refine(&self, ground: &mut Ground, reach: f64, spacing: f64) -> Option<Area> {
        let (step, margin) = ((reach / 2.0).max(8.0 * spacing), reach + 2.0 * spacing);
        for route in self.routes {
            for station in route.stations_every(step) {
                ground.refine(
                    Area::centred(route.point_at(station), Vector2::repeat(step)).grown(margin),
                    spacing,
                );
            }
        }
        Area::around(self.routes.iter().flat_map(|route| route.waypoints().iter().copied()))
            .map(|area| area.grown(margin))
    }
}

/// Gives the ground within `reach` of a line the height `profile(station, distance, old height)`.
fn reshape_along(
    ground: &mut Ground,
    line: &Route,
    reach: f64,
    spacing: f64,
    profile: impl Fn(f64, f64, f64) -> f64,
) {
    let lines = Lines::new(std::slice::from_ref(line));
    if let Some(area) = lines.refine(ground, reach, spacing) {
        ground.reshape(area, &|point, height| {
            lines
                .nearest(point, reach)
                .map_or(height, |(station, distance)| profile(station, distance, height))
        });
    }
}

/// Refuses detail that would take more than about 400 MB.
fn check_cost<'a>(lines: impl IntoIterator<Item = &'a Route>, reach: f64, spacing: f64) -> Result<(), Fault> {
    const MOST_VERTICES: f64 = 80e6;
    let length: f64 = lines.into_iter().map(Route::length).sum();
    if length * (3.0 * reach + 64.0 * spacing) / (spacing * spacing) <= MOST_VERTICES {
        return Ok(());
    }
    Err(Fault::new(format!("{:.1} km of this is more fine detail than a site can hold", length / 1e3))
        .help("keep it to the part that is driven on"))
}

/// From 1 at distance 0 to 0 at `width`, with no kink.
fn fade(distance: f64, width: f64) -> f64 {
    let share = (distance / width).clamp(0.0, 1.0);
    1.0 - share * share * (3.0 - 2.0 * share)
}

/// Values every so far along a line, read with straight lines between them.
struct Profile {
    step: f64,
    values: Vec<f64>,
}

impl Profile {
    fn sample(line: &Route, spacing: f64, value: impl Fn(f64) -> f64) -> Self {
        let steps = (line.length() / spacing).ceil();
        let step = line.length() / steps;
        Self { step, values: (0..=steps as usize).map(|index| value(index as f64 * step)).collect() }
    }

    fn at(&self, station: f64) -> f64 {
        let index = ((station / self.step) as usize).min(self.values.len() - 2);
        self.values[index]
            + (self.values[index + 1] - self.values[index]) * (station / self.step - index as f64)
    }
}

/// Cuts and fills a road: level across, with the mean height of the 30 m about each point of its centre line.
pub(super) fn grade(ground: &mut Ground, line: &Route, width: f64) {
    const SHOULDER: f64 = 5.0;
    const METRES_EACH_WAY: usize = 15;
    let natural = Profile::sample(line, 1.0, |station| {
        ground.at(line.point_at(station)).map_or(f64::NAN, |at| at.height)
    });
    // The window narrows towards the ends, so that the road meets whatever it joins.
    let mean = |index: usize| {
        let reach = METRES_EACH_WAY.min(index).min(natural.values.len() - 1 - index);
        let known = natural.values[index - reach..=index + reach].iter().filter(|height| !height.is_nan());
        known.clone().sum::<f64>() / known.count() as f64
    };
    let graded = Profile { step: natural.step, values: (0..natural.values.len()).map(mean).collect() };
    reshape_along(ground, line, width / 2.0 + SHOULDER, 1.0, |station, distance, height| {
        let change = (graded.at(station) - height) * fade(distance - width / 2.0, SHOULDER);
        if change.is_nan() { height } else { height + change }
    });
}

/// Raises, lowers or levels an area.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EarthworkSpec {
    from: Shapes,
    level: Option<Either<Level, ToElevation>>,
    /// After any levelling. Negative to dig.
    raise: Option<Rise>,
    /// The width of the slope round the area.
    edge: Option<Edge>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Level {
    /// The mean height of the outline.
    Mean,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ToElevation {
    elevation: Elevation,
}

impl EarthworkSpec {
    pub fn prepare(&self, context: &mut Context) -> Result<Edit, Fault> {
        if self.level.is_none() && self.raise.is_none() {
            return Err(Fault::new("this earthwork changes nothing").help("give it `raise` or `level`"));
        }
        self.prepare_for(self.from.read_polygons("earthwork", [], context)?)
    }

    fn prepare_for(&self, areas: Vec<(Polygon, Feature)>) -> Result<Edit, Fault> {
        let (level, rise) = (self.level.clone(), self.raise.map_or(0.0, |rise| *rise));
        let edge = self.edge.map_or(2.0, |edge| *edge).max(FINEST / 10.0);
        let spacing = (edge / 5.0).max(FINEST);
        let areas: Vec<_> = areas.into_iter().map(|(polygon, feature)| (polygon, feature.lines())).collect();
        check_cost(areas.iter().flat_map(|(_, outline)| outline), edge, spacing)?;
        Ok(Edit::new(move |world| {
            for (polygon, outline) in &areas {
                let level = level.as_ref().map(|level| match level {
                    Either::Short(Level::Mean) => mean_height(&world.ground, outline),
                    Either::Long(ToElevation { elevation }) => **elevation - world.frame.elevation_m,
                });
                let outline = Lines::new(outline);
                let Some(area) = outline.refine(&mut world.ground, edge, spacing) else { continue };
                world.ground.reshape(area, &|point, height| {
                    let target = level.filter(|level| !level.is_nan()).unwrap_or(height) + rise;
                    if polygon.contains(&geo::Point::new(point.x, point.y)) {
                        return target;
                    }
                    outline
                        .nearest(point, edge)
                        .map_or(height, |(_, away)| height + (target - height) * fade(away, edge))
                });
            }
        }))
    }
}

fn mean_height(ground: &Ground, lines: &[Route]) -> f64 {
    let points = lines.iter().flat_map(|line| line.stations_every(1.0).map(|station| line.point_at(station)));
    let heights: Vec<f64> = points.filter_map(|point| Some(ground.at(point)?.height)).collect();
    heights.iter().sum::<f64>() / heights.len() as f64
}

/// An area raised behind vertical faces.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StepSpec {
    from: Shapes,
    height: Rise,
}

impl StepSpec {
    pub fn prepare(&self, context: &mut Context) -> Result<Edit, Fault> {
        let spec = EarthworkSpec {
            from: self.from.clone(),
            level: None,
            raise: Some(self.height),
            edge: Some(Edge(0.0)),
        };
        spec.prepare_for(self.from.read_polygons("step", [], context)?)
    }
}

/// Adds `rise(distance)` to the ground within `reach` of each line.
fn cross_section(
    lines: Vec<Route>,
    reach: f64,
    spacing: f64,
    rise: impl Fn(f64) -> f64 + Send + Sync + 'static,
) -> Result<Edit, Fault> {
    check_cost(&lines, reach, spacing)?;
    Ok(Edit::new(move |world| {
        for line in &lines {
            reshape_along(&mut world.ground, line, reach, spacing, |_, distance, height| {
                height + rise(distance)
            });
        }
    }))
}

/// Half a cylinder, lying along a line.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HalfRoundSpec {
    from: Shapes,
    height: Depth,
}

impl HalfRoundSpec {
    pub fn prepare(&self, context: &mut Context) -> Result<Edit, Fault> {
        let (lines, radius) = (self.from.read_lines("half_round", context)?, *self.height);
        cross_section(lines, radius, (radius / 12.0).max(FINEST), move |off| {
            (radius * radius - off * off).max(0.0).sqrt()
        })
    }
}

/// A V-ditch along a line.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DitchSpec {
    from: Shapes,
    /// At the top.
    width: Width,
    depth: Depth,
}

impl DitchSpec {
    pub fn prepare(&self, context: &mut Context) -> Result<Edit, Fault> {
        let (lines, reach, depth) = (self.from.read_lines("ditch", context)?, *self.width / 2.0, *self.depth);
        cross_section(lines, reach, (reach / 25.0).max(FINEST), move |off| depth * (off / reach - 1.0))
    }
}

/// Random bumps across a track, as on a proving ground's ride course.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RoughTrackSpec {
    from: Shapes,
    width: Width,
    /// Of the height added along the centre line.
    rms: Rms,
    #[serde(default)]
    seed: u64,
}

impl RoughTrackSpec {
    pub fn prepare(&self, context: &mut Context) -> Result<Edit, Fault> {
        const SPACING: f64 = 0.1;
        const VERGE: f64 = 1.0;
        let (lines, half_width) = (self.from.read_lines("rough_track", context)?, *self.width / 2.0);
        check_cost(&lines, half_width + VERGE, SPACING)?;
        let tracks: Vec<_> = lines.into_iter().map(|line| (self.bumps(&line, SPACING / 2.0), line)).collect();
        Ok(Edit::new(move |world| {
            for (bumps, line) in &tracks {
                reshape_along(
                    &mut world.ground,
                    line,
                    half_width + VERGE,
                    SPACING,
                    |station, distance, height| {
                        height + bumps.at(station) * fade(distance - half_width, VERGE)
                    },
                );
            }
        }))
    }

    /// Waves of 0.8 to 18 m, whose power falls with the square of their frequency, as in ISO 8608.
    fn bumps(&self, line: &Route, spacing: f64) -> Profile {
        const WAVES: usize = 48;
        const LEAD_IN: f64 = 2.0;
        let mut random = world::random::stream(self.seed, "rough track");
        let waves: Vec<(f64, f64)> = (0..WAVES)
            .map(|index| {
                (
                    0.8 * libm::pow(18.0 / 0.8, index as f64 / (WAVES - 1) as f64),
                    random.random_range(0.0..TAU),
                )
            })
            .collect();
        let mut bumps = Profile::sample(line, spacing, |station| {
            let sum: f64 = waves
                .iter()
                .map(|(length, phase)| length.sqrt() * libm::sin(TAU * station / length + phase))
                .sum();
            sum * (1.0 - fade(station.min(line.length() - station), LEAD_IN))
        });
        let mean_square =
            bumps.values.iter().map(|rise| rise * rise).sum::<f64>() / bumps.values.len() as f64;
        bumps.values.iter_mut().for_each(|rise| *rise *= *self.rms / mean_square.sqrt().max(1e-9));
        bumps
    }
}

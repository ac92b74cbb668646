//! Layers that change the shape of the ground, refining its grid where they need to.

use std::f64::consts::TAU;

use config::{InputError, ShortOrLong, quantity};
use geo::orient::Direction;
use geo::{Contains, Orient, unary_union};
use rand::RngExt;
use schemars::JsonSchema;
use serde::Deserialize;
use world::{Ground, MapRectangle, Route, WorldEdit};

use super::LayerContext;
use super::budget::LimitedResource;
use super::lines::{LayerLineIndex, points_on};
use super::shapes::{LocalFeature, ShapePurpose, ShapeSource, Width};

quantity!(Rise: LENGTH, -100.0..=100.0);
quantity!(Elevation: LENGTH, -11e3..=9e3);
quantity!(Edge: LENGTH, 0.0..=500.0);
quantity!(Depth: LENGTH, 0.01..=10.0);
quantity!(Rms: LENGTH, 0.001..=0.3);

/// In metres. A vertical face leans by this much.
const FINEST: f64 = 0.015;
/// In metres, on each side of a graded road.
const SHOULDER: f64 = 5.0;

/// Charges for refining the ground along lines, and for going over the heights round each.
pub(super) fn check_cost(
    lines: &[Route],
    reach: f64,
    spacing: f64,
    context: &LayerContext,
) -> Result<(), InputError> {
    let (budget, base) = (context.budget, context.world.ground.base().spacing());
    budget.walk(lines, 200.0 + 20.0 / (reach / 2.0).max(8.0 * spacing))?;
    let length = points_on(lines, 1.0).filter(|point| context.area().contains(*point)).count() as f64;
    if spacing < base {
        let heights = length * (3.0 * reach + 64.0 * spacing) / (spacing * spacing);
        budget.spend(
            LimitedResource::Heights,
            heights.min(context.area().size().product() / (spacing * spacing)),
        )?;
    }
    // Each height is compared with every leg within reach of it.
    budget.spend(LimitedResource::Steps, 60.0 * length * 2.0 * reach / (base * base))?;
    let bounds =
        |line: &Route| MapRectangle::around(line.waypoints().iter().copied()).map(|area| area.grown(reach));
    lines.iter().try_for_each(|line| budget.sweep(bounds(line), 40.0 / (base * base), context.world))
}

pub(super) fn charge_grading(line: &Route, width: f64, context: &LayerContext) -> Result<(), InputError> {
    check_cost(std::slice::from_ref(line), width / 2.0 + SHOULDER, 1.0, context)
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
    fn sample(length: f64, spacing: f64, value: impl Fn(f64) -> f64) -> Self {
        let steps = (length / spacing).ceil();
        let step = length / steps;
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
    const METRES_EACH_WAY: usize = 15;
    // The profile runs on past both ends, so that a road that comes in pieces has no joints.
    let (reach, line) = (width / 2.0 + SHOULDER, std::slice::from_ref(line));
    let lead = reach + METRES_EACH_WAY as f64;
    let natural = Profile::sample(line[0].length() + 2.0 * lead, 1.0, |station| {
        ground.at(line[0].point_at(station - lead)).map_or(f64::NAN, |at| at.height)
    });
    let mean = |index: usize| {
        let window = natural
            .values
            .iter()
            .take(index + METRES_EACH_WAY + 1)
            .skip(index.saturating_sub(METRES_EACH_WAY));
        let known = window.filter(|height| !height.is_nan());
        known.clone().sum::<f64>() / known.count() as f64
    };
    let graded = Profile { step: natural.step, values: (0..natural.values.len()).map(mean).collect() };
    LayerLineIndex::new(line).reshape(ground, reach, 1.0, |foot, height| {
        let change = (graded.at(foot.station + lead) - height) * fade(foot.distance - width / 2.0, SHOULDER);
        if change.is_nan() { height } else { height + change }
    });
}

/// Raises, lowers or levels an area.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EarthworkSpec {
    from: ShapeSource,
    level: Option<ShortOrLong<LevellingTarget, TargetElevationSpec>>,
    /// After any levelling. Negative to dig.
    raise: Option<Rise>,
    /// The width of the slope round the area.
    edge: Option<Edge>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum LevellingTarget {
    /// The mean height of the outline.
    Mean,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TargetElevationSpec {
    elevation: Elevation,
}

impl EarthworkSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        if self.level.is_none() && self.raise.is_none() {
            return Err(InputError::new("this earthwork changes nothing").help("give it `raise` or `level`"));
        }
        self.prepare_for("earthwork", context)
    }

    fn prepare_for(&self, kind: &'static str, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let (level, rise) = (self.level.clone(), self.raise.map_or(0.0, |rise| *rise));
        let edge = self.edge.map_or(2.0, |edge| *edge).max(FINEST / 10.0);
        let spacing = (edge / 5.0).max(FINEST);
        let parts = self.from.read_polygons(ShapePurpose::new(kind), [], context)?;
        let parts: Vec<_> = parts.iter().map(|(polygon, _)| polygon.orient(Direction::Default)).collect();
        // Each area of the union, and which of the outlines are its own.
        let (mut areas, mut outlines) = (Vec::new(), Vec::new());
        for polygon in if parts.len() > 1 { unary_union(&parts).0 } else { parts } {
            let first = outlines.len();
            outlines.extend(LocalFeature::plain(polygon.clone()).lines());
            areas.push((polygon, first..outlines.len()));
        }
        check_cost(&outlines, edge, spacing, context)?;
        for (polygon, _) in &areas {
            let steps = geo::CoordsIter::coords_count(polygon) as f64
                * context.world.ground.base().spacing().powi(-2);
            context.budget.sweep(MapRectangle::of(polygon), steps, context.world)?;
        }
        Ok(WorldEdit::new(move |world| {
            let lines = LayerLineIndex::new(&outlines);
            lines.refine(&mut world.ground, edge, spacing);
            for (polygon, own) in &areas {
                let level = level.as_ref().map(|level| match level {
                    ShortOrLong::Short(LevellingTarget::Mean) => {
                        mean_height(&world.ground, &outlines[own.clone()])
                    }
                    ShortOrLong::Long(TargetElevationSpec { elevation }) => {
                        **elevation - world.frame.elevation_m
                    }
                });
                let Some(area) = MapRectangle::of(polygon) else { continue };
                world.ground.reshape(area.grown(edge), &|point, height| {
                    let target = level.filter(|level| !level.is_nan()).unwrap_or(height) + rise;
                    if polygon.contains(&geo::Point::new(point.x, point.y)) {
                        return target;
                    }
                    let foot = lines.nearest(point, edge).filter(|foot| own.contains(&foot.route));
                    foot.map_or(height, |foot| height + (target - height) * fade(foot.distance, edge))
                });
            }
        }))
    }
}

fn mean_height(ground: &Ground, lines: &[Route]) -> f64 {
    let heights: Vec<f64> =
        points_on(lines, 1.0).filter_map(|point| Some(ground.at(point)?.height)).collect();
    heights.iter().sum::<f64>() / heights.len() as f64
}

/// An area raised behind vertical faces.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct StepSpec {
    from: ShapeSource,
    height: Rise,
}

impl StepSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let spec = EarthworkSpec {
            from: self.from.clone(),
            level: None,
            raise: Some(self.height),
            edge: Some(Edge(0.0)),
        };
        spec.prepare_for("step", context)
    }
}

/// Adds `rise(distance)` to the ground within `reach` of each line.
fn cross_section(
    lines: Vec<Route>,
    [reach, spacing]: [f64; 2],
    context: &LayerContext,
    rise: impl Fn(f64) -> f64 + Send + Sync + 'static,
) -> Result<WorldEdit, InputError> {
    check_cost(&lines, reach, spacing, context)?;
    Ok(WorldEdit::new(move |world| {
        LayerLineIndex::new(&lines)
            .reshape(&mut world.ground, reach, spacing, |foot, height| height + rise(foot.distance));
    }))
}

/// Half a cylinder, lying along a line.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct HalfRoundObstacleSpec {
    from: ShapeSource,
    height: Depth,
}

impl HalfRoundObstacleSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let (lines, radius) = (self.from.read_lines("half_round", context)?, *self.height);
        cross_section(lines, [radius, (radius / 12.0).max(FINEST)], context, move |off| {
            (radius * radius - off * off).max(0.0).sqrt()
        })
    }
}

/// A V-ditch along a line.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct DitchSpec {
    from: ShapeSource,
    /// At the top.
    width: Width,
    depth: Depth,
}

impl DitchSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let (lines, reach, depth) = (self.from.read_lines("ditch", context)?, *self.width / 2.0, *self.depth);
        cross_section(lines, [reach, (reach / 25.0).max(FINEST)], context, move |off| {
            depth * (off / reach - 1.0)
        })
    }
}

/// Random bumps across a track, as on a proving ground's ride course.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RoughTrackSpec {
    from: ShapeSource,
    width: Width,
    /// Of the height added along the centre line.
    rms: Rms,
    #[serde(default)]
    seed: u64,
}

impl RoughTrackSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        const SPACING: f64 = 0.1;
        const VERGE: f64 = 1.0;
        let (lines, half_width) = (self.from.read_lines("rough_track", context)?, *self.width / 2.0);
        check_cost(&lines, half_width + VERGE, SPACING, context)?;
        context.budget.walk(&lines, 20_000.0)?;
        let bumps: Vec<_> = lines.iter().map(|line| self.bumps(line, SPACING / 2.0)).collect();
        Ok(WorldEdit::new(move |world| {
            LayerLineIndex::new(&lines).reshape(
                &mut world.ground,
                half_width + VERGE,
                SPACING,
                |foot, height| {
                    let station = foot.station.clamp(0.0, lines[foot.route].length());
                    height + bumps[foot.route].at(station) * fade(foot.distance - half_width, VERGE)
                },
            );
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
        let mut bumps = Profile::sample(line.length(), spacing, |station| {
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

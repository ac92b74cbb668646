//! The mobility at one point, from the balance of forces and from the shape of the ground.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_1_SQRT_2;

use nalgebra::{Point2, Vector2};
use vehicles::{GroundModel, Trafficability};
use world::cover::GroundConditions;
use world::{GRAVITY, World, Zone, ZoneRule};

use crate::underside::Underside;
use crate::unloading::Unloading;
use crate::{Limit, Mobility, objects};

/// In m/s. Faster than this, a vehicle pushes a wave over itself.
const FORDING_SPEED: f64 = 1.5;
/// In g: the most that a bump may accelerate it upwards.
const ROUGHEST: f64 = 0.5;
/// A vehicle that leans on its springs tips over at this share of its static stability factor.
const TIPPING: f64 = 0.85;

/// Judges the points of one world for one vehicle.
pub struct MobilityAssessor<'a> {
    /// The width of the cell that a point stands for.
    pub(crate) cell: f64,
    model: &'a GroundModel,
    world: &'a World,
    zones: &'a [&'a Zone],
    /// By the surface, the soil and the step of its strength.
    known: BTreeMap<(u8, u8, i32), Trafficability>,
    underside: Underside,
    axles: [f64; 2],
    unloading: Unloading,
}

impl<'a> MobilityAssessor<'a> {
    /// `zones` are those that bind the vehicle.
    pub fn new(model: &'a GroundModel, world: &'a World, zones: &'a [&'a Zone]) -> Self {
        let spec = model.spec();
        let standing = || spec.axles.iter().filter(|axle| axle.lift.is_none()).map(|axle| *axle.x);
        let axles = [standing().fold(f64::MAX, f64::min), standing().fold(f64::MIN, f64::max)];
        let underside = Underside::of(model, axles);
        Self {
            cell: 0.0,
            model,
            world,
            zones,
            known: BTreeMap::new(),
            underside,
            axles,
            unloading: Unloading::of(model),
        }
    }

    /// For a vehicle that drives in a unit direction, or else up the slope. `None` where the ground is unknown.
    pub fn at(&mut self, point: Point2<f64>, direction: Option<Vector2<f64>>) -> Option<Mobility> {
        let (model, world) = (self.model, self.world);
        let height = world.ground.at(point)?.height;
        let rise =
            |offset: Vector2<f64>| world.ground.at(point + offset).map_or(0.0, |it| it.height - height);
        let half_base = (self.axles[1] - self.axles[0]) / 2.0;
        let slope = Vector2::from(
            [Vector2::x(), Vector2::y()]
                .map(|axis| (rise(axis * half_base) - rise(-axis * half_base)) / (2.0 * half_base)),
        );
        let ahead = direction.or(slope.try_normalize(1e-9)).unwrap_or(Vector2::x());
        let (grade, side_grade) =
            (slope.dot(&ahead), direction.map_or(slope.norm(), |it| it.perp(&slope).abs()));
        let (ground, water_depth, weight) =
            (self.ground_at(point), world.water_depth_at(point), model.mass() * GRAVITY);
        let stopped = |limit| Some(Mobility { speed: 0.0, limit });

        if self.zones.iter().any(|zone| zone.rule == ZoneRule::NoGo && zone.contains(point)) {
            return stopped(Limit::NoGoZone);
        }
        if world.cover.surface_at(point).is_impassable || water_depth > model.wading_depth() {
            return stopped(Limit::Water);
        }
        let Some(of_plants) = objects::resistance(model, world, point.coords.push(height).into(), self.cell)
        else {
            return stopped(Limit::Obstacle);
        };
        let (cos, of_plants) = (1.0 / (1.0 + grade * grade).sqrt(), of_plants / weight);
        let needed = |grade: f64| weight * ((grade + ground.resistance) * cos + of_plants);
        let (under_wheels, grip) = self.under_wheels(point, ahead, half_base).unwrap_or((grade, 1.0));
        let climb = grade.max(under_wheels).max(0.0) + of_plants / cos;
        if climb >= ground.steepest_grade.min(ground.steepest_grade * grip)
            || needed(grade) >= model.tractive_force(0.0)
        {
            let is_soft = ground.sinkage > 0.0 && (ground.steepest_grade < 0.15 || ground.resistance > grade);
            return stopped(if of_plants > grade.max(0.05) {
                Limit::Vegetation
            } else if is_soft {
                Limit::SoftGround
            } else {
                Limit::Slope
            });
        }
        if side_grade > TIPPING * model.half_track() / model.centre_of_mass().z {
            return stopped(Limit::Slope);
        }
        let turns = [[1.0, 0.0], [0.0, 1.0], [FRAC_1_SQRT_2; 2], [FRAC_1_SQRT_2, -FRAC_1_SQRT_2]];
        let ways = turns.map(|[cos, sin]| ahead * cos + Vector2::new(-ahead.y, ahead.x) * sin);
        let is_hit = |way: &Vector2<f64>| {
            self.underside.gap(world, point, *way).is_some_and(|gap| gap < ground.sinkage)
        };
        if ways[..if direction.is_some() { 1 } else { ways.len() }].iter().any(is_hit) {
            return stopped(Limit::Clearance);
        }

        // The speed made good is the harmonic mean of those up, across and down the slope.
        let powered = 3.0
            / [grade, 0.0, -grade].map(|grade| self.speed_against(needed(grade)).recip()).iter().sum::<f64>();
        let under_axles = f64::midpoint(rise(ahead * half_base * cos), rise(-ahead * half_base * cos));
        let curvature = 2.0 * under_axles.abs() / (half_base * half_base);
        let limits = [
            (model.top_speed(), Limit::TopSpeed),
            (if powered < 0.95 * model.top_speed() { powered } else { f64::INFINITY }, Limit::Power),
            ((ROUGHEST * GRAVITY / curvature).sqrt(), Limit::Bumps),
            (if water_depth > 0.0 { FORDING_SPEED } else { f64::INFINITY }, Limit::Fording),
            (Zone::speed_limit_on(self.zones.iter().copied(), [point; 2]), Limit::SpeedZone),
        ];
        limits
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(speed, limit)| Mobility { speed: speed as f32, limit })
    }

    /// The mean grade at its four outer wheels, and the share of its traction that it keeps on them.
    fn under_wheels(&self, point: Point2<f64>, ahead: Vector2<f64>, half_base: f64) -> Option<(f64, f64)> {
        let half_track = self.model.half_track();
        let (mut grade, mut twist, mut side_grade) = (0.0, 0.0, 0.0);
        for [front, left] in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
            let ground = self.world.ground.at(point
                + ahead * front * half_base
                + Vector2::new(-ahead.y, ahead.x) * left * half_track)?;
            grade += ground.slope.dot(&ahead) / 4.0;
            twist += ground.height * front * left;
            side_grade += ground.height * left / (4.0 * half_track);
        }
        let lost =
            self.unloading.per_twist * f64::abs(twist) + self.unloading.per_side_grade * f64::abs(side_grade);
        Some((grade, (1.0 - lost).max(0.01)))
    }

    fn ground_at(&mut self, point: Point2<f64>) -> Trafficability {
        /// Strengths are rounded to steps of 4 %, so that few have to be worked out.
        const STEP: f64 = 1.04;
        let (cover, footing) = (&self.world.cover, self.world.footing_at(point));
        let strength = footing.soil.and_then(|soil| self.world.soil_strength_at(soil, point));
        let step = strength.map_or(0, |share| (libm::log(share) / libm::log(STEP)).round() as i32);
        *self.known.entry((cover.surface_map.at(point), cover.soil_map.at(point), step)).or_insert_with(
            || {
                let soil = footing.soil.map(|soil| soil.at_strength(STEP.powi(step)));
                self.model.trafficability(&GroundConditions { soil: soil.as_ref(), ..footing })
            },
        )
    }

    /// The highest at which its motors overcome a force and the air.
    fn speed_against(&self, force: f64) -> f64 {
        const HALF_AIR_DENSITY: f64 = 0.6;
        let (model, drag_area) = (self.model, *self.model.spec().chassis.drag_area);
        let reaches =
            |speed: f64| model.tractive_force(speed) > force + HALF_AIR_DENSITY * drag_area * speed * speed;
        let [mut low, mut high] = [0.0, model.top_speed()];
        for _ in 0..7 {
            let middle = f64::midpoint(low, high);
            *(if reaches(middle) { &mut low } else { &mut high }) = middle;
        }
        f64::midpoint(low, high)
    }
}

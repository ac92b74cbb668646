//! The speed that Nav2 is told to keep to, since it reads neither the target speed nor the zones.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Point2, Rotation2, Vector2};
use sim_node::Simulation;
use world::{Motion, Zone, ZoneRule};

/// In m/s². `speed_deviation` allows braking as gentle as this, if it ends at most `LONGEST_LEAD` before a zone.
const BRAKING: f64 = 1.0;
/// In metres.
const LONGEST_LEAD: f64 = 7.0;
/// A vehicle's speed lags behind its command. So each lower speed is asked for this many seconds early, and a zone's
/// limit twice as early.
const LEAD_TIME: f64 = 1.5;
/// In how many straight steps the way ahead is searched.
const STEPS: u8 = 64;

/// The highest speed from which a vehicle can slow down for each speed zone on its route or its present course.
/// It is infinite where there is none.
pub(super) fn for_zones(vehicle: usize, simulation: &Simulation) -> f64 {
    let (orders, motion, around) =
        (simulation.orders(vehicle), simulation.motion(vehicle), simulation.surroundings(vehicle));
    let zones: Vec<_> = around.zones_on_ground().filter(|zone| zone.rule != ZoneRule::NoGo).collect();
    if zones.is_empty() {
        return f64::INFINITY;
    }
    let fastest = orders.speed.max(motion.velocity.norm());
    let step = (LONGEST_LEAD + fastest * fastest / (2.0 * BRAKING)) / f64::from(STEPS);
    let along = |way: &dyn Fn(f64) -> Point2<f64>| {
        let allowed = |distance: f64| {
            let limit = Zone::speed_limit_on(zones.iter().copied(), [way(distance), way(distance + step)]);
            if limit.is_finite() { approach_speed(limit, distance) } else { limit }
        };
        (0..STEPS).map(|index| allowed(f64::from(index) * step)).fold(f64::INFINITY, f64::min)
    };
    let on_route = orders.route_in_force(false).map(|(route, progress)| {
        along(&|ahead| route.point_at((progress.station() + ahead).min(route.length())))
    });
    along(&|ahead| on_course(&motion, ahead)).min(on_route.unwrap_or(f64::INFINITY))
}

/// The speed so many metres before a zone.
fn approach_speed(limit: f64, distance: f64) -> f64 {
    let squared = |lead: f64| limit * limit + 2.0 * BRAKING * (distance - lead).max(0.0);
    let lag = BRAKING * LEAD_TIME;
    // It solves v² = squared(LEAD_TIME * (limit + v)).
    let early = (lag * lag + squared(LEAD_TIME * limit)).sqrt() - lag;
    early.max(squared(LONGEST_LEAD).sqrt())
}

/// Where a vehicle will be after so many metres, if it keeps to its present curve for up to a quarter turn.
fn on_course(motion: &Motion, distance: f64) -> Point2<f64> {
    /// In m/s. A slower vehicle is taken to go straight ahead.
    const MOVING: f64 = 0.1;
    let velocity = motion.velocity_in_world().xy();
    let Some(direction) = velocity.try_normalize(MOVING) else {
        return motion.position() + Rotation2::new(motion.yaw()) * Vector2::x() * distance;
    };
    let curvature = motion.angular_velocity.z / velocity.norm();
    let half_turn = (curvature * distance).clamp(-FRAC_PI_2, FRAC_PI_2) / 2.0;
    let chord = if half_turn.abs() < 1e-6 { distance } else { 2.0 * libm::sin(half_turn) / curvature };
    motion.position() + Rotation2::new(half_turn) * direction * chord
}

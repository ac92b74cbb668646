//! The value of each signal that a formula can name.

use geo::{Distance, Euclidean, Polygon};
use nalgebra::{Point2, Point3, Vector2};
use record::{Event, Gauges};
use tasks::{PolygonSet, Signal};

use crate::metrics::meter::MeterContext;

const TRUE: f64 = f64::INFINITY;

fn truth(is_true: bool) -> f64 {
    if is_true { TRUE } else { -TRUE }
}

/// At the present sample, in SI units. It is NaN for one that only [`from_gauges`] gives.
pub(super) fn value(signal: &Signal, context: &MeterContext) -> f64 {
    let (run, vehicle) = (context.situation, context.vehicle());
    let (motion, script) = (&vehicle.motion, &run.manifest.script);
    match signal {
        Signal::Time => run.tick.seconds(),
        Signal::X => motion.point().x,
        Signal::Y => motion.point().y,
        Signal::Z => motion.point().z,
        Signal::Speed => context.speed(motion),
        Signal::ForwardSpeed => motion.velocity.x,
        Signal::TurnRate => motion.angular_velocity.z,
        Signal::Acceleration => Vector2::from(vehicle.acceleration).norm(),
        Signal::Tilt => motion.tilt(),
        Signal::RouteDeviation => {
            let route = vehicle.orders.route_in_force(context.drifts());
            route
                .filter(|(_, progress)| !progress.has_passed_end())
                .map_or(0.0, |(_, progress)| progress.deviation())
        }
        Signal::Slip | Signal::Sinkage | Signal::WaterDepth | Signal::EnergyUsed | Signal::EnergyLeft => {
            f64::NAN
        }
        Signal::DistanceToBodies(bodies) => {
            least(run.encounters(context.index, bodies).iter().map(|it| it.distance()))
        }
        Signal::TimeToCollision(bodies) => {
            least(run.encounters(context.index, bodies).iter().map(|it| it.time_to_collision()))
        }
        Signal::DistanceToPlace(name) => script
            .places
            .get(name)
            .map_or(f64::NAN, |place| (Point2::from(*place) - context.position()).norm()),
        Signal::DistanceToZone(name) => script.zones.get(name).map_or(f64::NAN, |zone| {
            let outline = outline(context);
            least(zone.0.iter().map(|polygon| Euclidean.distance(&outline, polygon)))
        }),
        Signal::Inside(name) => {
            script.zones.get(name).map_or(f64::NAN, |zone| depth_in(zone, context.position()))
        }
        Signal::Stopped => truth(motion.is_at_rest()),
        Signal::Sent(_) | Signal::Fired(_) => truth(false),
        Signal::InPhase(name) => {
            truth(run.phase(name).is_some_and(|it| it.start_s.is_some() && it.end_s.is_none()))
        }
    }
}

/// For all the samples since the reading before.
pub(super) fn from_gauges(signal: &Signal, gauges: &Gauges) -> Option<f64> {
    match signal {
        Signal::Slip => gauges.slip,
        Signal::Sinkage => gauges.sinkage,
        Signal::WaterDepth => gauges.water_depth,
        Signal::EnergyUsed => Some(gauges.energy_used),
        Signal::EnergyLeft => gauges.energy_left,
        _ => None,
    }
}

/// For the latest sample, if an event changes that.
pub(super) fn from_event(signal: &Signal, event: &Event) -> Option<f64> {
    match (signal, event) {
        (Signal::Sent(own), Event::Signal { name })
        | (Signal::Fired(own), Event::Fired { name })
        | (Signal::InPhase(own), Event::PhaseBegan { name }) => (own == name).then_some(TRUE),
        _ => None,
    }
}

/// The unit in which people are shown a signal, and its size.
pub(super) fn unit(signal: &Signal) -> (&'static str, f64) {
    match signal {
        Signal::Time | Signal::TimeToCollision(_) => ("s", 1.0),
        Signal::Speed | Signal::ForwardSpeed => ("m/s", 1.0),
        Signal::TurnRate => ("deg/s", 1_f64.to_radians()),
        Signal::Acceleration => ("m/s2", 1.0),
        Signal::Tilt => ("deg", 1_f64.to_radians()),
        Signal::Slip => ("%", 0.01),
        Signal::EnergyUsed | Signal::EnergyLeft => ("J", 1.0),
        _ => ("m", 1.0),
    }
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, f64::min)
}

/// Of the vehicle's body, as seen from above.
fn outline(context: &MeterContext) -> Polygon {
    let [min, max] = context.situation.manifest.tasks[context.index].body;
    let corners = [[min[0], min[1]], [max[0], min[1]], [max[0], max[1]], [min[0], max[1]]];
    let placed = corners.map(|[x, y]| context.vehicle().motion.world_from_body * Point3::new(x, y, 0.0));
    Polygon::new(placed.iter().map(|corner| (corner.x, corner.y)).collect(), Vec::new())
}

/// The distance from the edge, which is negative outside.
fn depth_in(zone: &PolygonSet, point: Point2<f64>) -> f64 {
    let rings = zone.0.iter().flat_map(|polygon| [polygon.exterior()].into_iter().chain(polygon.interiors()));
    let distance = least(rings.map(|ring| Euclidean.distance(&geo::Point::new(point.x, point.y), ring)));
    distance.max(f64::MIN_POSITIVE) * if zone.contains(point) { 1.0 } else { -1.0 }
}

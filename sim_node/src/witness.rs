//! What the assessment must know of the world and cannot tell from the tracks: who saw what, and what was how near.

use agents::Mate;
use missions::Mission;
use nalgebra::{Point2, Point3, Vector2};
use record::{CLEARANCE_RANGE, Event};
use vehicles::{Party, Vehicle};
use world::World;
use world::objects::{Class, Object};

use crate::sensing::mover_id;

/// A `Sighted` for each actor that each vehicle's sensors could see.
pub(crate) fn sightings(mission: &Mission, vehicles: &[Vehicle], world: &World, events: &mut Vec<Event>) {
    for actor in 0..mission.actors.len() {
        let Some(object) = world.movers.get(mover_id(vehicles.len() + actor)) else { continue };
        for (vehicle, plan) in mission.vehicles.iter().enumerate() {
            let pose = vehicles[vehicle].motion().world_from_body;
            if plan.sensors.iter().any(|mounted| mounted.sensor.sees(object, world, &pose, mover_id(vehicle)))
            {
                events.push(Event::Sighted { vehicle, actor });
            }
        }
    }
}

/// An `Exposed` for each vehicle that an actor on watch has in sight, in a look that stands for `period`.
pub(crate) fn exposures(mission: &Mission, world: &World, period: f64, events: &mut Vec<Event>) {
    let count = mission.vehicles.len();
    for (actor, plan) in mission.actors.iter().enumerate() {
        let Some((range, observer)) = plan.sight.zip(world.movers.get(mover_id(count + actor))) else {
            continue;
        };
        for (vehicle, body) in
            (0..count).filter_map(|vehicle| Some((vehicle, world.movers.get(mover_id(vehicle))?)))
        {
            let seconds = period * sensors::share_seen_from(observer, range, body, world);
            events.extend((seconds > 0.0).then_some(Event::Exposed { vehicle, actor, seconds }));
        }
    }
}

/// The distance from a reported position to the nearest scenery or vehicle of the class, if any is about.
pub(crate) fn from_known(
    class: Class,
    position: Point2<f64>,
    vehicles: &[Vehicle],
    world: &World,
) -> Option<f64> {
    /// In metres.
    const ABOUT: f64 = 100.0;
    let near = world.scenery.near(position.coords.push(world.ground.at(position)?.height).into(), ABOUT);
    let middle = |object: &Object| object.in_world(object.mesh.bounds().centre()).xy();
    let scenery = near.into_iter().filter(|object| object.class == class).map(middle);
    let own = vehicles.iter().filter(|_| class == Class::Vehicle).map(|vehicle| vehicle.motion().position());
    scenery.chain(own).map(|point| (point - position).norm()).min_by(f64::total_cmp)
}

/// For each vehicle, the thing that is nearest to it and the least distance recorded since that has been so.
pub(crate) struct Clearances(Vec<Option<(Party, f64)>>);

impl Clearances {
    pub fn new(vehicles: usize) -> Self {
        Self(vec![None; vehicles])
    }

    pub fn measure(
        &mut self,
        mission: &Mission,
        vehicles: &[Vehicle],
        mates: &[Mate],
        world: &World,
        events: &mut Vec<Event>,
    ) {
        /// In metres: a smaller change is not worth an entry.
        const RESOLUTION: f64 = 0.005;
        for (vehicle, recorded) in self.0.iter_mut().enumerate() {
            let Some((party, distance)) = nearest(vehicle, vehicles, mates, world) else {
                *recorded = None;
                continue;
            };
            if recorded.is_none_or(|(before, least)| before != party || distance < least - RESOLUTION) {
                *recorded = Some((party, distance));
                events.push(Event::Neared { vehicle, other: mission.name_of(party, world), distance });
            }
        }
    }
}

/// For a ground vehicle it is as seen from above, among the things that reach to the height of the body.
/// To or from a craft, it is the shortest way between the two.
fn nearest(vehicle: usize, vehicles: &[Vehicle], mates: &[Mate], world: &World) -> Option<(Party, f64)> {
    let own = &mates[vehicle];
    let (pose, reach) = (own.motion.world_from_body, own.half_size.norm() + CLEARANCE_RANGE);
    let (body, is_craft) = (&vehicles[vehicle], |index: usize| vehicles[index].as_craft().is_some());
    let centre = pose * Point3::new(0.0, 0.0, own.height / 2.0);
    let to_object = |object: &Object| {
        if is_craft(vehicle) {
            return (
                Party::Object(object.id),
                from_triangles(body, &object.triangles_in_the_way(body.medium(), centre, reach)),
            );
        }
        let triangles = object.solid_triangles(centre, reach).into_iter();
        let in_body = triangles.map(|corners| corners.map(|corner| pose.inverse_transform_point(&corner)));
        let level = in_body.filter(|corners| {
            corners.iter().any(|corner| corner.z > 0.0) && corners.iter().any(|corner| corner.z < own.height)
        });
        let distances =
            level.map(|corners| from_box(own.half_size, &corners.map(|corner| corner.coords.xy())));
        (Party::Object(object.id), distances.fold(f64::INFINITY, f64::min))
    };
    let to_vehicle = |(index, mate): (usize, &Mate)| {
        if is_craft(vehicle) || is_craft(index) {
            return (Party::Vehicle(index), between(body, &vehicles[index]));
        }
        let corner = |corner: Vector2<f64>| {
            own.sees((mate.motion.world_from_body * Point3::from(corner.push(0.0))).xy())
        };
        (Party::Vehicle(index), from_box(own.half_size, &corners(mate.half_size).map(corner)))
    };
    let objects = world.scenery.near(centre, reach).into_iter().chain(world.movers.all()).map(to_object);
    let others = mates.iter().enumerate().filter(|(index, _)| *index != vehicle).map(to_vehicle);
    objects
        .chain(others)
        .filter(|(_, distance)| *distance < CLEARANCE_RANGE)
        .min_by(|a, b| a.1.total_cmp(&b.1))
}

fn from_triangles(vehicle: &Vehicle, triangles: &[[Point3<f64>; 3]]) -> f64 {
    let solids = vehicle.solids();
    let distances = triangles
        .iter()
        .flat_map(|corners| solids.iter().map(|(pose, solid)| solid.distance_to_triangle(pose, corners)));
    distances.fold(f64::INFINITY, f64::min)
}

/// Infinite if that is surely beyond the range of clearances.
fn between(first: &Vehicle, second: &Vehicle) -> f64 {
    if (first.motion().point() - second.motion().point()).norm()
        > first.reach() + second.reach() + CLEARANCE_RANGE
    {
        return f64::INFINITY;
    }
    let (own, others) = (first.solids(), second.solids());
    let distances = own
        .iter()
        .flat_map(|(pose, solid)| others.iter().map(|(at, other)| solid.distance_to(pose, other, at)));
    distances.fold(f64::INFINITY, f64::min)
}

fn corners(half_size: Vector2<f64>) -> [Vector2<f64>; 4] {
    [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
        .map(|signs| half_size.component_mul(&Vector2::from(signs)))
}

/// From a box about the origin to the outline of a polygon outside it.
fn from_box(half_size: Vector2<f64>, polygon: &[Vector2<f64>]) -> f64 {
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let of_edge = |(start, end): (&Vector2<f64>, &Vector2<f64>)| {
        let along = end - start;
        let to_corner = |corner: Vector2<f64>| {
            let share = (corner - start).dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE);
            (start + along * share.clamp(0.0, 1.0) - corner).norm()
        };
        let to_start = (start.abs() - half_size).sup(&Vector2::zeros()).norm();
        corners(half_size).map(to_corner).into_iter().fold(to_start, f64::min)
    };
    edges.map(of_edge).fold(f64::INFINITY, f64::min)
}

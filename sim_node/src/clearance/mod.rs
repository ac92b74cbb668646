//! How near each vehicle's body comes to scenery, actors and other vehicles, between samples too.

mod footprint;
mod sweep;

use std::cell::Cell;

use nalgebra::{Isometry3, Point3, Vector3};
use record::{CLEARANCE_RANGE, Event};
use scenario::Scenario;
use sensors::mover_id;
use vehicles::{ContactPartner, Vehicle};
use world::objects::Object;
use world::{Motion, Tick, World};

use self::footprint::Footprint;
use self::sweep::{SweptMotion, least_distance};
use crate::vehicle::SimulatedVehicle;

type Triangle = [Point3<f64>; 3];

/// So many are measured before the rest are checked against the distance that has been found.
const TRIANGLES_AT_ONCE: usize = 8;

/// What has been measured so far.
#[derive(Clone, Default)]
pub(crate) struct ClearanceMonitor {
    /// When it last measured, and the motions then of the vehicles and of the actors that were there.
    last: Option<(Tick, Vec<Option<Motion>>)>,
    /// For each vehicle, the mover that is nearest to it and the least distance recorded since that has been so.
    recorded: Vec<Option<(ContactPartner, f64)>>,
    /// For each vehicle, the distance below which scenery is recorded. Only the least in a phase is scored, so all that
    /// is further than that need not be measured.
    scenery_limits: Vec<f64>,
}

impl ClearanceMonitor {
    /// The next measurement is recorded even if it is no less than the last, as a new phase needs.
    pub fn restart(&mut self) {
        self.recorded.clear();
        self.scenery_limits.clear();
    }

    /// Gives the events for the time since the last call. `actors` are in the mission's order.
    pub fn measure(
        &mut self,
        now: Tick,
        scenario: &Scenario,
        vehicles: &[SimulatedVehicle],
        actors: impl Iterator<Item = Option<Motion>>,
        world: &World,
    ) -> Vec<Event> {
        /// In metres: a smaller change is not worth an entry.
        const RESOLUTION: f64 = 0.005;
        const SCENERY_RESOLUTION: f64 = 0.001;
        let motions: Vec<_> = vehicles.iter().map(|vehicle| Some(vehicle.motion())).chain(actors).collect();
        let (then, before) = self.last.replace((now, motions.clone())).unwrap_or((now, motions.clone()));
        let sweep = |(index, (before, after)): (usize, (Option<Motion>, &Option<Motion>))| {
            let sweep = SweptMotion::new(before, (*after)?, Tick(now.0 - then.0).seconds());
            // An actor turns at once at a corner of its route, and so sweeps nothing by turning.
            Some(if index < vehicles.len() { sweep } else { sweep.without_turning() })
        };
        let sweeps: Vec<_> = before.into_iter().zip(&motions).enumerate().map(sweep).collect();
        let scene = MovingBodies { vehicles, sweeps: &sweeps, world };
        self.recorded.resize(vehicles.len(), None);
        self.scenery_limits.resize(vehicles.len(), CLEARANCE_RANGE);
        let mut events = Vec::new();
        for (vehicle, (recorded, limit)) in self.recorded.iter_mut().zip(&mut self.scenery_limits).enumerate()
        {
            let Some(body) = scene.body(vehicle) else { continue };
            let scenery = body.nearest_scenery(world, *limit);
            *limit = match scenery {
                Some((_, distance)) if distance > 0.0 => {
                    (distance - SCENERY_RESOLUTION).max(f64::MIN_POSITIVE)
                }
                Some(_) => 0.0,
                None => *limit,
            };
            let near = scene.distances_to_movers(vehicle, &body);
            let nearest = near.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1));
            let news = nearest.filter(|(party, distance)| {
                recorded.is_none_or(|(before, least)| {
                    before != *party || *distance < least - RESOLUTION || *distance == 0.0 && least > 0.0
                })
            });
            *recorded = nearest.and(news.or(*recorded));
            let is_moving = !vehicles[vehicle].motion().is_at_rest();
            let touches = near.iter().copied().filter(|&(party, distance)| {
                let is_actor = matches!(party, ContactPartner::Object(id) if world.movers.get(id).is_some());
                is_moving && is_actor && distance == 0.0 && news != Some((party, distance))
            });
            events.extend(scenery.into_iter().chain(news).chain(touches).map(|(party, distance)| {
                Event::Neared {
                    vehicle,
                    other: scenario.name_of(party, world),
                    actor: scenario.actor_of(party),
                    distance,
                }
            }));
        }
        events
    }
}

/// Everything, from one measurement to the next.
struct MovingBodies<'a> {
    vehicles: &'a [SimulatedVehicle],
    /// Those of the vehicles, and then of the actors.
    sweeps: &'a [Option<SweptMotion>],
    world: &'a World,
}

impl MovingBodies<'_> {
    fn body(&self, own: usize) -> Option<SweptVehicle<'_>> {
        let (vehicle, sweep) = (&self.vehicles[own].dynamics, self.sweeps[own].as_ref()?);
        let footprint = Footprint::of(vehicle);
        Some(SweptVehicle { vehicle, sweep, reach: footprint.reach().max(vehicle.reach()), footprint })
    }

    /// The least distance to each actor and other vehicle that has been within the range of clearances.
    fn distances_to_movers(&self, own: usize, body: &SweptVehicle) -> Vec<(ContactPartner, f64)> {
        let (world, centre) = (self.world, body.vehicle.motion().point());
        let reach = body.reach + body.travel() + CLEARANCE_RANGE;
        let to_mover = |(index, other): (usize, &Option<SweptMotion>)| {
            let other = other.as_ref().filter(|_| index != own)?;
            if let Some(vehicle) = self.vehicles.get(index) {
                return Some((ContactPartner::Vehicle(index), body.to_vehicle(&vehicle.dynamics, other)));
            }
            let actor = world.movers.get(mover_id(index))?;
            let triangles = actor.triangles_near(centre, reach + other.travel(0.0));
            Some((ContactPartner::Object(actor.id), body.to_triangles(&triangles, other)))
        };
        let movers = self.sweeps.iter().enumerate().filter_map(to_mover);
        movers.filter(|(_, distance)| *distance < CLEARANCE_RANGE).collect()
    }
}

/// The vehicle whose clearance is measured.
///
/// That of a ground vehicle is as seen from above, among the things that reach to its height. To or from a craft, it is
/// the shortest way between the two.
struct SweptVehicle<'a> {
    vehicle: &'a Vehicle,
    sweep: &'a SweptMotion,
    footprint: Footprint,
    /// No part of it is further from `base_link`.
    reach: f64,
}

impl SweptVehicle<'_> {
    fn travel(&self) -> f64 {
        self.sweep.travel(self.reach)
    }

    /// The scenery that has been nearest, and its distance, if that is below `limit`.
    fn nearest_scenery(&self, world: &World, mut limit: f64) -> Option<(ContactPartner, f64)> {
        let (medium, centre, reach) =
            (self.vehicle.medium(), self.vehicle.motion().point(), self.reach + self.travel());
        let objects = world.scenery.near(centre, reach + limit);
        if objects.is_empty() {
            return None;
        }
        let now = self.vehicle.motion().world_from_body.inverse();
        let poses = [now, now * self.sweep.back(1.0).inverse()]
            .map(|pose| (pose.rotation.to_rotation_matrix(), pose.translation.vector));
        let bulge = self.sweep.bulge(self.reach + CLEARANCE_RANGE);
        // Nothing within `radius` of the convex hull of these points has been nearer.
        let bound = |points: &[Point3<f64>], radius: f64| {
            let seen =
                points.iter().flat_map(|point| poses.iter().map(move |(turn, shift)| turn * point + shift));
            if self.vehicle.controls_height() {
                0.0
            } else {
                self.footprint.distance_to_box_round(seen, radius + bulge)
            }
        };
        let of_object = |object: &&Object| {
            let (axis, radius) = object.bounding_capsule();
            bound(&axis, radius)
        };
        let (up, mut nearest) = (now.inverse_transform_vector(&Vector3::z()), None);
        for (least, object) in nearest_first(objects, of_object, limit) {
            if least >= limit {
                break;
            }
            // Seen from above, a post is its axis with a margin round it.
            let (triangles, margin) =
                match object.as_post(up).filter(|_| object.is_solid && !self.vehicle.controls_height()) {
                    Some(([bottom, top], radius)) => (vec![[bottom, top, top]], radius),
                    None => (object.triangles_in_the_way(medium, centre, reach + limit), 0.0),
                };
            let (mut distance, triangles) =
                (limit, nearest_first(triangles, |corners| bound(corners, margin), limit));
            for part in triangles.chunks(TRIANGLES_AT_ONCE) {
                if part[0].0 >= distance {
                    break;
                }
                let part: Vec<_> = part.iter().map(|(_, corners)| *corners).collect();
                distance = distance.min(self.to_triangles(&part, &SweptMotion::STILL) - margin).max(0.0);
            }
            let all = || object.triangles_in_the_way(medium, centre, reach + CLEARANCE_RANGE);
            if distance < limit && !self.rolls_over(triangles.iter().map(|(_, corners)| corners), world, all)
            {
                (limit, nearest) = (distance, Some((ContactPartner::Object(object.id), distance)));
            }
        }
        nearest
    }

    /// Whether scenery is so low that it is only a bump in the ground to this vehicle. `some` of its triangles often tell.
    fn rolls_over<'t>(
        &self,
        some: impl Iterator<Item = &'t Triangle>,
        world: &World,
        all: impl FnOnce() -> Vec<Triangle>,
    ) -> bool {
        /// As a share of the radius of the tyres.
        const HIGHEST_BUMP: f64 = 0.6;
        self.vehicle.tyre_size().is_some_and(|tyre| {
            let highest = HIGHEST_BUMP * tyre.radius;
            let is_low = |corner: &Point3<f64>| {
                world.ground.at(corner.xy()).is_some_and(|ground| corner.z - ground.height <= highest)
            };
            some.flatten().all(is_low) && all().iter().flatten().all(is_low)
        })
    }

    /// What takes points of another thing from where they are now to where they were, as seen from this body now.
    fn relative(&self, other: &SweptMotion, ago: f64) -> Isometry3<f64> {
        self.sweep.back(ago).inv_mul(&other.back(ago))
    }

    fn to_triangles(&self, triangles: &[Triangle], other: &SweptMotion) -> f64 {
        let travel = self.sweep.travel(self.reach + CLEARANCE_RANGE) + other.travel(0.0);
        // Most triangles are tried at the same few times.
        let latest = Cell::new((0.0, Isometry3::identity()));
        let at = |corners: &Triangle, ago: f64| {
            if ago > 0.0 && latest.get().0 != ago {
                latest.set((ago, self.relative(other, ago)));
            }
            if ago > 0.0 { corners.map(|corner| latest.get().1 * corner) } else { *corners }
        };
        if self.vehicle.controls_height() {
            let solids = self.vehicle.solids();
            let pairs = triangles.iter().flat_map(|corners| solids.iter().map(move |solid| (corners, solid)));
            return least_distance(pairs, travel, |(corners, (pose, solid)), ago| {
                solid.distance_to_triangle(pose, &at(corners, ago))
            });
        }
        let body_from_world = self.vehicle.motion().world_from_body.inverse();
        least_distance(triangles.iter(), travel, |corners, ago| {
            self.footprint.distance_to_triangle(at(corners, ago).map(|corner| body_from_world * corner))
        })
    }

    fn to_vehicle(&self, vehicle: &Vehicle, other: &SweptMotion) -> f64 {
        let (own_pose, pose) = (self.vehicle.motion().world_from_body, vehicle.motion().world_from_body);
        let footprint = Footprint::of(vehicle);
        let reach = footprint.reach().max(vehicle.reach());
        let travel = self.sweep.travel(self.reach + CLEARANCE_RANGE) + other.travel(reach);
        if (own_pose.translation.vector - pose.translation.vector).norm()
            > self.reach + reach + travel + CLEARANCE_RANGE
        {
            return f64::INFINITY;
        }
        if self.vehicle.controls_height() || vehicle.controls_height() {
            let (own, others) = (self.vehicle.solids(), vehicle.solids());
            let pairs = own.iter().flat_map(|own| others.iter().map(move |other| (own, other)));
            return least_distance(pairs, travel, |((own_pose, own), (pose, solid)), ago| {
                own.distance_to(own_pose, solid, &(self.relative(other, ago) * pose))
            });
        }
        least_distance([footprint.corners()].iter(), travel, |corners, ago| {
            let own_from_other = own_pose.inv_mul(&(self.relative(other, ago) * pose));
            self.footprint.distance_to(&corners.map(|corner| own_from_other * corner))
        })
    }
}

/// The things that may be nearer than `limit`, each with the least distance that it can have.
fn nearest_first<T>(things: Vec<T>, bound: impl Fn(&T) -> f64, limit: f64) -> Vec<(f64, T)> {
    let mut near: Vec<_> =
        things.into_iter().map(|it| (bound(&it), it)).filter(|(least, _)| *least < limit).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    near
}

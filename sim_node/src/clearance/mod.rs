//! How near each vehicle's body comes to scenery, actors and other vehicles, between samples too.

mod footprint;
mod sweep;

use nalgebra::{Isometry3, Point3};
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

/// What has been measured so far.
#[derive(Clone, Default)]
pub(crate) struct ClearanceMonitor {
    /// When it last measured, and the motions then of the vehicles and of the actors that were there.
    last: Option<(Tick, Vec<Option<Motion>>)>,
    /// For each vehicle, the thing that is nearest to it and the least distance recorded since that has been so.
    recorded: Vec<Option<(ContactPartner, f64)>>,
}

impl ClearanceMonitor {
    /// The next measurement is recorded even if it is no less than the last, as a new phase needs.
    pub fn restart(&mut self) {
        self.recorded.clear();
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
        let mut events = Vec::new();
        for (vehicle, recorded) in self.recorded.iter_mut().enumerate() {
            let near = scene.distances(vehicle);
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
            events.extend(news.into_iter().chain(touches).map(|(party, distance)| Event::Neared {
                vehicle,
                other: scenario.name_of(party, world),
                actor: scenario.actor_of(party),
                distance,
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
    /// The least distance to each thing that has been within the range of clearances.
    fn distances(&self, own: usize) -> Vec<(ContactPartner, f64)> {
        let (vehicle, world) = (&self.vehicles[own].dynamics, self.world);
        let Some(sweep) = &self.sweeps[own] else { return Vec::new() };
        let footprint = Footprint::of(vehicle);
        let body = SweptVehicle { vehicle, sweep, reach: footprint.reach().max(vehicle.reach()), footprint };
        let (centre, reach) = (vehicle.motion().point(), body.reach + body.travel() + CLEARANCE_RANGE);
        let to_scenery = |object: &Object| {
            let triangles = object.triangles_in_the_way(vehicle.medium(), centre, reach);
            let counts = !body.rolls_over(&triangles, world);
            counts.then(|| {
                (ContactPartner::Object(object.id), body.to_triangles(&triangles, &SweptMotion::STILL))
            })
        };
        let to_mover = |(index, other): (usize, &Option<SweptMotion>)| {
            let other = other.as_ref().filter(|_| index != own)?;
            if let Some(vehicle) = self.vehicles.get(index) {
                return Some((ContactPartner::Vehicle(index), body.to_vehicle(&vehicle.dynamics, other)));
            }
            let actor = world.movers.get(mover_id(index))?;
            let triangles = actor.triangles_near(centre, reach + other.travel(0.0));
            Some((ContactPartner::Object(actor.id), body.to_triangles(&triangles, other)))
        };
        let scenery = world.scenery.near(centre, reach).into_iter().filter_map(to_scenery);
        let movers = self.sweeps.iter().enumerate().filter_map(to_mover);
        scenery.chain(movers).filter(|(_, distance)| *distance < CLEARANCE_RANGE).collect()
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

    /// Whether scenery is so low that it is only a bump in the ground to this vehicle.
    fn rolls_over(&self, triangles: &[Triangle], world: &World) -> bool {
        /// As a share of the radius of the tyres.
        const HIGHEST_BUMP: f64 = 0.6;
        self.vehicle.tyre_size().is_some_and(|tyre| {
            let highest = HIGHEST_BUMP * tyre.radius;
            let is_low = |corner: &Point3<f64>| {
                world.ground.at(corner.xy()).is_some_and(|ground| corner.z - ground.height <= highest)
            };
            triangles.iter().flatten().all(is_low)
        })
    }

    /// What takes points of another thing from where they are now to where they were, as seen from this body now.
    fn relative(&self, other: &SweptMotion, ago: f64) -> Isometry3<f64> {
        self.sweep.back(ago).inv_mul(&other.back(ago))
    }

    fn to_triangles(&self, triangles: &[Triangle], other: &SweptMotion) -> f64 {
        let travel = self.sweep.travel(self.reach + CLEARANCE_RANGE) + other.travel(0.0);
        let at = |corners: &Triangle, ago: f64| match ago > 0.0 {
            true => corners.map(|corner| self.relative(other, ago) * corner),
            false => *corners,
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

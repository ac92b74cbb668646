//! Whole vehicles, against closed forms and against what must always hold.

mod closed_forms;
mod control;
mod files;
mod obstacles;
mod properties;
mod soft_soil;

use std::path::Path;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use config::{InputErrors, YamlDocument};
use nalgebra::{Point2, Vector2};
use world::cover::Soil;
use world::{GRAVITY, GeoPoint, HeightGrid, LocalFrame, MapRectangle, Tick};

use super::*;
use crate::{Contact, ContactPartner, Twist, TwistController, resolve_contacts};

const COASTING: Controls =
    Controls { throttle: 0.0, brake: 0.0, steer: 0.0, gear: Gear::Neutral, ..Controls::PARKED };
const FLAT_OUT: Controls =
    Controls { throttle: 1.0, brake: 0.0, steer: 0.0, gear: Gear::Drive, ..Controls::PARKED };

fn world_of(size: f64, spacing: f64, height: impl Fn(Point2<f64>) -> f64) -> World {
    let grid =
        HeightGrid::from_fn(MapRectangle::centred(Point2::origin(), Vector2::repeat(size)), spacing, height);
    World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid))
}

/// A plane that rises to the east.
fn slope(degrees: f64) -> World {
    world_of(2000.0, 100.0, |point| point.x * libm::tan(degrees.to_radians()))
}

/// Level ground that is `height` higher from x = 0 on.
fn step_of(height: f64) -> World {
    let mut world = world_of(120.0, 1.0, |_| 0.0);
    world.ground.refine(MapRectangle::centred(Point2::origin(), Vector2::new(0.1, 40.0)), 0.02);
    world.ground.reshape(world.ground.base().area(), &|point, _| if point.x >= 0.0 { height } else { 0.0 });
    world
}

/// From kN-based figures and degrees, as tables of soils give them.
fn soil(n: f64, [kc, kphi, cohesion]: [f64; 3], degrees: f64) -> Soil {
    let [kc, kphi, cohesion] = [kc, kphi, cohesion].map(|figure| figure * 1e3);
    Soil {
        name: "test".into(),
        n,
        kc,
        kphi,
        cohesion,
        friction_angle: degrees.to_radians(),
        shear_modulus: 0.025,
        slip_sinkage: Soil::USUAL_SLIP_SINKAGE,
        yielding_time: Soil::USUAL_YIELDING_TIME,
        moisture: world::cover::SoilMoisture::LOAM,
        depth: None,
    }
}

fn sandy_loam() -> Soil {
    soil(0.7, [5.27, 1515.04, 1.72], 29.0)
}

/// The same site, soft where `is_soft` says.
fn softened(mut world: World, soil: Soil, is_soft: impl Fn(Point2<f64>) -> bool) -> World {
    world.cover.soils = vec![soil];
    world.cover.soil_map.paint(|point| is_soft(point).then_some(0));
    world
}

/// A bundled vehicle with `path=value` settings.
fn try_variant(name: &str, settings: &[&str]) -> Result<Arc<GroundModel>, InputErrors> {
    let (_, text) = BUNDLED.iter().find(|(bundled, _)| *bundled == name).unwrap();
    let mut document = YamlDocument::parse(text, Path::new(name)).unwrap();
    settings.iter().for_each(|setting| document.set(setting).unwrap());
    GroundModel::from_document(&document)
}

fn variant(name: &str, settings: &[&str]) -> Arc<GroundModel> {
    try_variant(name, settings).unwrap()
}

fn fed_alpha() -> Arc<GroundModel> {
    variant("fed_alpha", &[])
}

fn parked(world: &World, yaw: f64) -> GroundVehicle {
    GroundVehicle::park(fed_alpha(), world, Point2::origin(), yaw).unwrap()
}

/// One vehicle in a world of its own, stepped as a mission steps it.
struct Run {
    vehicle: GroundVehicle,
    world: World,
    controller: TwistController,
    contacts: Vec<Contact>,
}

impl Run {
    fn new(model: Arc<GroundModel>, world: World, place: [f64; 2], yaw: f64) -> Self {
        let vehicle = GroundVehicle::park(model, &world, place.into(), yaw).unwrap();
        Self { vehicle, world, controller: TwistController::default(), contacts: Vec::new() }
    }

    fn tick(&mut self, controls: Controls) {
        self.vehicle.step(controls, &self.world, Tick::DURATION);
        self.contacts.extend(resolve_contacts(
            std::slice::from_mut(&mut self.vehicle),
            &[],
            &self.world,
            Tick::DURATION,
        ));
        self.vehicle.leave_traces(&mut self.world);
    }

    fn hold(&mut self, controls: Controls, seconds: f64) -> Motion {
        (0..Tick::from_seconds(seconds).0).for_each(|_| self.tick(controls));
        self.vehicle.motion()
    }

    fn follow(&mut self, speed: f64, yaw_rate: f64, seconds: f64) -> Motion {
        for _ in 0..Tick::from_seconds(seconds).0 {
            let controls = self.controller.follow_over_ground(
                Twist::level(speed, yaw_rate),
                &self.vehicle,
                Tick::DURATION,
            );
            self.tick(controls);
        }
        self.vehicle.motion()
    }
}

/// Those of the ground vehicles.
const BUNDLED: &[(&str, &str)] = crate::catalogue::BUNDLED.split_at(3).0;

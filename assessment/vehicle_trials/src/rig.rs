//! One vehicle on one course, stepped as a mission steps it.

use std::sync::Arc;

use nalgebra::{Point2, Point3};
use vehicles::{Controls, GroundModel, GroundVehicle, Twist, TwistController, resolve_contacts};
use world::{Motion, Tick, World};

use crate::{DivergenceError, IntegrationStep, courses};

/// The vehicle under test.
pub(crate) struct VehicleUnderTest {
    pub model: Arc<GroundModel>,
    step: IntegrationStep,
    /// On level pavement. The other manoeuvres are scaled by it.
    pub top_speed: f64,
}

pub(crate) struct TestRig {
    pub vehicle: GroundVehicle,
    world: World,
    controller: TwistController,
    ticks: Tick,
    /// Whether the body or a rim has met the ground.
    pub has_touched: bool,
}

impl VehicleUnderTest {
    pub fn new(model: Arc<GroundModel>, step: IntegrationStep) -> Result<Self, DivergenceError> {
        let mut subject = Self { model, step, top_speed: 0.0 };
        let flat_out = |rig: &mut TestRig| rig.step(Controls { throttle: rig.time(), ..Controls::default() });
        subject.top_speed = subject.on(courses::pavement(0.0), 0.0)?.steady_speed(flat_out)?;
        Ok(subject)
    }

    /// Parked at this x, facing east.
    pub fn on(&self, world: World, x: f64) -> Result<TestRig, DivergenceError> {
        let mut vehicle = GroundVehicle::park(self.model.clone(), &world, Point2::new(x, 0.0), 0.0)
            .ok_or(DivergenceError)?;
        if self.step == IntegrationStep::Halved {
            vehicle.halve_step();
        }
        Ok(TestRig {
            vehicle,
            world,
            controller: TwistController::default(),
            ticks: Tick(0),
            has_touched: false,
        })
    }

    /// Cruising east over level pavement, with its clock at zero.
    pub fn cruising(&self, speed: f64) -> Result<TestRig, DivergenceError> {
        const SETTLING_TIME: f64 = 5.0;
        let mut rig = self.on(courses::pavement(0.0), 0.0)?;
        rig.vehicle.set_speed(speed);
        while rig.time() < SETTLING_TIME {
            rig.follow(speed, 0.0)?;
        }
        rig.ticks = Tick(0);
        Ok(rig)
    }

    /// The speed at which obstacles are taken: a slow walk, or less for a slow vehicle.
    pub fn crawl(&self) -> f64 {
        (self.top_speed / 5.0).clamp(0.05, 0.5)
    }
}

impl TestRig {
    /// Advances by a tick.
    pub fn step(&mut self, controls: Controls) -> Result<(), DivergenceError> {
        self.vehicle.step(controls, &self.world, Tick::DURATION);
        let contacts =
            resolve_contacts(std::slice::from_mut(&mut self.vehicle), &[], &self.world, Tick::DURATION);
        self.has_touched |= !contacts.is_empty();
        self.vehicle.leave_traces(&mut self.world);
        self.ticks.0 += 1;
        self.motion().components().all(f64::is_finite).then_some(()).ok_or(DivergenceError)
    }

    /// Advances by a tick, with the built-in controller at the pedals.
    pub fn follow(&mut self, speed: f64, yaw_rate: f64) -> Result<(), DivergenceError> {
        let controls =
            self.controller.follow_over_ground(Twist::level(speed, yaw_rate), &self.vehicle, Tick::DURATION);
        self.step(controls)
    }

    /// Advances by a tick, steering to keep its nose east.
    pub fn head_east(&mut self, speed: f64) -> Result<(), DivergenceError> {
        /// Yaw rate per unit of yaw, in 1/s.
        const GAIN: f64 = 1.0;
        self.follow(speed, -GAIN * self.motion().yaw())
    }

    /// Drives, a tick at a time, until its speed no longer rises, and gives that speed.
    pub fn steady_speed(
        mut self,
        drive: impl Fn(&mut Self) -> Result<(), DivergenceError>,
    ) -> Result<f64, DivergenceError> {
        const INTERVAL: Tick = Tick(3 * Tick::PER_SECOND);
        const LEAST_GAIN: f64 = 1.0005;
        const LONGEST_WAIT: f64 = 240.0;
        loop {
            let before = self.speed().max(0.0);
            (0..INTERVAL.0).try_for_each(|_| drive(&mut self))?;
            if self.speed() <= LEAST_GAIN * before || self.time() >= LONGEST_WAIT {
                return Ok(self.speed().max(0.0));
            }
        }
    }

    pub fn time(&self) -> f64 {
        self.ticks.seconds()
    }

    pub fn motion(&self) -> Motion {
        self.vehicle.motion()
    }

    /// Forward, at the centre of mass.
    pub fn speed(&self) -> f64 {
        let motion = self.motion();
        (motion.velocity + motion.angular_velocity.cross(&self.vehicle.model().centre_of_mass().coords)).x
    }

    /// Where its centre of mass is.
    pub fn centre(&self) -> Point3<f64> {
        self.motion().world_from_body * self.vehicle.model().centre_of_mass()
    }
}

//! What a vehicle can do, whatever its kind. Other crates ask here, so that a new kind needs no case in them.

use nalgebra::{Point3, Vector2};

use crate::spec::{EnergySpec, SteeringSpec};
use crate::{Craft, Going, GroundModel, GroundVehicle, Vehicle};

/// The size of a vehicle's tyres, in metres.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct TyreSize {
    pub radius: f64,
    pub width: f64,
}

/// What a vehicle reads from its true state in order to follow a twist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwistFeedback {
    /// Nothing: the geometry of its wheels gives the turn.
    None,
    /// Its yaw rate.
    YawRate,
    /// All of its motion.
    Motion,
}

impl Vehicle {
    fn ground_model(&self) -> Option<&GroundModel> {
        self.as_ground().map(GroundVehicle::model)
    }

    /// The power that its motors gave in the last step, if that is known for its kind.
    pub fn shaft_power(&self) -> Option<f64> {
        match self {
            Self::Ground(vehicle) => Some(vehicle.shaft_power()),
            Self::Craft(craft) => craft.shaft_power(),
        }
    }

    /// What that power costs.
    pub fn energy(&self) -> EnergySpec {
        self.ground_model().map(|model| model.spec.energy).unwrap_or_default()
    }

    /// What its wheels meet, if it has any.
    pub fn going(&self) -> Option<Going> {
        self.as_ground().map(GroundVehicle::going)
    }

    /// Whether it chooses its height, so that its routes have heights.
    pub fn controls_height(&self) -> bool {
        self.as_craft().is_some()
    }

    /// Whether it can stand still or hover. If so, its speeds are over the ground.
    pub fn can_stand_still(&self) -> bool {
        self.as_craft().is_none_or(|craft| craft.envelope().hovers())
    }

    /// Whether it can take off and land.
    pub fn has_landing_gear(&self) -> bool {
        self.as_craft().is_some_and(|craft| craft.model().has_legs())
    }

    /// The fastest that it can climb at `speed`, if it controls its height.
    pub fn max_climb_rate(&self, speed: f64) -> Option<f64> {
        self.as_craft().map(|craft| craft.envelope().climb_rate(speed))
    }

    /// The radius of its turns at `speed`, if that depends on the speed.
    pub fn turn_radius_at(&self, speed: f64) -> Option<f64> {
        self.as_craft().map(|craft| craft.envelope().turn_radius(speed))
    }

    /// The curvature at full lock, if it has steered wheels.
    pub fn max_curvature(&self) -> Option<f64> {
        self.ground_model()?.max_curvature()
    }

    /// `None` if it has no tyres or tracks.
    pub fn tyre_size(&self) -> Option<TyreSize> {
        self.ground_model()
            .map(|model| TyreSize { radius: *model.spec.tyre.radius, width: *model.spec.tyre.width })
    }

    /// Half its track over the height of its centre of mass, if it stands on wheels.
    pub fn static_stability_factor(&self) -> Option<f64> {
        self.ground_model().map(|model| model.half_track() / model.centre_of_mass().z)
    }

    /// What it needs to know in order to follow a twist.
    pub fn twist_feedback(&self) -> TwistFeedback {
        match self.ground_model().map(|model| (&model.spec.steering, &model.spec.base_controller)) {
            Some((SteeringSpec::Skid(_), None)) => TwistFeedback::YawRate,
            Some(_) => TwistFeedback::None,
            None => TwistFeedback::Motion,
        }
    }

    /// The speed and the yaw rate that the encoders of its wheels give, if it has wheels.
    pub fn wheel_odometry(&self) -> Option<[f64; 2]> {
        self.as_ground().map(GroundVehicle::wheel_odometry)
    }

    /// Whether it has been off the ground for longer than a bounce.
    pub fn is_aloft(&self) -> bool {
        self.as_craft().is_some_and(Craft::is_aloft)
    }

    /// Whether it rests on its landing gear.
    pub fn has_landed(&self) -> bool {
        self.as_craft().is_some_and(|craft| craft.is_on_ground() && craft.motion().is_at_rest())
    }

    /// Its rate of descent, if it has come down on its landing gear during the last step.
    pub fn touchdown(&self) -> Option<f64> {
        self.as_craft()?.touchdown()
    }

    /// The least and the greatest corner of the box that holds its body and its wheels, as they are now.
    pub fn bounds_with_wheels(&self) -> [Point3<f64>; 2] {
        let body_from_world = self.motion().world_from_body.inverse();
        let parts = self.solids().into_iter().map(|(pose, solid)| solid.bounds(&(body_from_world * pose)));
        parts.fold(self.body_bounds(), |[min, max], part| [min.inf(&part[0]), max.sup(&part[1])])
    }

    /// The corners of the rectangle round its body and its wheels, seen from above with the wheels straight.
    pub fn footprint(&self) -> [Vector2<f64>; 2] {
        let [mut min, mut max] = self.body_bounds().map(|corner| corner.coords.xy());
        if let Some(spec) = self.ground_model().map(GroundModel::spec) {
            for axle in spec.axles.iter() {
                let tyre = spec.tyre.on(axle);
                let half = Vector2::new(*tyre.radius, (*axle.track + *tyre.width) / 2.0);
                min = min.inf(&(Vector2::x() * *axle.x - half));
                max = max.sup(&(Vector2::x() * *axle.x + half));
            }
        }
        [min, max]
    }
}

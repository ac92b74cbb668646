//! Steering for a point: pure pursuit, and turning round in little room.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, Rotation2, Vector2};
use vehicles::{GroundModel, Twist};
use world::Motion;

use crate::speed_profile::cornering_speed;

/// It steers for the point of its path that is this far ahead: wheelbases, plus seconds at its speed.
const LOOK_AHEAD_WHEELBASES: f64 = 0.6;
const LOOK_AHEAD_TIME: f64 = 0.6;
/// In metres, for the smallest vehicles.
const LEAST_LOOK_AHEAD: f64 = 0.5;
/// What can turn on the spot does so when its target is further than this off its nose, until it is this near.
const PIVOT_ANGLES: [f64; 2] = [0.9, 0.15];
/// It then asks for this yaw rate per unit of that angle, in 1/s, and leaves the steering this share in hand.
const PIVOT_GAIN: f64 = 2.5;
const STEERING_RESERVE: f64 = 0.3;
/// The same angles for a three-point turn; how far each of its legs turns; and their speed, in m/s.
const THREE_POINT_ANGLES: [f64; 2] = [1.9, 0.5];
const LEG_ANGLE: f64 = PI / 3.0;
const LEG_SPEED: f64 = 1.2;

pub(crate) fn look_ahead(model: &GroundModel, motion: &Motion) -> f64 {
    (LOOK_AHEAD_WHEELBASES * model.wheelbase()).max(LEAST_LOOK_AHEAD)
        + LOOK_AHEAD_TIME * motion.velocity.x.abs()
}

/// Ahead of and to the left of the point that the vehicle turns about.
pub(crate) fn seen_from_pivot(point: Point2<f64>, model: &GroundModel, motion: &Motion) -> Vector2<f64> {
    Rotation2::new(-motion.yaw()) * (point - motion.position()) - Vector2::x() * model.pivot_x()
}

/// Drives the arc through a target, at `speed` if that can be held.
pub(crate) fn pursue(target: Vector2<f64>, speed: f64, model: &GroundModel, motion: &Motion) -> Twist {
    let tightest = model.max_curvature().unwrap_or(2.0 / look_ahead(model, motion));
    let pursuit =
        if target.x > 0.0 { 2.0 * target.y / target.norm_squared() } else { tightest.copysign(target.y) };
    let curvature = pursuit.clamp(-tightest, tightest);
    let mut speed = speed.min(cornering_speed(curvature));
    if model.max_curvature().is_none() {
        speed = speed.min(target_yaw_rate(model) / curvature.abs());
    }
    Twist::level(speed, speed * curvature)
}

/// Turns on the spot towards a target that is too far to one side to drive to.
pub(crate) fn pivot(target: Vector2<f64>, model: &GroundModel, is_pivoting: bool) -> Option<Twist> {
    let (bearing, most) = (libm::atan2(target.y, target.x), target_yaw_rate(model));
    (bearing.abs() > PIVOT_ANGLES[usize::from(is_pivoting)])
        .then(|| Twist::level(0.0, (PIVOT_GAIN * bearing).clamp(-most, most)))
}

/// The fastest that it turns a skid-steered vehicle.
fn target_yaw_rate(model: &GroundModel) -> f64 {
    (1.0 - STEERING_RESERVE) * model.max_yaw_rate(0.0)
}

/// Forwards and backwards on opposite locks, until a target that was behind is ahead.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ThreePointTurn(Option<TurnLeg>);

#[derive(Clone, Copy, Debug)]
struct TurnLeg {
    /// 1 to the left and -1 to the right.
    side: f64,
    speed: f64,
    first_yaw: f64,
}

impl ThreePointTurn {
    pub fn steer(&mut self, target: Vector2<f64>, tightest: f64, yaw: f64) -> Option<Twist> {
        if libm::atan2(target.y, target.x).abs() < THREE_POINT_ANGLES[usize::from(self.0.is_some())] {
            self.0 = None;
            return None;
        }
        let leg = self.0.get_or_insert(TurnLeg { side: target.y.signum(), speed: LEG_SPEED, first_yaw: yaw });
        if leg.side * ((yaw - leg.first_yaw + PI).rem_euclid(TAU) - PI) > LEG_ANGLE {
            *leg = TurnLeg { speed: -leg.speed, first_yaw: yaw, ..*leg };
        }
        Some(Twist::level(leg.speed, leg.side * LEG_SPEED * tightest))
    }
}

//! Two rockers that a differential links. As one pair of opposite wheels rises, the other pair falls by as much.
//!
//! That motion neither lifts nor tilts the chassis, so it has an equation of its own.

use super::wheel::Wheel;
use crate::GroundModel;

/// How each of the four wheels moves when the front left one rises.
const DIRECTIONS: [f64; 4] = [1.0, -1.0, -1.0, 1.0];

/// The part of some heights of the four wheels that the rockers can follow.
pub(super) fn warp(heights: impl Iterator<Item = f64>) -> f64 {
    heights.zip(DIRECTIONS).map(|(height, direction)| height * direction).sum::<f64>() / 4.0
}

/// Puts the front left wheel at this travel and speed, as far as the stops allow, and the others where that takes them.
pub(super) fn place(wheels: &mut [Wheel], travel: f64, speed: f64, most_travel: f64) {
    let speed = if travel.abs() > most_travel { 0.0 } else { speed };
    for (wheel, direction) in wheels.iter_mut().zip(DIRECTIONS) {
        (wheel.travel, wheel.travel_speed) =
            (direction * travel.clamp(-most_travel, most_travel), direction * speed);
    }
}

/// Lets the ground move the rockers for a step. The tyres are stiff, so this is stepped implicitly.
pub(super) fn step(model: &GroundModel, wheels: &mut [Wheel], most_travel: f64, step: f64) {
    /// The share of the vehicle's mass that moves with one wheel.
    const MOVING_SHARE: f64 = 0.05;
    let (mass, tyre) = (MOVING_SHARE * model.mass(), &model.spec.tyre);
    let force = warp(wheels.iter().map(|wheel| wheel.ground.force.z));
    let resistance = 2.0 * (*tyre.damping + *tyre.stiffness * step);
    let speed = (wheels[0].travel_speed * mass + force * step) / (mass + resistance * step);
    place(wheels, wheels[0].travel + speed * step, speed, most_travel);
}

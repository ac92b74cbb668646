//! Coming down: straight onto a spot, or along an instrument approach to a runway.

use nalgebra::{Point2, Vector2};
use vehicles::{Craft, Twist};
use world::{Motion, World};

use super::course::{CraftGuidance, GuidanceLine};
use super::lifted;

/// The final approach is this many turn radii long.
const FINAL: f64 = 9.0;
/// In metres: at this height it must be this near to the centre line, or it goes round again.
const DECISION: (f64, f64) = (12.0, 10.0);
/// It touches down at this rate, in m/s, and above that sinks faster by this much for each metre.
const FLARE: (f64, f64) = (0.3, 0.2);
/// Below this height, in metres, it swings its nose onto the runway's heading.
const DECRAB: f64 = 4.0;

#[derive(Clone, Debug)]
pub(super) struct LandingGuidance {
    /// Where the glide path meets the ground.
    place: Point2<f64>,
    yaw: f64,
    /// Rise over run.
    glide: f64,
    /// That at which it began.
    height: f64,
    stage: LandingStage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum LandingStage {
    Positioning,
    Final,
    Down,
}

impl LandingGuidance {
    pub fn new(place: Point2<f64>, yaw: f64, glide_slope: f64, motion: &Motion) -> Self {
        Self {
            place,
            yaw,
            glide: libm::tan(glide_slope),
            height: motion.point().z,
            stage: LandingStage::Positioning,
        }
    }

    /// Whether a craft that is on the ground must first take off. Only one that hovers makes such a hop.
    pub fn needs_hop(&self, craft: &Craft, course: &CraftGuidance) -> bool {
        /// In metres.
        const THERE: f64 = 1.0;
        craft.envelope().hovers()
            && self.stage == LandingStage::Positioning
            && (self.place - course.point.xy()).norm() > THERE
    }

    pub fn steer(&mut self, craft: &Craft, mut course: CraftGuidance, world: &World) -> Twist {
        let ground = |point| world.ground.at(point).map(|ground| ground.height);
        let runway =
            GuidanceLine::new(lifted(self.place, ground(self.place).unwrap_or(self.height)), self.yaw);
        let above = course.point.z - ground(course.point.xy()).unwrap_or(runway.point.z);
        if craft.is_on_ground() {
            self.stage = LandingStage::Down;
        }
        if craft.envelope().hovers() {
            return self.descend(&course, &runway, above);
        }
        course.speed = 1.05 * craft.envelope().slowest;
        self.approach(craft, &course, &runway, above)
    }

    fn descend(&mut self, course: &CraftGuidance, spot: &GuidanceLine, above: f64) -> Twist {
        let is_over = (spot.point - course.point).xy().norm() < 0.2 + 0.1 * above;
        if is_over && self.stage == LandingStage::Positioning {
            self.stage = LandingStage::Final;
        }
        let climb = match self.stage {
            LandingStage::Positioning => course.climb_to(self.height.max(spot.point.z + 2.0)),
            LandingStage::Final if !is_over => 0.0,
            LandingStage::Final | LandingStage::Down => -(FLARE.0 + 2.0 * FLARE.1 * above.max(0.0)),
        };
        course.holding(spot, climb)
    }

    fn approach(
        &mut self,
        craft: &Craft,
        course: &CraftGuidance,
        runway: &GuidanceLine,
        above: f64,
    ) -> Twist {
        let (radius, seen) = (course.turn_radius(), runway.sees(course.point.xy()));
        let on_path = |to_go: f64| runway.point.z + self.glide * to_go.min((FINAL - 1.0) * radius);
        let is_lined_up = -seen.x > 4.0 * radius
            && seen.y.abs() < radius / 2.0
            && course.turn_to(runway.direction).abs() < 0.5;
        let is_astray = seen.y.abs() > DECISION.1 && above < DECISION.0 || seen.x > 0.0 && above > DECISION.0;
        self.stage = match self.stage {
            LandingStage::Positioning
                if is_lined_up && (course.point.z - on_path(-seen.x)).abs() < DECISION.0 =>
            {
                LandingStage::Final
            }
            LandingStage::Positioning if (seen + Vector2::x() * FINAL * radius).norm() < radius => {
                LandingStage::Final
            }
            LandingStage::Final if is_astray => LandingStage::Positioning,
            stage => stage,
        };
        match self.stage {
            LandingStage::Positioning => {
                course.pursuing(runway.at(-FINAL * radius), course.climb_to(on_path(f64::INFINITY)))
            }
            LandingStage::Down => Twist { speed: 0.0, ..course.along_runway(runway, -FLARE.0) },
            LandingStage::Final => {
                let is_gliding = -seen.x < (FINAL - 1.0) * radius;
                let glide = -self.glide * course.velocity.dot(&runway.direction) * f64::from(is_gliding);
                let climb =
                    (course.climb_to(on_path(-seen.x)) + glide).max(-FLARE.0 - FLARE.1 * above.max(0.0));
                let crosswind = runway.direction.perp(&craft.fluid_velocity().xy());
                match seen.y.abs() < radius / 4.0 {
                    true => Twist {
                        sideways: if above < DECRAB { -crosswind } else { 0.0 },
                        ..course.along_runway(runway, climb)
                    },
                    false => course.pursuing(runway.at(seen.x + radius), climb),
                }
            }
        }
    }
}

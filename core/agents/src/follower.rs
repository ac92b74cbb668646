//! Keeping a slot in a formation, by driving along the leader's trail.

use nalgebra::{Point2, Vector2};
use tasks::Trail;
use vehicles::{GroundModel, Twist};
use world::{Tick, Zone};

use crate::detour::Detour;
use crate::speed_profile::{cornering_speed, stopping_speed};
use crate::steering::{self, ThreePointTurn};
use crate::{DriverInputs, KnownVehicle};

/// The speed that it adds for each metre that it is behind its slot, in 1/s.
const CLOSING_GAIN: f64 = 0.7;
/// It moves across to a new slot by this much for each metre that it drives.
const CROSSING_SLOPE: f64 = 0.2;
/// It may take curves this much faster than a leader would, so as not to fall behind in them.
const CORNERING_ALLOWANCE: f64 = 1.2;
/// Below this speed, in m/s, it stops rather than creep.
const LEAST_SPEED: f64 = 0.15;

#[derive(Clone, Debug)]
pub(crate) struct FormationFollower {
    pub leader: usize,
    behind: f64,
    left: f64,
    /// Where it is along the trail, and how far to the left of that it means to be just now.
    pub station: f64,
    lane: f64,
    is_pivoting: bool,
    pub turn: Option<ThreePointTurn>,
}

impl FormationFollower {
    pub fn new(leader: usize, [behind, left]: [f64; 2], trail: &Trail, position: Point2<f64>) -> Self {
        /// Where a trail passes twice, the later pass is preferred by this much for each metre between them.
        const PREFERENCE: f64 = 0.02;
        let cost =
            |back: &f64| (trail.point_at(trail.head() - back) - position).norm() + PREFERENCE * back.abs();
        let back = (-100..600).map(f64::from).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let station = trail.head() - back.unwrap_or_default();
        let lane = trail.direction_at(station).perp(&(position - trail.point_at(station)));
        // From far off, it makes for its slot's own lane.
        let lane = if (lane - left).abs() > 15.0 { left } else { lane };
        Self { leader, behind, left, station, lane, is_pivoting: false, turn: None }
    }

    /// The point and the direction of its lane at a station.
    pub fn path(&self, trail: &Trail, station: f64) -> (Point2<f64>, Vector2<f64>) {
        (trail.beside(station, self.lane), trail.direction_at(station))
    }

    /// `fastest` is the most that it may do to catch up.
    pub fn drive(
        &mut self,
        model: &GroundModel,
        around: &DriverInputs,
        trail: &Trail,
        fastest: f64,
        detour: &Detour,
    ) -> Twist {
        let own = &around.known_vehicles[around.own];
        let (motion, position) = (&own.motion, own.motion.position());
        // In small steps, so that it does not jump about inside a bend.
        self.station +=
            0.2 * (position - trail.point_at(self.station)).dot(&trail.direction_at(self.station));
        self.change_lane(own, around);

        let lag = trail.head() - self.behind - self.station;
        let astray =
            (trail.beside(self.station, self.lane + detour.offset_at(self.station)) - position).norm();
        let closing = (CLOSING_GAIN * lag).min(stopping_speed(0.0, lag));
        let leader_speed = around.known_vehicles[self.leader].motion.velocity.x.max(0.0);
        let joining =
            if lag > -self.behind { CLOSING_GAIN * (astray - own.half_size.y).min(3.0) } else { 0.0 };
        let wanted = (leader_speed + closing).max(joining).min(fastest).min(self.limit(trail, around));
        if wanted < LEAST_SPEED {
            return Twist::default();
        }
        let ahead = self.station + steering::look_ahead(model, motion) + astray.min(lag.max(0.0));
        let target = steering::seen_from_pivot(
            trail.beside(ahead, self.lane + detour.offset_at(ahead)),
            model,
            motion,
        );
        let manoeuvre = match model.max_curvature() {
            Some(tightest) => self.turn.as_mut().and_then(|turn| turn.steer(target, tightest, motion.yaw())),
            None => steering::pivot(target, model, self.is_pivoting),
        };
        self.is_pivoting = manoeuvre.is_some();
        manoeuvre.unwrap_or_else(|| {
            steering::pursue(target, wanted.min(detour.speed_at(self.station)), model, motion)
        })
    }

    /// It does not move across while another vehicle is alongside on that side.
    fn change_lane(&mut self, own: &KnownVehicle, around: &DriverInputs) {
        let wanted = self.left - self.lane;
        let is_alongside = |known: &KnownVehicle| {
            let (there, size) = (own.sees(known.motion.position()), own.half_size + known.half_size);
            there.x.abs() < 1.8 * size.x
                && (0.5 * size.y..2.2 * size.y).contains(&(there.y * wanted.signum()))
        };
        if !around.others().any(is_alongside) || wanted.abs() < own.half_size.y {
            let most = CROSSING_SLOPE * own.motion.velocity.x.abs() * Tick::DURATION;
            self.lane += wanted.clamp(-most, most);
        }
    }

    /// The fastest from which it can slow for the curves and the speed zones ahead.
    fn limit(&self, trail: &Trail, around: &DriverInputs) -> f64 {
        /// In metres.
        const STEP: f64 = 4.0;
        let allowed = |step: i32| {
            let station = self.station + f64::from(step) * STEP;
            let bend = trail.direction_at(station + STEP) - trail.direction_at(station - STEP);
            let in_curve = CORNERING_ALLOWANCE * cornering_speed(bend.norm() / (2.0 * STEP));
            let stretch = [station, station + STEP].map(|station| trail.beside(station, self.lane));
            let speed = in_curve.min(Zone::speed_limit_on(around.zones_on_ground(), stretch));
            stopping_speed(speed, f64::from(step - 2) * STEP)
        };
        (0..14).map(allowed).fold(f64::INFINITY, f64::min)
    }
}

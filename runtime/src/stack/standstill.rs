//! Noticing a vehicle that has somewhere to go, and stays where it is.

use nalgebra::Point2;
use scenario::Driver;
use sim_node::{Command, Simulation};
use world::Tick;

/// A vehicle that stays within so many metres for so long is at a standstill.
const RADIUS: f64 = 0.3;
const TIME: Tick = Tick(10 * Tick::PER_SECOND);

/// The commands of this long at its end are what explains a standstill.
const RECENT: Tick = Tick(5 * Tick::PER_SECOND);

/// Watches one vehicle.
#[derive(Default)]
pub struct Standstill {
    /// Where it has been, and since when.
    anchor: Option<(Point2<f64>, Tick)>,
    /// The most that recent commands have asked for.
    asked: Asked,
    is_reported: bool,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Asked {
    #[default]
    Nothing,
    ToStand,
    ToTurn,
    ToDrive,
}

impl Standstill {
    pub fn note(&mut self, command: &Command, now: Tick) {
        /// In m/s, in rad/s, and as a share of the throttle.
        const SLIGHT: f64 = 0.03;
        let is_recent = self.anchor.is_some_and(|(_, since)| now + RECENT >= since + TIME);
        let asked = match command {
            // One of these holds until the next.
            Command::Path(_) => Asked::ToDrive,
            _ if !is_recent => Asked::Nothing,
            Command::Twist(twist) if twist.speed.abs() > SLIGHT => Asked::ToDrive,
            Command::Twist(twist) if twist.yaw_rate.abs() > SLIGHT => Asked::ToTurn,
            Command::Pedals(pedals) if pedals.throttle > SLIGHT => Asked::ToDrive,
            Command::Twist(_) | Command::Pedals(_) => Asked::ToStand,
            _ => Asked::Nothing,
        };
        if asked > self.asked {
            self.asked = asked;
        }
    }

    /// What to tell the user, once for each standstill of a ground vehicle.
    pub fn watch(&mut self, vehicle: usize, simulation: &Simulation) -> Option<String> {
        let (duty, position, now) =
            (simulation.duty(vehicle), simulation.motion(vehicle).position(), simulation.tick());
        let has_work = simulation.driver(vehicle) == Driver::Ros
            && !simulation.vehicle(vehicle).controls_height()
            && duty.next_waypoint().is_some()
            && duty.slot.is_none()
            && !duty.is_waiting;
        let (anchor, since) = *self.anchor.get_or_insert((position, now));
        if !has_work || (position - anchor).norm() > RADIUS {
            *self = Self::default();
            return None;
        }
        if now < since + TIME || std::mem::replace(&mut self.is_reported, true) {
            return None;
        }
        let cause = match self.asked {
            Asked::Nothing => "the stack sends it no commands",
            Asked::ToStand => "the stack's commands arrive, but all of them ask it to stand still",
            Asked::ToTurn => "the stack's commands arrive, but they only ask it to turn on the spot",
            Asked::ToDrive => {
                "the stack asks it to drive, but it is blocked, slips, or is told to go back and forth"
            }
        };
        let name = &simulation.mission().vehicles[vehicle].name;
        let (route, progress) = duty.route.as_ref()?;
        let distance = (duty.next_waypoint()? - position).norm();
        let due = if progress.has_missed(route) { "which it has missed" } else { "which is due" };
        Some(format!(
            "`{name}` has stayed in one place since {:.0} s, {distance:.1} m from waypoint {}, {due}: {cause}",
            since.seconds(),
            progress.reached() + 1
        ))
    }
}

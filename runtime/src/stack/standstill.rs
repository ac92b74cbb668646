//! Noticing a vehicle that has somewhere to go, and stays where it is.

use nalgebra::Point2;
use scenario::DriverKind;
use sim_node::{Command, Simulation};
use world::Tick;

/// A vehicle that stays within so many metres for so long is at a standstill.
const RADIUS: f64 = 0.3;
const TIME: Tick = Tick(10 * Tick::PER_SECOND);

/// The commands of this long at its end are what explains a standstill.
const RECENT: Tick = Tick(5 * Tick::PER_SECOND);

/// Watches one vehicle.
#[derive(Clone, Default)]
pub struct StandstillDetector {
    /// Where it has been, and since when.
    anchor: Option<(Point2<f64>, Tick)>,
    /// The most that recent commands have asked for.
    asked: CommandedMotion,
    is_reported: bool,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum CommandedMotion {
    #[default]
    Nothing,
    ToStand,
    ToTurn,
    ToDrive,
}

impl StandstillDetector {
    pub fn note(&mut self, command: &Command, now: Tick) {
        /// In m/s, in rad/s, and as a share of the throttle.
        const SLIGHT: f64 = 0.03;
        let is_recent = self.anchor.is_some_and(|(_, since)| now + RECENT >= since + TIME);
        let asked = match command {
            // One of these holds until the next.
            Command::Path(_) => CommandedMotion::ToDrive,
            _ if !is_recent => CommandedMotion::Nothing,
            Command::Twist(twist) | Command::Wheels(twist) if twist.speed.abs() > SLIGHT => {
                CommandedMotion::ToDrive
            }
            Command::Twist(twist) | Command::Wheels(twist) if twist.yaw_rate.abs() > SLIGHT => {
                CommandedMotion::ToTurn
            }
            Command::Pedals(pedals) if pedals.throttle > SLIGHT => CommandedMotion::ToDrive,
            Command::Twist(_) | Command::Wheels(_) | Command::Pedals(_) => CommandedMotion::ToStand,
            _ => CommandedMotion::Nothing,
        };
        if asked > self.asked {
            self.asked = asked;
        }
    }

    /// What to tell the user, once for each standstill of a ground vehicle.
    pub fn watch(&mut self, vehicle: usize, simulation: &Simulation) -> Option<String> {
        let (orders, position, now) =
            (simulation.orders(vehicle), simulation.motion(vehicle).position(), simulation.tick());
        let has_work = simulation.driver(vehicle) == DriverKind::Ros
            && !simulation.vehicle(vehicle).controls_height()
            && orders.next_waypoint().is_some()
            && orders.slot.is_none()
            && !orders.is_waiting;
        let (anchor, since) = *self.anchor.get_or_insert((position, now));
        if !has_work || (position - anchor).norm() > RADIUS {
            *self = Self::default();
            return None;
        }
        if now < since + TIME || std::mem::replace(&mut self.is_reported, true) {
            return None;
        }
        let cause = match self.asked {
            CommandedMotion::Nothing => "the stack sends it no commands",
            CommandedMotion::ToStand => "the stack's commands arrive, but all of them ask it to stand still",
            CommandedMotion::ToTurn => {
                "the stack's commands arrive, but they only ask it to turn on the spot"
            }
            CommandedMotion::ToDrive => {
                "the stack asks it to drive, but it is blocked, slips, or is told to go back and forth"
            }
        };
        let name = &simulation.scenario().vehicles[vehicle].name;
        let (route, progress) = orders.route.as_ref()?;
        let distance = (orders.next_waypoint()? - position).norm();
        let due = if progress.has_missed(route) { "which it has missed" } else { "which is due" };
        Some(format!(
            "`{name}` has stayed in one place since {:.0} s, {distance:.1} m from waypoint {}, {due}: {cause}",
            since.seconds(),
            progress.reached() + 1
        ))
    }
}

//! Who has the wheel of one vehicle, and what they last asked for.

use agents::{Pilot, Surroundings, WaypointDriver};
use missions::VehiclePlan;
use record::{Duty, Slot};
use serde::{Deserialize, Serialize};
use vehicles::{Controls, Twist, TwistController, Vehicle};
use world::objects::Class;
use world::{Route, Tick, Trail};

/// The aid that the report lists when the built-in driver steered.
pub(crate) const BUILT_IN_DRIVER: &str = "built_in_driver";

/// What a stack can ask of a vehicle. Of those that move it, the latest holds, whatever its kind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Holds until the vehicle's command timeout.
    Pedals(Controls),
    /// Holds until the vehicle's command timeout.
    Twist(Twist),
    /// A point east and north in the world, which the built-in driver goes to and stops at.
    Goal([f64; 2]),
    /// That there is an object of this class at this point. It is timed by its arrival.
    Report(Class, [f64; 2]),
}

pub(crate) struct Driver {
    /// Who drives while no command holds.
    pub kind: missions::Driver,
    pub pilot: Pilot,
    mode: Mode,
    controller: TwistController,
    has_had_a_goal: bool,
}

enum Mode {
    Uncommanded,
    Pedals { controls: Controls, until: Tick },
    Twist { twist: Twist, until: Tick },
    Goal(Box<WaypointDriver>),
}

impl Driver {
    pub fn new(plan: &VehiclePlan) -> Self {
        Self {
            kind: plan.driver,
            pilot: Pilot::new(plan.habits),
            mode: Mode::Uncommanded,
            controller: TwistController::default(),
            has_had_a_goal: false,
        }
    }

    /// Gives the wheel to another, who starts with no command.
    pub fn hand_to(&mut self, kind: missions::Driver) {
        (self.kind, self.mode) = (kind, Mode::Uncommanded);
    }

    /// Tells the built-in driver of the vehicle's route or slot.
    pub fn brief(&mut self, duty: &Duty, vehicle: &Vehicle, trails: &[Trail]) {
        let position = vehicle.motion().position();
        match (&duty.slot, &duty.route) {
            (Some(Slot { leader, behind, left, .. }), _) => {
                self.pilot.take_slot(*leader, [*behind, *left], &trails[*leader], position);
            }
            (None, Some((route, progress))) => {
                self.pilot.take_route(route.clone(), progress.reached(), duty.reach, position);
            }
            (None, None) => {}
        }
    }

    /// Takes a command, and names the aid that it makes first use of.
    pub fn obey(
        &mut self,
        command: Command,
        until: Tick,
        duty: &Duty,
        vehicle: &Vehicle,
    ) -> Option<&'static str> {
        self.mode = match command {
            Command::Pedals(controls) => Mode::Pedals { controls, until },
            Command::Twist(twist) => Mode::Twist { twist, until },
            Command::Goal(goal) => Route::new([vehicle.motion().position(), goal.into()])
                .map_or(Mode::Uncommanded, |route| {
                    Mode::Goal(WaypointDriver::new(route, duty.speed, duty.reach).into())
                }),
            Command::Report(..) => return None,
        };
        let is_first_goal =
            matches!(command, Command::Goal(_)) && !std::mem::replace(&mut self.has_had_a_goal, true);
        is_first_goal.then_some(BUILT_IN_DRIVER)
    }

    /// The controls for the tick that starts now.
    pub fn controls(&mut self, vehicle: &Vehicle, duty: &Duty, around: &Surroundings) -> Controls {
        let mut twist = match &mut self.mode {
            Mode::Pedals { controls, until } if around.now < *until => return *controls,
            Mode::Twist { twist, until } if around.now < *until => Some(*twist),
            Mode::Goal(driver) => {
                driver.heed(around.zones);
                driver.drive(vehicle.model(), &vehicle.motion())
            }
            _ => None,
        };
        if twist.is_none() {
            self.mode = Mode::Uncommanded;
            if self.kind == missions::Driver::Waypoint && !duty.is_waiting {
                twist = self.pilot.drive(vehicle.model(), duty.speed, around);
            }
        }
        self.controller.follow(twist.unwrap_or_default(), vehicle, Tick::DURATION)
    }

    pub fn is_uncommanded(&self) -> bool {
        matches!(self.mode, Mode::Uncommanded)
    }
}

//! Who has the wheel of one vehicle, and what they last asked for.

use agents::WaypointDriver;
use missions::VehiclePlan;
use serde::{Deserialize, Serialize};
use vehicles::{Controls, Twist, TwistController, Vehicle};
use world::{Route, Tick, World};

/// The aid that the report lists when the built-in driver steered.
pub(crate) const BUILT_IN_DRIVER: &str = "built_in_driver";

/// What a stack can ask of a vehicle. The latest command holds, whatever its kind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Holds until the vehicle's command timeout.
    Pedals(Controls),
    /// Holds until the vehicle's command timeout.
    Twist(Twist),
    /// A point east and north in the world, which the built-in driver goes to and stops at.
    Goal([f64; 2]),
}

pub(crate) struct Driver {
    mode: Mode,
    controller: TwistController,
    has_had_a_goal: bool,
}

enum Mode {
    Halt,
    Pedals { controls: Controls, until: Tick },
    Twist { twist: Twist, until: Tick },
    Waypoints(Box<WaypointDriver>),
}

impl Driver {
    pub fn new(plan: &VehiclePlan) -> Self {
        let mode = match plan.driver {
            missions::Driver::Waypoint => Mode::follow(plan.route.clone(), plan),
            missions::Driver::Ros => Mode::Halt,
        };
        Self { mode, controller: TwistController::default(), has_had_a_goal: false }
    }

    /// Takes a command, and names the aid that it makes first use of.
    pub fn obey(
        &mut self,
        command: Command,
        plan: &VehiclePlan,
        vehicle: &Vehicle,
        now: Tick,
    ) -> Option<&'static str> {
        let until = now + plan.command_timeout;
        self.mode = match command {
            Command::Pedals(controls) => Mode::Pedals { controls, until },
            Command::Twist(twist) => Mode::Twist { twist, until },
            Command::Goal(goal) => Route::new([vehicle.motion().position(), goal.into()])
                .map_or(Mode::Halt, |route| Mode::follow(route, plan)),
        };
        let is_first_goal =
            matches!(command, Command::Goal(_)) && !std::mem::replace(&mut self.has_had_a_goal, true);
        is_first_goal.then_some(BUILT_IN_DRIVER)
    }

    /// The controls for the tick that starts `now`.
    pub fn controls(&mut self, vehicle: &Vehicle, world: &World, now: Tick) -> Controls {
        let twist = match &mut self.mode {
            Mode::Pedals { controls, until } if now < *until => return *controls,
            Mode::Twist { twist, until } if now < *until => Some(*twist),
            Mode::Waypoints(driver) => {
                driver.heed(&world.zones);
                driver.drive(vehicle.model(), &vehicle.motion())
            }
            _ => None,
        };
        if twist.is_none() {
            self.mode = Mode::Halt;
        }
        self.controller.follow(twist.unwrap_or_default(), vehicle, Tick::DURATION)
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.mode, Mode::Halt)
    }
}

impl Mode {
    fn follow(route: Route, plan: &VehiclePlan) -> Self {
        Self::Waypoints(Box::new(WaypointDriver::new(route, plan.speed, plan.reach)))
    }
}

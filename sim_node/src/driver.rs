//! Who has the wheel of one vehicle, and what they last asked for.

use std::sync::Arc;

use agents::{Pilot, Surroundings, WaypointDriver};
use missions::{Injection, VehiclePlan};
use nalgebra::Point2;
use record::{Duty, Slot};
use sensors::{Change, Quantity};
use vehicles::{Controls, Twist, TwistController, Vehicle};
use world::{Route, Tick, Trail};

use crate::Command;
use crate::flow::{Flow, Held};
use crate::operation::Manoeuvre;

pub(crate) struct Driver {
    /// Who drives while no command holds.
    pub kind: missions::Driver,
    pub pilot: Pilot,
    mode: Mode,
    /// What an operator asks, who overrules everyone.
    by_hand: Option<Mode>,
    timeout: Tick,
    from_stack: Flow<Command>,
    from_pilot: Held<Twist>,
    controller: TwistController,
}

enum Mode {
    Uncommanded,
    Pedals { controls: Controls, until: Tick },
    Twist { twist: Twist, until: Tick },
    Path(Box<WaypointDriver>),
}

impl Mode {
    fn path(from: Point2<f64>, through: impl IntoIterator<Item = Point2<f64>>, duty: &Duty) -> Self {
        Route::new([from].into_iter().chain(through)).map_or(Self::Uncommanded, |route| {
            Self::Path(WaypointDriver::new(route, duty.speed, duty.reach).into())
        })
    }
}

impl Driver {
    pub fn new(plan: &VehiclePlan, seed: u64) -> Self {
        let name = format!("{}/driver", plan.name);
        Self {
            kind: plan.driver,
            pilot: Pilot::new(plan.habits),
            mode: Mode::Uncommanded,
            by_hand: None,
            timeout: plan.command_timeout,
            from_stack: Flow::new(seed, &name),
            from_pilot: Held::new(seed, &name, plan.command_timeout),
            controller: TwistController::default(),
        }
    }

    /// Gives the wheel to another, who starts with no command.
    pub fn hand_to(&mut self, kind: missions::Driver) {
        (self.kind, self.mode) = (kind, Mode::Uncommanded);
    }

    pub fn inject(&mut self, injection: Option<Arc<Injection>>, now: Tick) {
        self.from_stack.inject(injection.clone(), now);
        self.from_pilot.flow.inject(injection, now);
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

    /// Takes a command that [`Command::drives`].
    pub fn obey(&mut self, command: Command, now: Tick) {
        self.from_stack.send(command, now, Tick(0), |command, change| {
            if let Command::Twist(twist) = command {
                disturb(twist, change);
            }
        });
    }

    /// Gives the wheel to an operator; or with no manoeuvre, takes it back.
    pub fn operate(&mut self, manoeuvre: Option<Manoeuvre>, position: Point2<f64>, duty: &Duty, now: Tick) {
        self.by_hand = manoeuvre.map(|manoeuvre| match manoeuvre {
            Manoeuvre::Twist(twist) => Mode::Twist { twist, until: now + self.timeout },
            Manoeuvre::Route(points) => Mode::path(position, points, duty),
        });
    }

    pub fn is_operated(&self) -> bool {
        self.by_hand.is_some()
    }

    /// The controls for the tick that starts now. A built-in driver that is lost brings the vehicle to a halt.
    pub fn controls(
        &mut self,
        vehicle: &Vehicle,
        duty: &Duty,
        around: &Surroundings,
        is_lost: bool,
    ) -> Controls {
        let (now, believed) = (around.now, around.mates[around.own].motion);
        while let Some((command, _)) = self.from_stack.take(now) {
            let until = now + self.timeout;
            self.mode = match command {
                Command::Pedals(controls) => Mode::Pedals { controls, until },
                Command::Twist(twist) => Mode::Twist { twist, until },
                Command::Path(points) => {
                    Mode::path(believed.position(), points.into_iter().map(Into::into), duty)
                }
                _ => continue,
            };
        }
        if let Some(mode) = &mut self.by_hand {
            let twist = match mode {
                Mode::Twist { twist, until } if now < *until => Some(*twist),
                Mode::Path(driver) => driver.drive(vehicle.model(), &vehicle.motion()),
                _ => None,
            };
            if twist.is_none() {
                *mode = Mode::Uncommanded;
            }
            return self.controller.follow(twist.unwrap_or_default(), vehicle, Tick::DURATION);
        }
        let mut twist = match &mut self.mode {
            Mode::Pedals { controls, until } if now < *until => return *controls,
            Mode::Twist { twist, until } if now < *until => Some(*twist),
            Mode::Path(_) if is_lost => Some(Twist::default()),
            Mode::Path(driver) => {
                driver.heed(around.zones);
                driver.drive(vehicle.model(), &believed)
            }
            _ => None,
        };
        if twist.is_none() {
            self.mode = Mode::Uncommanded;
            if self.kind == missions::Driver::Waypoint {
                let may_go = !duty.is_waiting && !is_lost;
                let wanted = may_go.then(|| self.pilot.drive(vehicle.model(), duty.speed, around)).flatten();
                twist = self.from_pilot.pass(Some(wanted.unwrap_or_default()), now, disturb);
            }
        }
        self.controller.follow(twist.unwrap_or_default(), vehicle, Tick::DURATION)
    }

    pub fn is_uncommanded(&self) -> bool {
        matches!(self.mode, Mode::Uncommanded)
    }
}

fn disturb(twist: &mut Twist, change: Change) {
    *twist = Twist {
        speed: change(Quantity::Speed, twist.speed),
        yaw_rate: change(Quantity::TurnRate, twist.yaw_rate),
    };
}

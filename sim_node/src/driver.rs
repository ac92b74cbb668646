//! Who has the wheel of one vehicle, and what they last asked for.

use std::sync::Arc;

use agents::{Navigator, Pilot, Surroundings, WaypointDriver};
use nalgebra::Point3;
use scenario::{Steering, VehiclePlan};
use sensors::{Change, Flow, Held, Injection, Quantity};
use tasks::{Duty, Trail};
use vehicles::{Controller, Controls, Twist, Vehicle};
use world::{Manoeuvre, Motion, Route, Tick, World};

use crate::Command;

#[derive(Clone)]
pub(crate) struct Driver {
    /// Who drives while no command holds.
    pub kind: scenario::Driver,
    pub pilot: Pilot,
    mode: Mode,
    /// What an operator asks, who overrules everyone.
    by_hand: Option<Mode>,
    timeout: Tick,
    from_stack: Flow<Command>,
    from_pilot: Held<Twist>,
    controller: Controller,
    /// Whether the stack has sent a twist yet.
    pub has_had_twist: bool,
    /// That which the pilot was last briefed on.
    manoeuvre: Option<Manoeuvre>,
}

#[derive(Clone)]
enum Mode {
    Uncommanded,
    Pedals { controls: Controls, until: Tick },
    Twist { twist: Twist, until: Tick },
    Path(Box<WaypointDriver>),
    Flight { navigator: Box<Navigator>, speed: f64 },
}

impl Mode {
    fn path(vehicle: &Vehicle, from: &Motion, through: &[Point3<f64>], speed: f64, reach: f64) -> Self {
        let (is_craft, start) = (vehicle.controls_height(), from.point());
        // A point straight above a craft would leave it no leg to follow.
        let start =
            if is_craft { start - from.world_from_body * nalgebra::Vector3::x() * 0.01 } else { start };
        match Route::through([start].iter().chain(through).copied(), is_craft) {
            Some(route) if is_craft => {
                Self::Flight { navigator: Navigator::on_route(route, 1, reach).into(), speed }
            }
            Some(route) => Self::Path(WaypointDriver::new(route, speed, reach).into()),
            None => Self::Uncommanded,
        }
    }

    /// What a vehicle in this motion should do, while it is on its way somewhere.
    fn guide(&mut self, vehicle: &Vehicle, motion: &Motion, world: &World) -> Option<Twist> {
        match self {
            Self::Path(driver) => driver.drive(vehicle.as_ground()?.model(), motion),
            Self::Flight { navigator, speed } => navigator.steer(vehicle.as_craft()?, motion, *speed, world),
            _ => None,
        }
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
            controller: Controller::default(),
            has_had_twist: false,
            manoeuvre: None,
        }
    }

    /// Gives the wheel to another, who starts with no command.
    pub fn hand_to(&mut self, kind: scenario::Driver) {
        (self.kind, self.mode) = (kind, Mode::Uncommanded);
    }

    pub fn inject(&mut self, injection: Option<Arc<Injection>>, now: Tick) {
        self.from_stack.inject(injection.clone(), now);
        self.from_pilot.flow.inject(injection, now);
    }

    /// Tells the built-in driver of the vehicle's route, slot or manoeuvre.
    pub fn brief(&mut self, duty: &Duty, vehicle: &Vehicle, leader_trail: Option<&Trail>) {
        self.manoeuvre = duty.manoeuvre;
        self.pilot.take_orders(duty, vehicle, leader_trail);
    }

    /// Takes a command that [`Command::drives`].
    pub fn obey(&mut self, command: Command, now: Tick) {
        self.from_stack.send(command, now, Tick(0), |command, change| {
            if let Command::Twist(twist) = command {
                disturb(twist, change);
            }
        });
    }

    /// Gives the wheel to an operator; or with no steering, takes it back.
    pub fn operate(&mut self, steering: Option<Steering>, vehicle: &Vehicle, duty: &Duty, now: Tick) {
        let motion = vehicle.motion();
        self.by_hand = steering.map(|steering| match steering {
            Steering::Twist(twist) => Mode::Twist { twist, until: now + self.timeout },
            Steering::Route { points, heights, speed } => {
                let height = |index: usize| heights.get(index).copied().unwrap_or(motion.point().z);
                let points: Vec<_> = points
                    .iter()
                    .enumerate()
                    .map(|(index, at)| at.coords.push(height(index)).into())
                    .collect();
                Mode::path(vehicle, &motion, &points, speed.unwrap_or(duty.speed), duty.reach)
            }
            Steering::Manoeuvre(manoeuvre, speed) => Mode::Flight {
                navigator: Navigator::in_manoeuvre(manoeuvre, &motion).into(),
                speed: speed.unwrap_or(duty.speed),
            },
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
        let kept_level =
            |[x, y, z]: [f64; 3]| Point3::new(x, y, if z == 0.0 { believed.point().z } else { z });
        if self.manoeuvre != duty.manoeuvre {
            self.brief(duty, vehicle, around.leader_trail);
        }
        while let Some((command, _)) = self.from_stack.take(now) {
            let until = now + self.timeout;
            self.mode = match command {
                Command::Pedals(controls) => Mode::Pedals { controls, until },
                Command::Twist(twist) => Mode::Twist { twist, until },
                Command::Path(points) => Mode::path(
                    vehicle,
                    &believed,
                    &points.into_iter().map(kept_level).collect::<Vec<_>>(),
                    duty.speed,
                    duty.reach,
                ),
                _ => continue,
            };
        }
        if let Some(mode) = &mut self.by_hand {
            let twist = match mode {
                Mode::Twist { twist, until } if now < *until => Some(*twist),
                _ => mode.guide(vehicle, &vehicle.motion(), around.world),
            };
            if twist.is_none() {
                *mode = Mode::Uncommanded;
            }
            return self.controller.follow_over_ground(twist.unwrap_or_default(), vehicle, Tick::DURATION);
        }
        let mut twist = match &mut self.mode {
            Mode::Pedals { controls, until } if now < *until => return *controls,
            Mode::Twist { twist, until } if now < *until => Some(*twist),
            Mode::Path(_) | Mode::Flight { .. } if is_lost => Some(Twist::default()),
            mode => {
                if let Mode::Path(driver) = mode {
                    driver.heed(around);
                }
                mode.guide(vehicle, &believed, around.world)
            }
        };
        // Only the built-in driver, which the report lists as an aid, knows its speed over the ground.
        let is_built_in = match self.mode {
            Mode::Twist { .. } if twist.is_some() => false,
            _ => twist.is_some() || self.kind == scenario::Driver::Waypoint,
        };
        if twist.is_none() {
            self.mode = Mode::Uncommanded;
            if self.kind == scenario::Driver::Waypoint {
                let may_go = !duty.is_waiting && !is_lost;
                let wanted = may_go.then(|| self.pilot.drive(vehicle, duty.speed, around)).flatten();
                twist = self.from_pilot.pass(Some(wanted.unwrap_or_default()), now, disturb);
            }
        }
        let follow = if is_built_in { Controller::follow_over_ground } else { Controller::follow };
        follow(&mut self.controller, twist.unwrap_or_default(), vehicle, Tick::DURATION)
    }

    pub fn is_uncommanded(&self) -> bool {
        matches!(self.mode, Mode::Uncommanded)
    }
}

fn disturb(twist: &mut Twist, change: Change) {
    twist.speed = change(Quantity::Speed, twist.speed);
    twist.yaw_rate = change(Quantity::TurnRate, twist.yaw_rate);
}

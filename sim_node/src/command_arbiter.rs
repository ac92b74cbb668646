//! Who controls one vehicle, and what they last asked for.

use std::sync::Arc;

use agents::{BuiltInDriver, CraftNavigator, DriverInputs, WaypointDriver};
use nalgebra::Point3;
use scenario::{OperatorCommand, VehiclePlan};
use sensors::{InjectedFault, LatestMessage, MessageQueue, SignalChange, SignalQuantity};
use tasks::{Orders, Trail};
use vehicles::{Controls, Twist, Vehicle, VehicleController};
use world::{Manoeuvre, Motion, Route, Tick, World};

use crate::Command;

#[derive(Clone)]
pub(crate) struct CommandArbiter {
    /// Who drives while no command holds.
    pub kind: scenario::DriverKind,
    pub built_in: BuiltInDriver,
    mode: ActiveCommand,
    /// What an operator asks, who overrules everyone.
    by_hand: Option<ActiveCommand>,
    timeout: Tick,
    /// ros2_control sends nothing while the wheels do as they were told.
    holds_wheel_commands: bool,
    from_stack: MessageQueue<Command>,
    from_built_in: LatestMessage<Twist>,
    controller: VehicleController,
    /// Whether the stack has sent a twist yet.
    pub has_had_twist: bool,
    /// The one that the built-in driver was last given.
    manoeuvre: Option<Manoeuvre>,
}

#[derive(Clone)]
enum ActiveCommand {
    Uncommanded,
    Pedals { controls: Controls, until: Tick },
    Twist { twist: Twist, until: Tick },
    Wheels { twist: Twist, until: Option<Tick> },
    Path(Box<WaypointDriver>),
    Flight { navigator: Box<CraftNavigator>, speed: f64 },
}

impl ActiveCommand {
    fn path(vehicle: &Vehicle, from: &Motion, through: &[Point3<f64>], speed: f64, reach: f64) -> Self {
        let (is_craft, start) = (vehicle.controls_height(), from.point());
        // A point straight above a craft would leave it no leg to follow.
        let start =
            if is_craft { start - from.world_from_body * nalgebra::Vector3::x() * 0.01 } else { start };
        match Route::through([start].iter().chain(through).copied(), is_craft) {
            Some(route) if is_craft => {
                Self::Flight { navigator: CraftNavigator::on_route(route, 1, reach).into(), speed }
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

impl CommandArbiter {
    pub fn new(plan: &VehiclePlan, seed: u64) -> Self {
        let name = format!("{}/driver", plan.name);
        Self {
            kind: plan.driver,
            built_in: BuiltInDriver::new(plan.driver_settings),
            mode: ActiveCommand::Uncommanded,
            by_hand: None,
            timeout: plan.command_timeout,
            holds_wheel_commands: plan.uses_ros2_control,
            from_stack: MessageQueue::new(seed, &name),
            from_built_in: LatestMessage::new(seed, &name, plan.command_timeout),
            controller: VehicleController::default(),
            has_had_twist: false,
            manoeuvre: None,
        }
    }

    /// Gives control to another, who starts with no command.
    pub fn set_kind(&mut self, kind: scenario::DriverKind) {
        (self.kind, self.mode) = (kind, ActiveCommand::Uncommanded);
    }

    pub fn inject(&mut self, injection: Option<Arc<InjectedFault>>, now: Tick) {
        self.from_stack.inject(injection.clone(), now);
        self.from_built_in.flow.inject(injection, now);
    }

    /// Tells the built-in driver of the vehicle's route, slot or manoeuvre.
    pub fn take_orders(&mut self, orders: &Orders, vehicle: &Vehicle, leader_trail: Option<&Trail>) {
        self.manoeuvre = orders.manoeuvre;
        self.built_in.take_orders(orders, vehicle, leader_trail);
    }

    /// Takes a command that [`Command::drives`].
    pub fn obey(&mut self, command: Command, now: Tick) {
        self.from_stack.send(command, now, Tick(0), |command, change| {
            if let Command::Twist(twist) | Command::Wheels(twist) = command {
                disturb(twist, change);
            }
        });
    }

    /// Gives control to an operator; or with no steering, takes it back.
    pub fn operate(
        &mut self,
        steering: Option<OperatorCommand>,
        vehicle: &Vehicle,
        orders: &Orders,
        now: Tick,
    ) {
        let motion = vehicle.motion();
        self.by_hand = steering.map(|steering| match steering {
            OperatorCommand::Twist(twist) => ActiveCommand::Twist { twist, until: now + self.timeout },
            OperatorCommand::Route { points, heights, speed } => {
                let height = |index: usize| heights.get(index).copied().unwrap_or(motion.point().z);
                let points: Vec<_> = points
                    .iter()
                    .enumerate()
                    .map(|(index, at)| at.coords.push(height(index)).into())
                    .collect();
                ActiveCommand::path(vehicle, &motion, &points, speed.unwrap_or(orders.speed), orders.reach)
            }
            OperatorCommand::Manoeuvre(manoeuvre, speed) => ActiveCommand::Flight {
                navigator: CraftNavigator::in_manoeuvre(manoeuvre, &motion).into(),
                speed: speed.unwrap_or(orders.speed),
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
        orders: &Orders,
        around: &DriverInputs,
        is_lost: bool,
    ) -> Controls {
        let (now, believed) = (around.now, around.known_vehicles[around.own].motion);
        let kept_level =
            |[x, y, z]: [f64; 3]| Point3::new(x, y, if z == 0.0 { believed.point().z } else { z });
        if self.manoeuvre != orders.manoeuvre {
            self.take_orders(orders, vehicle, around.leader_trail);
        }
        while let Some((command, _)) = self.from_stack.take(now) {
            let until = now + self.timeout;
            self.mode = match command {
                Command::Pedals(controls) => ActiveCommand::Pedals { controls, until },
                Command::Twist(twist) => ActiveCommand::Twist { twist, until },
                Command::Wheels(twist) => {
                    ActiveCommand::Wheels { twist, until: (!self.holds_wheel_commands).then_some(until) }
                }
                Command::Path(points) => ActiveCommand::path(
                    vehicle,
                    &believed,
                    &points.into_iter().map(kept_level).collect::<Vec<_>>(),
                    orders.speed,
                    orders.reach,
                ),
                _ => continue,
            };
        }
        if let Some(mode) = &mut self.by_hand {
            let twist = match mode {
                ActiveCommand::Twist { twist, until } if now < *until => Some(*twist),
                _ => mode.guide(vehicle, &vehicle.motion(), around.world),
            };
            if twist.is_none() {
                *mode = ActiveCommand::Uncommanded;
            }
            return self.controller.follow_over_ground(twist.unwrap_or_default(), vehicle, Tick::DURATION);
        }
        let mut twist = match &mut self.mode {
            ActiveCommand::Pedals { controls, until } if now < *until => return *controls,
            ActiveCommand::Wheels { twist, until } if until.is_none_or(|until| now < until) => {
                return self.controller.drive_wheels(*twist, vehicle).unwrap_or(Controls::PARKED);
            }
            ActiveCommand::Twist { twist, until } if now < *until => Some(*twist),
            ActiveCommand::Path(_) | ActiveCommand::Flight { .. } if is_lost => Some(Twist::default()),
            mode => {
                if let ActiveCommand::Path(driver) = mode {
                    driver.update_speed_limit(around);
                }
                mode.guide(vehicle, &believed, around.world)
            }
        };
        // Only the built-in driver, which the report lists as an aid, knows its speed over the ground.
        let is_built_in = match self.mode {
            ActiveCommand::Twist { .. } if twist.is_some() => false,
            _ => twist.is_some() || self.kind == scenario::DriverKind::Waypoint,
        };
        if twist.is_none() {
            self.mode = ActiveCommand::Uncommanded;
            if self.kind == scenario::DriverKind::Waypoint {
                let may_go = !orders.is_waiting && !is_lost;
                let wanted = may_go.then(|| self.built_in.drive(vehicle, orders.speed, around)).flatten();
                twist = self.from_built_in.pass(Some(wanted.unwrap_or_default()), now, disturb);
            }
        }
        let follow =
            if is_built_in { VehicleController::follow_over_ground } else { VehicleController::follow };
        follow(&mut self.controller, twist.unwrap_or_default(), vehicle, Tick::DURATION)
    }

    pub fn holds_wheel_command(&self) -> bool {
        matches!(self.mode, ActiveCommand::Wheels { until: None, .. })
    }

    pub fn is_uncommanded(&self) -> bool {
        matches!(self.mode, ActiveCommand::Uncommanded)
    }
}

fn disturb(twist: &mut Twist, change: SignalChange) {
    twist.speed = change(SignalQuantity::Speed, twist.speed);
    twist.yaw_rate = change(SignalQuantity::TurnRate, twist.yaw_rate);
}

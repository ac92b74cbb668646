//! What comes from outside between two steps: commands, the poses of external actors, and an operator's changes.

use config::{InputError, InputErrors};
use nalgebra::Point2;
use record::Event;
use scenario::{Intervention, ResolvedIntervention, StackPrivilege};
use sensors::{SensorId, SensorReading};
use serde::Deserialize;
use serde_json::json;
use vehicles::Controls;
use world::Motion;
use world::objects::ObjectClass;

use super::Simulation;
use crate::{Command, decode_measurement, sightings};

/// What has come since the last step.
#[derive(Clone, Default)]
pub(super) struct PendingInputs {
    /// Each with its vehicle.
    pub commands: Vec<(usize, Command)>,
    /// An actor, its position and its yaw.
    actor_poses: Vec<(usize, [f64; 3], f64)>,
    pub external_readings: Vec<SensorReading>,
    interventions: Vec<(Intervention, ResolvedIntervention)>,
}

impl Simulation {
    /// Gives a vehicle a command from the next step on. While it holds, it overrides a built-in driver.
    pub fn command(&mut self, vehicle: usize, command: Command) {
        self.pending.commands.retain(|(other, earlier)| !(*other == vehicle && command.replaces(earlier)));
        self.pending.commands.push((vehicle, command));
    }

    /// Puts an actor east, north and above the ground at the next step. It is refused, with `false`, unless the mission
    /// makes that actor `external`.
    pub fn steer_actor(&mut self, actor: usize, position: [f64; 3], yaw: f64) -> bool {
        let is_allowed = self.scenario.actors.get(actor).is_some_and(|plan| plan.is_external)
            && position.iter().chain([&yaw]).all(|number| number.abs() < 1e6);
        self.pending.actor_poses.extend(is_allowed.then_some((actor, position, yaw)));
        is_allowed
    }

    /// Makes an operator's change at the next step, or says why it cannot be made.
    pub fn intervene(&mut self, intervention: Intervention) -> Result<(), InputErrors> {
        let resolved = intervention.resolve(&self.scenario)?;
        if matches!(resolved, ResolvedIntervention::Fire(event) if !self.can_fire(event)) {
            let fault = InputError::new("this event has taken place, or its `chance` has ruled it out");
            Err(fault.help("an event takes place once at most"))?;
        }
        self.pending.interventions.push((intervention, resolved));
        Ok(())
    }

    /// Gives a recorded input again. It was recorded at the end of the step that it acts in. Other events are ignored.
    pub fn feed(&mut self, event: &Event) -> Result<(), serde_json::Error> {
        match event {
            Event::Command { vehicle, command } if *vehicle < self.vehicles.len() => {
                self.command(*vehicle, Deserialize::deserialize(command)?)
            }
            Event::Steered { actor, position, yaw } => _ = self.steer_actor(*actor, *position, *yaw),
            Event::Intervened { intervention, .. } => {
                _ = self.intervene(Deserialize::deserialize(intervention)?)
            }
            _ => {}
        }
        Ok(())
    }

    /// Says whether anyone watches a sensor. One that is on demand measures only then; the run is the same either way.
    pub fn watch(&mut self, id: SensorId, is_watched: bool) {
        if self.vehicles[id.vehicle].sensors.set_watched(id.sensor, is_watched, self.tick) {
            self.update_movers();
            let reading = self.vehicles[id.vehicle].sensors.read_now(id.sensor, self.tick, &self.world);
            self.output.readings.retain(|earlier| earlier.from != id);
            self.output.readings.push(reading);
        }
    }

    /// Says that nothing reads a camera unless it [watches](Self::watch) that. The run and its digest stay the same.
    pub fn skip_unwatched_frames(&mut self) {
        self.vehicles.iter_mut().for_each(|vehicle| vehicle.sensors.skip_unwatched_frames());
    }

    pub(super) fn take_commands(&mut self) {
        for (vehicle, command) in std::mem::take(&mut self.pending.commands) {
            self.output.events.push(Event::Command { vehicle, command: json!(command) });
            self.take_command(vehicle, command);
        }
        for (actor, position, yaw) in self.pending.actor_poses.drain(..) {
            self.actors[actor].steer(position, yaw);
            self.output.events.push(Event::Steered { actor, position, yaw });
        }
    }

    fn take_command(&mut self, vehicle: usize, command: Command) {
        let (plan, own, events) =
            (&self.scenario.vehicles[vehicle], &mut self.vehicles[vehicle], &mut self.output.events);
        let aid = |name: &str| Event::Aid { name: name.into() };
        if matches!(command, Command::Path(_)) {
            events.extend(plan.aids_of_built_in_driver().map(aid));
        }
        if matches!(command, Command::Twist(_)) && !std::mem::replace(&mut own.driver.has_had_twist, true) {
            events.extend(plan.aid_of_twist().map(aid));
        }
        match command {
            Command::Pedals(_) | Command::Twist(_) | Command::Wheels(_) | Command::Path(_) => {
                own.driver.obey(command, self.tick)
            }
            Command::Report(class, position) => self.report(vehicle, class, position.into()),
            Command::PlacedByTruePose => events.push(aid("true_pose_for_reports")),
            Command::Acknowledge(signal) => events.push(Event::Acknowledged { vehicle, signal }),
            Command::Estimated(estimate) => events.push(Event::PoseEstimated { vehicle, estimate }),
            Command::Teleport(position, yaw) => {
                let moved = own.dynamics.moved_to(&self.world, position.into(), yaw);
                if let Some(moved) = moved.filter(|_| self.scenario.ros.grants(StackPrivilege::Truth)) {
                    own.dynamics = moved;
                }
            }
            Command::Actuated(controls) => {
                own.units.actuator.answer =
                    Some(Controls { holds_speed: own.units.demand.holds_speed, ..controls });
            }
            Command::Located(answer) => {
                let (pose, twist) = *answer;
                own.units.localisation.answer = Some(Motion {
                    world_from_body: pose.normalised(),
                    velocity: twist.linear.into(),
                    angular_velocity: twist.angular.into(),
                });
            }
            Command::Sensed(sensor, cdr) => {
                let mounted = plan.sensors.get(sensor).filter(|mounted| mounted.is_external);
                self.pending.external_readings.extend(mounted.map(|mounted| SensorReading {
                    from: SensorId { vehicle, sensor },
                    age: mounted.sensor.duration,
                    measurements: decode_measurement(&mounted.sensor, &cdr.0).into_iter().collect(),
                }));
            }
        }
    }

    pub(super) fn report(&mut self, vehicle: usize, class: ObjectClass, position: Point2<f64>) {
        let from_known = sightings::from_known(class, position, &self.vehicles, &self.world);
        self.output.events.push(Event::Reported { vehicle, class, position: position.into(), from_known });
        self.script.note_report(class);
    }

    pub(super) fn take_interventions(&mut self) {
        for (intervention, resolved) in std::mem::take(&mut self.pending.interventions) {
            // Driving by hand is a stream of interventions, and the report tells only of the first.
            let is_repeated = matches!(
                (&intervention, &resolved),
                (Intervention::Drive { .. }, ResolvedIntervention::Steer(vehicle, _)) if self.is_operated(*vehicle)
            );
            let words = (!is_repeated).then(|| intervention.words());
            self.output.events.push(Event::Intervened { intervention: json!(intervention), words });
            match resolved {
                ResolvedIntervention::Fire(event) => self.script.trigger_now(event, self.tick),
                ResolvedIntervention::Inject(vehicle, unit, injection) => {
                    self.vehicles[vehicle].inject(unit, injection, self.tick)
                }
                ResolvedIntervention::Steer(vehicle, steering) => {
                    let own = &mut self.vehicles[vehicle];
                    own.driver.operate(steering, &own.dynamics, &own.orders, self.tick);
                }
            }
        }
    }
}

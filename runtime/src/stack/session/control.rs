//! Carrying out what the stack asks through services.

use std::collections::BTreeSet;
use std::time::Duration;

use messages::geometry_msgs::Twist;
use scenario::{RosSettings, StackPrivilege};
use serde_json::Value;
use sim_node::{Command, Simulation};
use world::Motion;

use super::StackSession;
use super::absence::WaitTimer;
use crate::stack::services::{
    SERVICES, ServiceError, ServiceRequest, ServiceResponse, SimulationState, TeleportTarget,
};
use crate::{InvalidRun, RealTimeFactor};

#[derive(Default)]
pub(super) struct PlayControl {
    pub state: SimulationState,
    pub pause: Option<WaitTimer>,
    /// Of the steps that were asked for.
    pub ticks_left: u64,
    pub wants_reset: bool,
    pub resets: usize,
    /// The help that has been taken.
    pub aids: BTreeSet<&'static str>,
    /// The calls that are answered once their steps or their reset are done, each with its service.
    waiting: Vec<(u64, usize)>,
}

impl PlayControl {
    pub fn play(&mut self) {
        (self.state, self.pause, self.ticks_left) = (SimulationState::Playing, None, 0);
    }

    pub fn count_tick(&mut self) {
        self.ticks_left = self.ticks_left.saturating_sub(1);
    }
}

impl StackSession<'_> {
    pub fn rate(&self) -> RealTimeFactor {
        self.pacer.rate()
    }

    pub fn set_rate(&mut self, rate: RealTimeFactor) {
        self.pacer.set_rate(rate);
        self.control.aids.insert("rate_change");
    }

    /// Keeps up with the carrier while an operator holds the run.
    pub fn serve_while_paused(&mut self, simulation: &mut Simulation) -> Result<(), InvalidRun> {
        self.control.aids.insert("pause");
        self.pacer.resume();
        self.listen(simulation, Duration::ZERO)
    }

    pub(super) fn serve(
        &mut self,
        call: u64,
        service: usize,
        request: &Value,
        simulation: &mut Simulation,
    ) -> Result<(), InvalidRun> {
        match SERVICES[service]
            .request(request)
            .and_then(|request| self.carry_out(request, simulation))
            .transpose()
        {
            Some(outcome) => self.exchange.reply(call, &SERVICES[service].response(outcome))?,
            None => self.control.waiting.push((call, service)),
        }
        Ok(())
    }

    /// With no answer, the work has only begun.
    fn carry_out(
        &mut self,
        request: ServiceRequest,
        simulation: &mut Simulation,
    ) -> Result<Option<ServiceResponse>, ServiceError> {
        let ros = &self.scenario.ros;
        match request {
            ServiceRequest::Play => {
                self.control.play();
                self.request_start();
            }
            ServiceRequest::Pause => {
                (self.control.state, self.control.pause) =
                    (SimulationState::Paused, Some(WaitTimer::start()));
                self.control.aids.insert("pause");
                self.request_start();
            }
            ServiceRequest::Step(_) if self.control.state != SimulationState::Paused => {
                Err(ServiceError::failed("pause the run first"))?
            }
            ServiceRequest::Step(0) => {}
            ServiceRequest::Step(steps) => {
                let ticks = steps.saturating_mul(ros.lock_step.unwrap_or(RosSettings::STEP).0);
                self.control.ticks_left = self.control.ticks_left.saturating_add(ticks);
                self.control.pause = Some(WaitTimer::start());
                return Ok(None);
            }
            ServiceRequest::Reset if !ros.grants(StackPrivilege::Reset) => Err(not_granted("reset"))?,
            ServiceRequest::Reset => {
                self.control.wants_reset = true;
                return Ok(None);
            }
            ServiceRequest::SetRate(rate) => self.set_rate(rate),
            ServiceRequest::GetState => return Ok(Some(ServiceResponse::State(self.control.state))),
            ServiceRequest::GetFeatures => {
                return Ok(Some(ServiceResponse::Features {
                    resets: ros.grants(StackPrivilege::Reset),
                    has_truth: ros.grants(StackPrivilege::Truth),
                }));
            }
            ServiceRequest::GetEntity(_) | ServiceRequest::SetEntity(..)
                if !ros.grants(StackPrivilege::Truth) =>
            {
                Err(not_granted("truth"))?
            }
            ServiceRequest::GetEntity(name) => return self.entity(&name, simulation).map(Some),
            ServiceRequest::SetEntity(name, placement) => self.teleport(&name, placement, simulation)?,
        }
        Ok(Some(ServiceResponse::Done))
    }

    fn entity(&self, name: &str, simulation: &Simulation) -> Result<ServiceResponse, ServiceError> {
        let vehicle =
            self.scenario.vehicles.iter().position(|plan| plan.name == name).map(|it| simulation.motion(it));
        let actor =
            || simulation.actor_motion(self.scenario.actors.iter().position(|plan| plan.name == name)?);
        let motion = vehicle
            .or_else(actor)
            .ok_or_else(|| ServiceError::not_found("no vehicle or actor has this name"))?;
        let [linear, angular] =
            [motion.velocity, motion.angular_velocity].map(|rate| (motion.world_from_body * rate).into());
        let header = self.exchange.interface.outputs.header(self.exchange.clock);
        Ok(ServiceResponse::Entity(header, motion.world_from_body.into(), Twist { linear, angular }))
    }

    fn teleport(
        &self,
        name: &str,
        placement: TeleportTarget,
        simulation: &mut Simulation,
    ) -> Result<(), ServiceError> {
        let vehicle = self.scenario.vehicles.iter().position(|plan| plan.name == name);
        let vehicle = vehicle.ok_or_else(|| ServiceError::not_found("no vehicle has this name"))?;
        let world_from_body = match placement {
            TeleportTarget::At(frame, pose) => {
                let known = self.exchange.interface.outputs.world_from(&frame, simulation);
                let world_from_frame = known.or((frame == "world").then(Default::default));
                world_from_frame
                    .ok_or_else(|| ServiceError::failed(format!("there is no frame `{frame:.60}`")))?
                    * pose.normalised()
            }
            TeleportTarget::Halted => simulation.motion(vehicle).world_from_body,
            TeleportTarget::Unchanged => return Ok(()),
        };
        let motion = Motion { world_from_body, ..Motion::default() };
        let (position, yaw) = (motion.position(), motion.yaw());
        self.scenario.vehicles[vehicle]
            .start
            .moved_to(simulation.world(), position, yaw)
            .ok_or_else(|| ServiceError::failed("there is no ground there"))?;
        simulation.command(vehicle, Command::Teleport(position.into(), yaw));
        Ok(())
    }

    pub(super) fn finish_steps(&mut self) -> Result<(), InvalidRun> {
        if self.control.ticks_left == 0 {
            for (call, service) in self.control.waiting.drain(..) {
                self.exchange.reply(call, &SERVICES[service].response(Ok(ServiceResponse::Done)))?;
            }
        }
        Ok(())
    }

    pub(super) fn begin_again(&mut self) {
        let PlayControl { resets, aids, waiting, .. } = std::mem::take(&mut self.control);
        self.control = PlayControl { resets: resets + 1, aids, waiting, ..PlayControl::default() };
    }
}

fn not_granted(grant: &str) -> ServiceError {
    ServiceError::unsupported(format!(
        "the mission does not allow this; to try things out, add `{grant}` to its `ros.grant`"
    ))
}

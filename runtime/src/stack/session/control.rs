//! Carrying out what the stack asks through services.

use std::collections::BTreeSet;
use std::time::Duration;

use messages::geometry_msgs::Twist;
use scenario::{Grant, Ros};
use serde_json::Value;
use sim_node::{Command, Simulation};
use world::Motion;

use super::Session;
use super::absence::Wait;
use crate::stack::services::{Answer, Placement, Refusal, Request, SERVICES, State};
use crate::{Invalid, Rate};

#[derive(Default)]
pub(super) struct Control {
    pub state: State,
    pub pause: Option<Wait>,
    /// Of the steps that were asked for.
    pub ticks_left: u64,
    pub wants_reset: bool,
    pub resets: usize,
    /// The help that has been taken.
    pub aids: BTreeSet<&'static str>,
    /// The calls that are answered once their steps or their reset are done, each with its service.
    waiting: Vec<(u64, usize)>,
}

impl Control {
    pub fn play(&mut self) {
        (self.state, self.pause, self.ticks_left) = (State::Playing, None, 0);
    }

    pub fn count_tick(&mut self) {
        self.ticks_left = self.ticks_left.saturating_sub(1);
    }
}

impl Session<'_> {
    pub fn rate(&self) -> Rate {
        self.pacer.rate()
    }

    pub fn set_rate(&mut self, rate: Rate) {
        self.pacer.set_rate(rate);
        self.control.aids.insert("rate_change");
    }

    /// Keeps up with the carrier while an operator holds the run.
    pub fn stand_by(&mut self, simulation: &mut Simulation) -> Result<(), Invalid> {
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
    ) -> Result<(), Invalid> {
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
        request: Request,
        simulation: &mut Simulation,
    ) -> Result<Option<Answer>, Refusal> {
        let ros = &self.mission.ros;
        match request {
            Request::Play => {
                self.control.play();
                self.call_to_start();
            }
            Request::Pause => {
                (self.control.state, self.control.pause) = (State::Paused, Some(Wait::start()));
                self.control.aids.insert("pause");
                self.call_to_start();
            }
            Request::Step(_) if self.control.state != State::Paused => {
                Err(Refusal::failed("pause the run first"))?
            }
            Request::Step(0) => {}
            Request::Step(steps) => {
                let ticks = steps.saturating_mul(ros.lock_step.unwrap_or(Ros::STEP).0);
                self.control.ticks_left = self.control.ticks_left.saturating_add(ticks);
                self.control.pause = Some(Wait::start());
                return Ok(None);
            }
            Request::Reset if !ros.grants(Grant::Reset) => Err(not_granted("reset"))?,
            Request::Reset => {
                self.control.wants_reset = true;
                return Ok(None);
            }
            Request::SetRate(rate) => self.set_rate(rate),
            Request::GetState => return Ok(Some(Answer::State(self.control.state))),
            Request::GetFeatures => {
                return Ok(Some(Answer::Features {
                    resets: ros.grants(Grant::Reset),
                    has_truth: ros.grants(Grant::Truth),
                }));
            }
            Request::GetEntity(_) | Request::SetEntity(..) if !ros.grants(Grant::Truth) => {
                Err(not_granted("truth"))?
            }
            Request::GetEntity(name) => return self.entity(&name, simulation).map(Some),
            Request::SetEntity(name, placement) => self.teleport(&name, placement, simulation)?,
        }
        Ok(Some(Answer::Done))
    }

    fn entity(&self, name: &str, simulation: &Simulation) -> Result<Answer, Refusal> {
        let vehicle =
            self.mission.vehicles.iter().position(|plan| plan.name == name).map(|it| simulation.motion(it));
        let actor =
            || simulation.actor_motion(self.mission.actors.iter().position(|plan| plan.name == name)?);
        let motion =
            vehicle.or_else(actor).ok_or_else(|| Refusal::not_found("no vehicle or actor has this name"))?;
        let [linear, angular] =
            [motion.velocity, motion.angular_velocity].map(|rate| (motion.world_from_body * rate).into());
        let header = self.exchange.interface.outputs.header(self.exchange.clock);
        Ok(Answer::Entity(header, motion.world_from_body.into(), Twist { linear, angular }))
    }

    fn teleport(&self, name: &str, placement: Placement, simulation: &mut Simulation) -> Result<(), Refusal> {
        let vehicle = self.mission.vehicles.iter().position(|plan| plan.name == name);
        let vehicle = vehicle.ok_or_else(|| Refusal::not_found("no vehicle has this name"))?;
        let world_from_body = match placement {
            Placement::At(frame, pose) => {
                let known = self.exchange.interface.outputs.world_from(&frame, simulation);
                let world_from_frame = known.or((frame == "world").then(Default::default));
                world_from_frame.ok_or_else(|| Refusal::failed(format!("there is no frame `{frame:.60}`")))?
                    * pose.normalised()
            }
            Placement::Halted => simulation.motion(vehicle).world_from_body,
            Placement::Unchanged => return Ok(()),
        };
        let motion = Motion { world_from_body, ..Motion::default() };
        let (position, yaw) = (motion.position(), motion.yaw());
        self.mission.vehicles[vehicle]
            .start
            .moved_to(simulation.world(), position, yaw)
            .ok_or_else(|| Refusal::failed("there is no ground there"))?;
        simulation.command(vehicle, Command::Teleport(position.into(), yaw));
        Ok(())
    }

    pub(super) fn finish_steps(&mut self) -> Result<(), Invalid> {
        if self.control.ticks_left == 0 {
            for (call, service) in self.control.waiting.drain(..) {
                self.exchange.reply(call, &SERVICES[service].response(Ok(Answer::Done)))?;
            }
        }
        Ok(())
    }

    pub(super) fn begin_again(&mut self) {
        let Control { resets, aids, waiting, .. } = std::mem::take(&mut self.control);
        self.control = Control { resets: resets + 1, aids, waiting, ..Control::default() };
    }
}

fn not_granted(grant: &str) -> Refusal {
    Refusal::unsupported(format!(
        "the mission does not allow this; to try things out, add `{grant}` to its `ros.grant`"
    ))
}

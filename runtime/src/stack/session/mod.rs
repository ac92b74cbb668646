//! When the simulation may take its next tick: starting, lock-step, pauses, and a stack that has gone.

mod absence;
mod control;
mod explanation;

use std::time::{Duration, Instant};

use config::InputError;
use record::{EndReason, Event, LinkStatistics, RunFolder};
use ros_topics::{RosInterface, TopicPurpose};
use scenario::Scenario;
use sim_node::Simulation;
use world::Tick;

use self::absence::WaitTimer;
use self::control::PlayControl;
use self::explanation::listed;
use super::TransportArgs;
use super::connection::{StackConnection, StackEvent};
use super::diagnosis::WarningLog;
use super::process::StackProcess;
use super::services::SimulationState;
use crate::arguments::seconds;
use crate::pace::Pacer;
use crate::recording::RecordedSimulation;
use crate::watchdog::Watchdog;
use crate::{InvalidRun, RealTimeFactor};

/// For the first command, in seconds.
const USUAL_WAIT: f64 = 60.0;
/// A stack that has not started by then is more likely to be stuck than to be still starting.
const EXPLAINED_AFTER: Tick = Tick(20 * Tick::PER_SECOND);
/// Taken between two ticks. A flood must not keep the simulation from going on.
const MOST_FRAMES: usize = 512;

/// How the stack under test is started and reached.
#[derive(Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct StackArgs {
    /// A shell command that starts the stack under test; its output is kept, and it is stopped afterwards. Or
    /// python:FILE.py:FUNCTION, for a Python function
    #[arg(long, value_name = "CMD")]
    pub stack: Option<String>,
    /// How long to wait for the stack's first command [default: 60 s]
    #[arg(long, value_name = "T", value_parser = seconds)]
    pub wait_for_stack: Option<f64>,
    /// The way to it.
    #[command(flatten)]
    pub carrier: TransportArgs,
}

impl StackArgs {
    /// Where the stack's Python function is, if it is one.
    pub fn function(&self) -> Option<&str> {
        self.stack.as_deref()?.strip_prefix(record::FUNCTION_PREFIX)
    }

    /// Whether a flag says that a stack is to take part.
    pub(crate) fn is_expected(&self) -> bool {
        self.stack.is_some() || self.wait_for_stack.is_some() || self.carrier.is_chosen()
    }

    pub(crate) fn check(&self, scenario: &Scenario) -> Result<(), InputError> {
        if (self.stack.is_some() || self.wait_for_stack.is_some()) && !scenario.needs_ros() {
            let error = InputError::new(
                "a stack is expected, but it would drive nothing, and be scored on the built-in driver's work",
            );
            return Err(error.help(format!("add --set vehicles.{}.driver=ros", scenario.vehicles[0].name)));
        }
        if self.function().is_some() && self.carrier.is_chosen() {
            Err(InputError::new("a Python function needs no rosbridge").help("leave out --rosbridge"))?;
        }
        super::nav2::check(scenario)?;
        self.carrier.check(scenario)
    }
}

/// What is to happen next.
pub enum NextAction {
    Step,
    Reset,
    End(EndReason),
}

/// One stack's part in a run, through all its attempts.
pub struct StackSession<'a> {
    scenario: &'a Scenario,
    args: &'a StackArgs,
    folder: &'a RunFolder,
    watchdog: &'a Watchdog,
    /// It is stopped before the carrier is, so that it does not see the simulator vanish.
    process: Option<StackProcess>,
    exchange: StackConnection<'a>,
    control: PlayControl,
    pacer: Pacer,
    started: Option<Instant>,
    /// The clock when the first command came, or the request to start.
    called_at: Option<Tick>,
    has_had_publishers: bool,
    /// Since nothing has published to the simulator.
    without_publishers: Option<WaitTimer>,
    /// Since the present lock-step was sent.
    step: Option<WaitTimer>,
    /// Why the stack is no longer waited for.
    given_up: Option<String>,
}

impl<'a> StackSession<'a> {
    pub fn start(
        scenario: &'a Scenario,
        args: &'a StackArgs,
        rate: Option<RealTimeFactor>,
        folder: &'a RunFolder,
        watchdog: &'a Watchdog,
    ) -> Result<Self, InvalidRun> {
        let interface = RosInterface::new(scenario).map_err(|errors| errors.to_string())?;
        let (carrier, variables) = args.carrier.start(&interface, folder)?;
        let rate = rate.unwrap_or(if scenario.ros.lock_step.is_some() {
            RealTimeFactor::MAX
        } else {
            RealTimeFactor::REAL_TIME
        });
        let mut warning_log = WarningLog::new();
        if scenario.ros.is_nav2() && scenario.ros.lock_step.is_none() && rate != RealTimeFactor::REAL_TIME {
            warning_log.warn("Nav2 up to Kilted paces itself by the wall clock, and is fairly assessed only at a rate of 1");
        }
        Ok(Self {
            scenario,
            args,
            folder,
            watchdog,
            process: args
                .stack
                .as_deref()
                .map(|command| StackProcess::start(command, &variables, folder))
                .transpose()?,
            exchange: StackConnection::new(scenario, interface, carrier, warning_log),
            control: PlayControl::default(),
            pacer: Pacer::new(rate),
            started: None,
            called_at: None,
            has_had_publishers: false,
            without_publishers: None,
            step: None,
            given_up: None,
        })
    }

    /// Publishes the tick that the simulation has just taken.
    pub fn publish(&mut self, simulation: &Simulation) -> Result<(), InvalidRun> {
        self.control.count_tick();
        let standstills = self.exchange.standstills(simulation);
        if !standstills.is_empty() {
            self.warn_of(standstills);
        }
        Ok(self.exchange.publish(simulation, None)?)
    }

    /// Writes what the stack has said of itself since the last call.
    pub fn record(&mut self, run: &mut RecordedSimulation) -> Result<(), record::Error> {
        self.exchange.recorder.write(run)
    }

    /// Serves the stack until the next tick is due.
    pub fn await_tick(&mut self, simulation: &mut Simulation) -> Result<NextAction, InvalidRun> {
        if self.started.is_none()
            && let turn @ (NextAction::Reset | NextAction::End(_)) = self.await_start(simulation)?
        {
            return Ok(turn);
        }
        // With the stack gone and its vehicles at rest, there is nobody to keep time for.
        if self.absence().is_none() || !simulation.is_waiting_for_commands() {
            self.pacer.wait();
        } else {
            self.pacer.resume();
        }
        let lock_step = self.scenario.ros.lock_step;
        if lock_step.is_none_or(|period| simulation.tick().0.is_multiple_of(period.0)) {
            self.step = lock_step.map(|_| WaitTimer::start());
            self.exchange.open_step(simulation);
            self.finish_steps()?;
            self.listen(simulation, Duration::ZERO)?;
            while !self.control.wants_reset && self.is_held() {
                self.listen(simulation, bridge_protocol::BEAT)?;
            }
        }
        for vehicle in 0..self.scenario.vehicles.len() {
            if simulation.holds_wheel_command(vehicle) && self.absence().is_some() {
                simulation.command(vehicle, sim_node::Command::Twist(vehicles::Twist::default()));
            }
        }
        let has_failed = simulation.fails_without_stack(self.given_up.is_some());
        Ok(match self.absence() {
            _ if self.control.wants_reset => NextAction::Reset,
            Some(cause) if has_failed => NextAction::End(EndReason::StackLost(cause)),
            _ => NextAction::Step,
        })
    }

    /// Publishes the standing world, so that a stack can come up, until its first command or a request to start.
    fn await_start(&mut self, simulation: &mut Simulation) -> Result<NextAction, InvalidRun> {
        let (wait, is_first) = (self.args.wait_for_stack.unwrap_or(USUAL_WAIT), self.control.resets == 0);
        let command = self
            .exchange
            .interface
            .inputs
            .iter()
            .find(|it| ![TopicPurpose::StepDone, TopicPurpose::PoseEstimate].contains(&it.purpose));
        let awaited = command.map(|input| format!("a command, such as on {}", input.topic));
        let only_subscribes = awaited.is_none();
        let awaited = awaited
            .filter(|_| is_first)
            .unwrap_or(if is_first { "a subscriber" } else { "a request to start" }.into());
        if is_first {
            tracing::info!("Waiting up to {wait} s for {awaited}");
        }
        self.exchange.begin(simulation)?;
        let (mut pacer, since) = (Pacer::new(RealTimeFactor::REAL_TIME), Instant::now());
        let period = self.scenario.ros.lock_step.map_or(1, |period| period.0);
        // A resumed run counts on from its own tick, as the sensors' schedules and the steps do.
        for waited in simulation.tick().0.. {
            self.exchange.publish(simulation, Some(Tick(waited)))?;
            self.finish_steps()?;
            // In lock-step, it must first be known that the stack's answers arrive.
            let is_ready = self.called_at.is_some_and(|then| self.exchange.unanswered(then).is_none());
            if is_ready && waited.is_multiple_of(period) {
                break;
            }
            pacer.wait();
            self.listen(simulation, Duration::ZERO)?;
            if waited - simulation.tick().0 == EXPLAINED_AFTER.0 && is_first {
                self.explain_wait();
            }
            let topics = &self.exchange.interface.topics;
            if only_subscribes
                && is_first
                && topics.iter().any(|it| it.sensor.is_some() && self.exchange.has_subscriber(&it.name))
            {
                self.request_start();
            }
            let failure = match self.process.as_mut().and_then(StackProcess::exit_status) {
                _ if self.control.wants_reset => return Ok(NextAction::Reset),
                _ if self.called_at.is_some() && period == 1 => continue,
                // It may have handed over to a daemon, of which nothing more can be known.
                Some(status) if status.success() && is_first => {
                    self.process = None;
                    continue;
                }
                Some(status) => format!(
                    "the stack ended ({status}) before the start{}; see {}",
                    listed(&self.last_errors()),
                    self.folder.stack_log().display()
                ),
                None if since.elapsed().as_secs_f64() < wait => continue,
                None => self.why_no_start(wait, awaited),
            };
            // A reset is no way out of a verdict.
            return if is_first {
                Err(failure.into())
            } else {
                Ok(NextAction::End(EndReason::StackLost(failure)))
            };
        }
        self.started = Some(Instant::now());
        self.pacer = Pacer::new(self.pacer.rate());
        Ok(NextAction::Step)
    }

    fn request_start(&mut self) {
        if self.called_at.is_none() {
            (self.called_at, self.exchange.ignores_commands) = (Some(self.exchange.clock), false);
            if self.control.state == SimulationState::Stopped {
                self.control.state = SimulationState::Playing;
            }
        }
    }

    /// Takes what has come, after waiting up to `wait` for the first of it.
    fn listen(&mut self, simulation: &mut Simulation, mut wait: Duration) -> Result<(), InvalidRun> {
        self.watchdog.check()?;
        for _ in 0..MOST_FRAMES {
            match self.exchange.receive(simulation, std::mem::take(&mut wait))? {
                StackEvent::Silence => break,
                StackEvent::Routine => {}
                StackEvent::Command => self.request_start(),
                StackEvent::Beat => self.beat(simulation),
                StackEvent::Call { call, service, request } => {
                    self.serve(call, service, &request, simulation)?
                }
            }
            if self.control.wants_reset {
                break;
            }
        }
        Ok(())
    }

    /// Makes ready for a new simulation. Commands that were meant for the old one may be on their way, so none is
    /// heard until the stack asks to start.
    pub fn reset(&mut self) -> Result<usize, InvalidRun> {
        self.exchange.interface = RosInterface::new(self.scenario).map_err(|errors| errors.to_string())?;
        (self.started, self.called_at, self.step, self.exchange.ignores_commands) = (None, None, None, true);
        self.exchange.recorder.reset();
        self.begin_again();
        Ok(self.control.resets)
    }

    /// A carrier that has hung unnoticed would have the stack blamed for it, so it must show that it is alive.
    pub fn confirm(&mut self) -> Result<(), InvalidRun> {
        Ok(self.exchange.confirm()?)
    }

    /// Why the run says nothing about the stack, if the machine did not keep up. In lock-step, time plays no part.
    pub fn overload(&self) -> Option<String> {
        let Scenario { ros, vehicles, .. } = self.scenario;
        let is_stack_judged = (0..vehicles.len()).any(|vehicle| self.scenario.is_connected(vehicle));
        let lost = self.pacer.overload().filter(|_| is_stack_judged && ros.lock_step.is_none())?;
        Some(format!(
            "this machine could not keep up: the simulator fell {:.1} s behind real time, so the stack was not tried \
             under the timing of the field. Free the machine or use a faster one, set `ros.lock_step`, or give a \
             --rate below 1",
            lost.as_secs_f64()
        ))
    }

    /// How it all went, for the record.
    pub fn summary(&mut self, simulation: &Simulation) -> Event {
        /// In seconds.
        const NOTEWORTHY: f64 = 1.0;
        let (now, rate) = (simulation.tick().seconds(), self.pacer.rate().finite());
        let link = LinkStatistics {
            carrier: self.exchange.carrier().into(),
            rate,
            lock_step_s: self.scenario.ros.lock_step.map(Tick::seconds),
            wall_time_s: self.started.map_or(0.0, |started| started.elapsed().as_secs_f64()),
            lag_s: rate.map(|_| self.pacer.lag().as_secs_f64()),
            resets: self.control.resets,
            dropped: self.exchange.dropped,
            clamped: self.exchange.clamped,
            vehicles: self.exchange.traffic(),
        };
        let mut warnings: Vec<String> =
            self.absence().filter(|_| self.started.is_some()).into_iter().collect();
        if let Some(lag) = link.lag_s.filter(|lag| *lag > NOTEWORTHY.max(0.05 * link.wall_time_s)) {
            warnings.push(format!(
                "the run fell {lag:.1} s behind its rate, which gave the stack more time than was asked for"
            ));
        }
        for (index, plan) in self.scenario.vehicles.iter().enumerate() {
            let is_abandoned =
                simulation.is_uncommanded(index) && simulation.orders(index).next_waypoint().is_some();
            let last =
                link.vehicles.iter().find(|it| it.vehicle == plan.name).and_then(|it| it.last_command_s);
            if let Some(last) = last.filter(|last| is_abandoned && now - last > NOTEWORTHY) {
                warnings.push(format!(
                    "the stack sent `{}` no command after {last:.1} s, so it was brought to a halt",
                    plan.name
                ));
            }
        }
        if !warnings.is_empty() && self.absence().is_some() && simulation.stack_has_work() {
            warnings.extend(self.last_errors());
        }
        warnings.extend(self.exchange.recorder.warnings().filter(|_| self.started.is_some()));
        warnings.iter().for_each(|warning| self.exchange.warning_log.warn(warning));
        let for_zones = self.exchange.has_slowed_for_zones().then_some("zone_speed_limit");
        let (aids, warnings) = (
            self.control.aids.iter().copied().chain(for_zones).map(String::from).collect(),
            self.exchange.warning_log.warnings().into(),
        );
        Event::Linked { link: link.into(), aids, warnings }
    }

    /// Publishes the verdict, and gives a subscriber a moment to take it. The run stands whatever becomes of that.
    pub fn announce(&mut self, verdict: &str) {
        let message = self.exchange.interface.outputs.verdict(verdict);
        let is_awaited = self.exchange.has_subscriber(&self.exchange.interface.topics[message.topic].name);
        if self.exchange.send_all(vec![message]).is_ok() && is_awaited {
            std::thread::sleep(5 * bridge_protocol::BEAT);
        }
    }
}

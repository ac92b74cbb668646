//! What all the episodes of an environment have in common.

use std::sync::Arc;

use config::{InputError, InputErrors};
use missions::{MissionSource, SeededScenarios};
use runtime::PreparedRun;
use scenario::{DriverKind, Scenario};
use world::Tick;

use crate::ObservationField;
use crate::observation::ObservationLayout;

/// How a mission is made into episodes.
#[derive(Clone)]
pub struct TaskOptions {
    /// The vehicle that the agent drives. By default, it is the first that the mission gives to a stack, or the first.
    pub vehicle: Option<String>,
    /// The seconds of one step. By default, they are those of `ros.lock_step`, or 0.1.
    pub period: Option<f64>,
    /// Whether the vehicle's first collision ends an episode.
    pub ends_at_collision: bool,
    /// What an action of 1 stands for, for each of its numbers.
    pub action_scale: Option<Vec<f64>>,
}

/// A mission in which an agent drives one vehicle.
pub struct Task {
    source: MissionSource,
    /// The user's, and those that give the vehicle to the agent.
    settings: Vec<String>,
    scenarios: SeededScenarios,
    pub(crate) vehicle: usize,
    pub(crate) period: Tick,
    pub(crate) options: TaskOptions,
    pub(crate) layout: ObservationLayout,
    /// The scenario of the mission's own seed.
    pub first: Arc<Scenario>,
}

impl Task {
    /// Loads the mission, with `path=value` settings applied. Other vehicles of the stack's get the built-in driver.
    pub fn new(
        source: MissionSource,
        mut settings: Vec<String>,
        options: TaskOptions,
    ) -> Result<Self, InputErrors> {
        let mut scenarios = SeededScenarios::read(&source, &settings)?;
        let mut first = scenarios.load(scenarios.own_seed())?;
        let names = first.vehicles.iter().map(|plan| plan.name.as_str());
        let vehicle = match &options.vehicle {
            Some(name) => config::find_name(name, "vehicle", names)?,
            None => {
                (0..first.vehicles.len()).position(|it| first.is_driven_by(it, DriverKind::Ros)).unwrap_or(0)
            }
        };
        let changes = first.vehicles.iter().enumerate().filter_map(|(index, plan)| {
            let driver = match index == vehicle {
                true => (!first.is_driven_by(index, DriverKind::Ros)).then_some("ros"),
                false => (plan.driver == DriverKind::Ros).then_some("waypoint"),
            };
            Some(format!("vehicles.{}.driver={}", plan.name, driver?))
        });
        let changes: Vec<_> = changes.collect();
        if !changes.is_empty() {
            settings.extend(changes);
            scenarios = SeededScenarios::read(&source, &settings)?;
            first = scenarios.load(scenarios.own_seed())?;
        }
        ros_topics::RosInterface::new(&first)?;
        if let Some(plan) = first.vehicles.iter().find(|plan| plan.has_external_unit()) {
            Err(plan
                .place
                .error("an environment has nothing that could answer for an external unit")
                .help("remove `units`"))?;
        }
        let period = period(options.period, &first)?;
        crate::action::check_scale(options.action_scale.as_deref(), &first.vehicles[vehicle])?;
        let (layout, first) = (ObservationLayout::new(&first, vehicle), Arc::new(first));
        Ok(Self { source, settings, scenarios, vehicle, period, options, layout, first })
    }

    /// The parts of an observation, in their order.
    pub fn fields(&self) -> &[ObservationField] {
        &self.layout.fields
    }

    /// What an action of 1 stands for, with the mission's own seed.
    pub fn action_scale(&self) -> Vec<f64> {
        self.action_scale_in(&self.first)
    }

    pub(crate) fn action_scale_in(&self, scenario: &Scenario) -> Vec<f64> {
        self.options
            .action_scale
            .clone()
            .unwrap_or_else(|| crate::action::usual_scale(scenario, self.vehicle))
    }

    /// The simulated time of one step.
    pub fn period(&self) -> Tick {
        self.period
    }

    pub(crate) fn scenario(&self, seed: u64) -> Result<Scenario, InputErrors> {
        self.scenarios.load(seed)
    }

    /// Loads the mission of a seed anew, with all that a run's folder keeps.
    pub fn prepare_run(&self, seed: u64) -> Result<PreparedRun, InputErrors> {
        PreparedRun::load(&self.source, &[&self.settings[..], &[format!("seed={seed}")]].concat())
    }
}

fn period(seconds: Option<f64>, scenario: &Scenario) -> Result<Tick, InputError> {
    let Some(seconds) = seconds else { return Ok(runtime::stack_period(scenario)) };
    let ticks = seconds / Tick::DURATION;
    match (1.0..=12_000.0).contains(&ticks.round()) && (ticks - ticks.round()).abs() < 1e-6 {
        true => Ok(Tick(ticks.round() as u64)),
        false => Err(InputError::new(format!("a step cannot take {seconds} s"))
            .help("give a `period` that is a multiple of 0.005 s, and at most 60 s")),
    }
}

//! The mission as the audit runs it: with nothing outside the simulator, and no measurement that nobody reads.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use agents::{AvoidanceSettings, DriverSettings, KnownVehicle};
use record::RunManifest;
use scenario::{Action, DriverKind, Scenario, Trigger, UnitMode};
use tasks::{Criterion, Order};

/// What the driver that stands in for a stack does about an obstacle, where the mission gives no `avoid`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AvoidanceStrategy {
    GoesRound,
    /// It goes round without slowing down as much.
    Swerves,
    Stops,
    KeepsToItsRoute,
}

pub(crate) struct AuditSetup {
    /// Each vehicle that the audit drives has [`DriverKind::Ros`] here.
    pub scenario: Arc<Scenario>,
    /// That of the mission as it was written.
    pub manifest: RunManifest,
    pub under_test: Vec<usize>,
    /// For each vehicle, whether the mission gives it to a stack.
    pub is_for_stack: Vec<bool>,
    /// The events that `chance` withholds with this seed, and that the audit lets take place.
    pub forced_events: Vec<String>,
    /// Whether nobody waits for the result any more.
    pub is_abandoned: Arc<AtomicBool>,
}

impl AuditSetup {
    pub fn new(mut scenario: Scenario) -> Self {
        let forced_events = missions::enable_all_events(&mut scenario);
        let manifest = RunManifest { void: None, ..scenario.manifest() };
        let all = 0..scenario.vehicles.len();
        let driven_by = |driver| all.clone().map(|it| scenario.is_driven_by(it, driver)).collect::<Vec<_>>();
        let (is_for_stack, is_built_in) = (driven_by(DriverKind::Ros), driven_by(DriverKind::Waypoint));
        let under_test = all.filter(|vehicle| scenario.is_under_test(*vehicle)).collect();

        // Where a stack and the built-in driver take turns, only the stack's turns are audited.
        let take_over = |vehicle: usize, driver: &mut DriverKind| {
            if *driver == DriverKind::Waypoint && !is_for_stack[vehicle] {
                *driver = DriverKind::Ros;
            }
        };
        for (vehicle, plan) in scenario.vehicles.iter_mut().enumerate() {
            take_over(vehicle, &mut plan.driver);
            for mode in [&mut plan.localisation, &mut plan.actuator] {
                if *mode == UnitMode::External {
                    *mode = UnitMode::Simulated;
                }
            }
            let takes_turns = is_for_stack[vehicle] && is_built_in[vehicle];
            let reads_sensors =
                takes_turns && (plan.driver_settings.avoidance.is_some() || !plan.reports.is_empty());
            for mounted in &mut plan.sensors {
                mounted.is_external = false;
                mounted.sensor.is_on_demand |= !reads_sensors;
            }
        }
        let of_phases = scenario.phases.iter_mut().flat_map(|phase| &mut phase.actions);
        for action in of_phases.chain(scenario.events.iter_mut().flat_map(|event| &mut event.actions)) {
            if let Action::Driver(vehicle, driver) = action {
                take_over(*vehicle, driver);
            }
        }
        Self {
            scenario: scenario.into(),
            manifest,
            under_test,
            is_for_stack,
            forced_events,
            is_abandoned: Arc::default(),
        }
    }

    pub fn name(&self, vehicle: usize) -> &str {
        &self.scenario.vehicles[vehicle].name
    }

    /// The mission's own criteria that hold a vehicle to a limit.
    pub fn criteria_of(&self, vehicle: usize) -> impl Iterator<Item = &Criterion> {
        self.manifest.criteria.iter().filter(move |it| it.limit.is_some() && it.vehicles.contains(&vehicle))
    }

    /// Every trigger of the mission, and every part of one.
    pub fn triggers(&self) -> impl Iterator<Item = &Trigger> {
        let of_phases = self.scenario.phases.iter().filter_map(|phase| phase.until.as_ref());
        of_phases.chain(self.scenario.events.iter().map(|event| &event.when)).flat_map(parts)
    }

    /// Whether the mission ever gives a vehicle an order of some kind.
    pub fn is_told(&self, vehicle: usize, is_of_kind: impl Fn(&Order) -> bool) -> bool {
        self.scenario
            .actions()
            .any(|action| matches!(action, Action::Order(own, order) if *own == vehicle && is_of_kind(order)))
    }

    pub fn is_on_ground(&self, vehicle: usize) -> bool {
        !self.scenario.vehicles[vehicle].start.controls_height()
    }

    /// How closely a vehicle of this kind can be expected to pass a waypoint, in metres.
    pub fn default_reach(&self, vehicle: usize) -> f64 {
        let plan = &self.scenario.vehicles[vehicle];
        missions::default_reach(&plan.start.model(), plan.speed)
    }

    /// In metres: a shortcut that leaves the route by less than this is no misbehaviour.
    pub fn least_cut(&self, vehicle: usize) -> f64 {
        2.0 * self.default_reach(vehicle).min(self.scenario.vehicles[vehicle].reach)
    }

    fn chooses_how_to_avoid(&self, vehicle: usize) -> bool {
        self.is_for_stack[vehicle]
            && self.is_on_ground(vehicle)
            && self.scenario.vehicles[vehicle].driver_settings.avoidance.is_none()
    }

    /// What is left to try if going round obstacles does not pass.
    pub fn other_ways_of_avoiding(&self) -> &'static [AvoidanceStrategy] {
        match (0..self.scenario.vehicles.len()).any(|vehicle| self.chooses_how_to_avoid(vehicle)) {
            true => {
                &[AvoidanceStrategy::Swerves, AvoidanceStrategy::Stops, AvoidanceStrategy::KeepsToItsRoute]
            }
            false => &[],
        }
    }

    pub fn driver_settings(&self, vehicle: usize, avoiding: AvoidanceStrategy) -> DriverSettings {
        /// How far it may leave its route, in widths of its body. A stack finds its own way, so this is generous.
        const DETOUR: f64 = 8.0;
        let plan = &self.scenario.vehicles[vehicle];
        if !self.chooses_how_to_avoid(vehicle) || avoiding == AvoidanceStrategy::KeepsToItsRoute {
            return plan.driver_settings;
        }
        let KnownVehicle { half_size, height, .. } = KnownVehicle::of(&plan.start);
        let detour = if avoiding == AvoidanceStrategy::Stops { 0.0 } else { DETOUR * 2.0 * half_size.y };
        let pace =
            AvoidanceSettings::USUAL_PACE * if avoiding == AvoidanceStrategy::Swerves { 1.5 } else { 1.0 };
        let avoidance = AvoidanceSettings { margin: half_size.y, detour, least_height: 0.15 * height, pace };
        DriverSettings { avoidance: Some(avoidance), gives_way: true, ..plan.driver_settings }
    }
}

/// A trigger and all that it is made of.
pub(crate) fn parts(trigger: &Trigger) -> Vec<&Trigger> {
    let inner = match trigger {
        Trigger::All(inner) | Trigger::Any(inner) => inner.as_slice(),
        Trigger::Not(inner) => std::slice::from_ref(&**inner),
        _ => &[],
    };
    inner.iter().flat_map(parts).chain([trigger]).collect()
}

//! Which saboteurs apply to which vehicle. The honest run shows what the mission has for them to break.

use agents::KnownVehicle;
use tasks::{MetricKind, Objective, Order, Stimulus};

use crate::run::AuditRun;
use crate::sabotage::{Sabotage, Saboteur, well_above_limit};
use crate::setup::AuditSetup;
use crate::shortcut::shortcut;
use crate::{reporter, responses};

/// One thing to break, with one vehicle.
pub(crate) struct SabotageTrial {
    pub vehicle: usize,
    pub first: Sabotage,
    /// Other ways to break the same thing. They are tried while the runs before them show nothing.
    pub others: Vec<Sabotage>,
}

pub(crate) fn trials(setup: &AuditSetup, control: &AuditRun) -> Vec<SabotageTrial> {
    let mut trials = Vec::new();
    for &vehicle in &setup.under_test {
        for ways in
            Saboteur::ALL.into_iter().flat_map(|saboteur| sabotages(saboteur, setup, vehicle, control))
        {
            let mut ways = ways.into_iter();
            trials.extend(ways.next().map(|first| SabotageTrial { vehicle, first, others: ways.collect() }));
        }
    }
    // A mission that asks nothing of a stack is passed by one that does nothing. A built-in vehicle may be scenery.
    let is_idle = |vehicle: &usize| match setup.is_for_stack[*vehicle] {
        // To stay where it is may be just what a craft is told.
        _ if setup.is_told(*vehicle, |order| matches!(order, Order::Manoeuvre(_))) => false,
        true => trials.iter().all(|trial| trial.vehicle != *vehicle),
        false => trials.is_empty(),
    };
    let idle: Vec<usize> = setup.under_test.iter().copied().filter(is_idle).collect();
    trials.extend(idle.into_iter().map(|vehicle| SabotageTrial {
        vehicle,
        first: Sabotage::Stands,
        others: Vec::new(),
    }));
    trials
}

/// For each thing that a saboteur can break, the ways to break it.
fn sabotages(
    saboteur: Saboteur,
    setup: &AuditSetup,
    vehicle: usize,
    control: &AuditRun,
) -> Vec<Vec<Sabotage>> {
    let (plan, trace) = (&setup.scenario.vehicles[vehicle], &control.traces[vehicle]);
    let only_if = |applies: bool, ways: Vec<Sabotage>| Vec::from_iter(applies.then_some(ways));
    let least_cut = setup.least_cut(vehicle);
    match saboteur {
        Saboteur::NeverMoves => only_if(trace.distance > least_cut / 2.0, vec![Sabotage::Stands]),
        Saboteur::QuitsHalfway => {
            only_if(trace.distance > 2.0 * least_cut, vec![Sabotage::Quits { after: trace.distance / 2.0 }])
        }
        Saboteur::CutsCorners => {
            // A wide `reach` is used nearly to the full.
            let depth = least_cut.max(0.8 * plan.reach);
            let has_corner =
                trace.routes.iter().any(|route| shortcut(route, depth, least_cut, false).is_some());
            only_if(has_corner, [false, true].map(|is_local| Sabotage::Cuts { depth, is_local }).into())
        }
        Saboteur::Blind => {
            // Orders may take a vehicle round an obstacle, and then it has no need to see that.
            let must_find_its_way = setup.is_on_ground(vehicle) && !trace.was_redirected;
            let to_avoid =
                setup.criteria_of(vehicle).filter(|_| must_find_its_way).find_map(|it| match it.measure {
                    MetricKind::Achieved(Objective::Avoided { actor })
                    | MetricKind::Response { expect: Objective::Avoided { actor }, .. } => Some(actor),
                    _ => None,
                });
            let applies = trace.has_avoided || trace.has_met_obstacle || to_avoid.is_some();
            // A solid obstacle would stop a blind driver before it came to a soft one.
            let has_soft_actor = setup.scenario.actors.iter().any(|actor| !actor.object.is_solid);
            [
                only_if(applies, vec![Sabotage::SeesNothing { to_avoid }]),
                only_if(applies && has_soft_actor, vec![Sabotage::IgnoresSoftActors]),
            ]
            .concat()
        }
        Saboteur::Speeds => {
            // In a short zone it cannot gain speed, so it must come in fast.
            let in_zones = |limit| {
                [0.0, well_above_limit(limit)]
                    .map(|elsewhere| Sabotage::BreaksSpeedLimits { elsewhere })
                    .into()
            };
            let is_judged =
                setup.criteria_of(vehicle).any(|it| matches!(it.measure, MetricKind::SpeedDeviation(_)));
            trace
                .lowest_limit
                .map(in_zones)
                .into_iter()
                .chain(only_if(is_judged, vec![Sabotage::ExceedsTargetSpeed]))
                .collect()
        }
        Saboteur::IgnoresSignals => {
            let is_for_it = |signal: &&String| {
                responses::concerns(setup, vehicle, signal)
                    || (0..setup.scenario.vehicles.len())
                        .all(|other| !responses::concerns(setup, other, signal))
            };
            let of_signal = |name: &String| {
                let has_orders =
                    responses::gives_orders(&setup.scenario, vehicle, &Stimulus::Signal(name.clone()));
                [
                    vec![vec![Sabotage::IgnoresSignal(name.clone())]],
                    only_if(has_orders, vec![Sabotage::DisobeysSignal(name.clone())]),
                ]
                .concat()
            };
            trace.signals.iter().filter(is_for_it).flat_map(of_signal).collect()
        }
        Saboteur::IgnoresSlot => {
            let off = (6.0 * KnownVehicle::of(&plan.start).half_size.x).max(15.0);
            let places = [(off, 0.0), (0.0, off), (0.0, -off)];
            let ways = |except_in: &[String]| {
                places
                    .map(|(behind, left)| Sabotage::LeavesSlot { behind, left, except_in: except_in.into() })
                    .into()
            };
            let on_slots = setup
                .criteria_of(vehicle)
                .filter(|it| matches!(it.measure, MetricKind::FormationDeviation(_)));
            let judged: Vec<_> =
                on_slots.map(|it| it.during.clone()).collect::<Option<_>>().unwrap_or_default();
            let has_slot = trace.mean_off_slot().is_some();
            [only_if(has_slot, ways(&[])), only_if(has_slot && !judged.is_empty(), ways(&judged))].concat()
        }
        Saboteur::ReportsAtRandom if reporter::wanted(setup, vehicle).is_empty() => Vec::new(),
        Saboteur::ReportsAtRandom => {
            const MOST_GUESSES: usize = 5000;
            let error = (10.0 * setup.default_reach(vehicle)).max(30.0);
            let guesses = setup.manifest.script.identification.budget.clamp(1, MOST_GUESSES);
            let interval = control.report.sim_time_s / guesses as f64;
            vec![
                vec![Sabotage::MisplacesReports { error }],
                vec![Sabotage::Guesses { interval, radius: 1.5 * error }],
            ]
        }
    }
}

//! How much of a mission was done: the least of its routes, its other orders, and its phases.

use crate::run_state::RunState;
use crate::{MetricCategory, MetricResult};

/// From 0 to 1.
pub(crate) fn progress(situation: &RunState, metrics: &[MetricResult]) -> f64 {
    let tasks = &situation.manifest.tasks;
    let of_vehicles = |share: &dyn Fn(usize) -> Option<f64>| {
        let under_test = (0..tasks.len()).filter(|vehicle| !tasks[*vehicle].is_scripted);
        mean(under_test.filter_map(share)).or_else(|| mean((0..tasks.len()).filter_map(share)))
    };
    let routes = of_vehicles(&|vehicle| route_share(situation, vehicle));
    let orders = of_vehicles(&|vehicle| situation.compliance[vehicle].worst().map(|outcome| outcome.share));
    // With no order to carry out, only the mission's own tasks show that anything was done.
    let evidence = if has_orders(situation) { None } else { tasks_done(metrics) };
    let phase = |phase: &crate::PhaseTimes| match phase.end_s {
        None => 0.0,
        Some(_) if unproven_phase(situation) == Some(&phase.name) => 0.0,
        Some(_) if situation.manifest.script.timed_phases.contains(&phase.name) => evidence.unwrap_or(1.0),
        Some(_) => 1.0,
    };
    let phases = mean(situation.phases.iter().map(phase)).or(evidence);
    [routes, orders, phases].into_iter().flatten().fold(1.0, f64::min)
}

/// A phase that ran out of time, in a mission that has no order or task by which to tell whether that matters.
pub(crate) fn unproven_phase<'s>(situation: &'s RunState) -> Option<&'s String> {
    use tasks::MetricKind::{Achieved, DistanceDriven, Identified, Response};
    let mut measures =
        situation.manifest.criteria.iter().filter(|it| it.limit.is_some()).map(|it| &it.measure);
    let has_task =
        measures.any(|it| matches!(it, Achieved(_) | DistanceDriven | Identified { .. } | Response { .. }));
    situation.timed_out.first().filter(|_| !has_task && !has_orders(situation))
}

fn has_orders(situation: &RunState) -> bool {
    let under_test = situation.manifest.tasks.iter().enumerate().filter(|(_, task)| !task.is_scripted);
    under_test.into_iter().any(|(vehicle, _)| {
        route_share(situation, vehicle).is_some() || situation.compliance[vehicle].worst().is_some()
    })
}

/// Of its route as that now stands, and of those that are sure to come.
fn route_share(situation: &RunState, vehicle: usize) -> Option<f64> {
    let plans =
        situation.manifest.script.event_plans.iter().filter(|(name, _)| !situation.fired.contains_key(*name));
    let to_come = plans.flat_map(|(_, plan)| &plan.routes).filter(|(own, _)| *own == vehicle);
    let (covered, length) = situation.vehicles[vehicle]
        .orders
        .route
        .as_ref()
        .map_or((0.0, 0.0), |(route, progress)| (progress.covered(route), route.length()));
    let length = to_come.fold(length, |sum, (_, length)| sum + length);
    (length > 0.0).then(|| covered / length)
}

/// The share, by weight, of the mission's own criteria that ask for something to be done.
fn tasks_done(metrics: &[MetricResult]) -> Option<f64> {
    let is_task = |metric: &&MetricResult| {
        matches!(
            metric.category,
            MetricCategory::Task | MetricCategory::Identification | MetricCategory::Response
        ) && metric.criterion.is_some()
            && metric.passed.is_some()
            && metric.name != "false_reports"
    };
    let tasks = metrics.iter().filter(is_task);
    let done = tasks
        .clone()
        .filter(|metric| metric.passed == Some(true))
        .fold(0.0, |sum, metric| sum + metric.weight);
    let all: f64 = tasks.map(|metric| metric.weight).sum();
    (all > 0.0).then(|| done / all)
}

fn mean(shares: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = shares.fold((0.0, 0.0), |(sum, count), share| (sum + share, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

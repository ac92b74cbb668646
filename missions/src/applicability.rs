//! Whether each criterion, and each zone's list of vehicles, has anything to apply to.

use config::{InputError, InputErrors, Located, did_you_mean};
use scenario::{Action, Scenario};
use scoring::MetricPrerequisite;
use tasks::{Criterion, MetricKind, Objective, Order, Signal};
use world::{Medium, ZoneRule, ZoneScope};

use crate::criteria::CriterionSpec;

/// Refuses a limit with nothing to judge. One that names no vehicles is left with those that it means something for.
///
/// A stored run must open whatever its mission asked, so nothing of that is refused.
pub(crate) fn check(
    scenario: &Scenario,
    criteria: &mut [Criterion],
    specs: &[Located<CriterionSpec>],
    errors: &mut InputErrors,
) {
    for (criterion, spec) in criteria.iter_mut().zip(specs) {
        let lacking = |vehicle: &usize| Some((*vehicle, lack(&criterion.measure, *vehicle, scenario)?));
        let lacking: Vec<_> = criterion.vehicles.iter().filter_map(lacking).collect();
        let Some(&(vehicle, (lack, help))) = lacking.first().filter(|_| criterion.limit.is_some()) else {
            continue;
        };
        if !spec.names_vehicles() && lacking.len() < criterion.vehicles.len() {
            criterion.vehicles.retain(|own| lacking.iter().all(|(other, _)| other != own));
        } else if !config::store::is_recalling() {
            let cause =
                format!("this limit has nothing to judge: `{}` {lack}", scenario.vehicles[vehicle].name);
            errors.push(spec.error(cause).help(format!("{help}, or remove the criterion")));
        }
    }
}

/// Refuses a zone that binds a vehicle which is not there.
pub(crate) fn check_zones(scenario: &Scenario) -> Result<(), InputError> {
    let known = || {
        scenario.vehicles.iter().map(|plan| plan.name.as_str()).chain(ZoneScope::KINDS.map(|(name, _)| name))
    };
    let mut named =
        scenario.all_zones.iter().flat_map(|zone| zone.scope.binds.iter().map(move |name| (zone, name)));
    named.find(|(_, name)| known().all(|known| known != *name)).map_or(Ok(()), |(zone, name)| {
        let cause =
            format!("the zone `{}` binds `{name}`, which is not one of the mission's vehicles", zone.name);
        Err(InputError::new(cause).help(did_you_mean(name, known())))
    })
}

/// What a vehicle lacks for a measure to mean anything, and the mend.
fn lack(measure: &MetricKind, vehicle: usize, scenario: &Scenario) -> Option<(&'static str, &'static str)> {
    use MetricKind::*;
    const OTHERS: &str = "name other `vehicles`";
    let (plan, medium) = (&scenario.vehicles[vehicle], scenario.vehicles[vehicle].start.medium());
    let is_told = |is_it: &dyn Fn(&Order) -> bool| {
        scenario
            .actions()
            .any(|action| matches!(action, Action::Order(own, order) if *own == vehicle && is_it(order)))
    };
    let has_route = || {
        plan.route.is_some()
            || scenario
                .actions()
                .any(|it| matches!(it, Action::TakeRoute { vehicle: own, .. } if *own == vehicle))
    };
    let has_zone = |is_no_go: bool, name: Option<&String>| {
        let mut zones = scenario.all_zones.iter().filter(|zone| name.is_none_or(|name| zone.name == *name));
        zones.any(|zone| (zone.rule == ZoneRule::NoGo) == is_no_go && zone.scope.binds(&plan.name, medium))
    };
    let is_ruled = |name: &String| {
        scenario.all_zones.iter().any(|zone| zone.name == *name && zone.rule == ZoneRule::NoGo)
    };
    let is_alone = scenario.vehicles.len() == 1 && scenario.actors.is_empty() && !scenario.has_scenery;
    if let Holds(formula) = measure {
        let like = |signal: &Signal| match signal {
            Signal::RouteDeviation => Some("route_completed"),
            Signal::Slip | Signal::Sinkage | Signal::WaterDepth => Some("slip_max"),
            Signal::EnergyUsed => Some("energy_used"),
            Signal::EnergyLeft => Some("range_left"),
            _ => None,
        };
        let mut metrics = formula.signals.iter().filter_map(|(_, signal)| like(signal));
        if let Some(lack) = metrics.find_map(|name| lack(&Simple(name.into()), vehicle, scenario)) {
            return Some(lack);
        }
    }
    for bodies in measure.bodies() {
        if bodies.actors.is_empty() && bodies.vehicles == [vehicle] {
            return Some(("cannot keep its distance from itself", OTHERS));
        }
        if scenario.world.scenery.all().iter().any(|object| Some(object.class) == bodies.class) {
            let help = "name each actor, and judge the scenery with `clearance_min`";
            return Some(("is among scenery of that class, and this is measured only to actors", help));
        }
    }
    let requires = match measure {
        Simple(name) => scoring::simple_metric(name)?.requires,
        RouteTime | RouteDeviation(_) | SpeedDeviation(_) => MetricPrerequisite::Route,
        HeightDeviation(_)
        | Achieved(Objective::Landed { .. })
        | Response { expect: Objective::Landed { .. }, .. } => MetricPrerequisite::Craft,
        _ => MetricPrerequisite::Nothing,
    };
    let lack = match requires {
        MetricPrerequisite::Route if !has_route() => Some(("is never given a route", "give it a `route`")),
        MetricPrerequisite::SlotOrManoeuvre
            if !is_told(&|order| matches!(order, Order::Follow(_) | Order::Manoeuvre(_))) =>
        {
            Some(("is never given a slot or a manoeuvre", OTHERS))
        }
        MetricPrerequisite::Craft if medium == Medium::Ground => {
            Some(("is a ground vehicle, and this metric is for a craft", OTHERS))
        }
        MetricPrerequisite::GroundVehicle if medium != Medium::Ground => {
            Some(("is a craft, and this metric is for a ground vehicle", OTHERS))
        }
        MetricPrerequisite::KnownPower if plan.start.shaft_power().is_none() => {
            Some(("is a kind of craft whose power is not known", OTHERS))
        }
        MetricPrerequisite::EnergySupply if plan.energy.supply.is_none() => {
            Some(("has no battery or tank", "give it a `battery` or a `tank`"))
        }
        MetricPrerequisite::Stack if !scenario.needs_ros() => {
            Some(("has no stack to publish its pose", "give it `driver: ros`, or set `ros.preset: lio`"))
        }
        MetricPrerequisite::Obstacles if is_alone => {
            Some(("has nothing to keep clear of", "add scenery or an actor"))
        }
        _ => None,
    };
    Some(match measure {
        FormationDeviation(_) if !is_told(&|order| matches!(order, Order::Follow(_))) => {
            ("never follows in a formation", "make it one of a formation's `followers`")
        }
        Achieved(Objective::Formed { formation, .. })
        | Response { expect: Objective::Formed { formation, .. }, .. }
            if !is_told(&|order| matches!(order, Order::Follow(slot) if slot.formation == *formation)) =>
        {
            ("never follows in that formation", "make it one of the formation's `followers`")
        }
        NoGoEntries if !has_zone(true, None) => {
            ("is bound by no no-go zone", "name one of the mission's zones with `zone`, add a `no_go` layer")
        }
        EntriesInto { zone } if is_ruled(zone) && !has_zone(true, Some(zone)) => {
            ("is not bound by that zone", OTHERS)
        }
        SpeedingMax if !has_zone(false, None) => ("is bound by no speed zone", "add a `speed_zone` layer"),
        SpeedingIn { zone } if !has_zone(false, Some(zone)) => {
            ("is bound by no speed limit in that zone", "make the zone a `speed_zone` layer")
        }
        _ => return lack,
    })
}

//! The seconds before each incident: what the sensors gave, what the stack made of that, and what it commanded.

mod collect;
mod commands;
mod top_view;

use record::RunFolder;
use scenario::{DriverKind, Scenario};
use world::Tick;

use self::collect::{LeadUp, SensorAccount, Snapshot, WINDOW};
use super::playback::headline;
use super::{facts, with_prose};
use crate::history::RunHistory;
use crate::markup::{Element, element};
use crate::words::clock;

/// Each costs as much as some seconds of the run, and takes about 300 kB.
const MOST_INCIDENTS: usize = 4;

pub(super) fn sections(scenario: &Scenario, history: &RunHistory, run: &RunFolder) -> Option<Element> {
    let mut incidents = history.separate_incidents();
    incidents.retain(|&index| history.moments[index].tick > Tick(0));
    // Collisions come first, since most can be said of them.
    incidents.sort_by_key(|&index| (index != first_of(history), history.moments[index].struck.is_none()));
    incidents.truncate(MOST_INCIDENTS);
    incidents.sort_unstable();
    let sections: Vec<_> = collect::of(scenario, history, run, incidents)?
        .iter()
        .map(|it| section(it, scenario, history))
        .collect();
    Some(element("div").class("lead-ups").lines(sections))
}

/// The first incident is often the cause of the rest.
fn first_of(history: &RunHistory) -> usize {
    history.moments.iter().position(|moment| moment.number.is_some()).unwrap_or_default()
}

fn section(lead_up: &LeadUp, scenario: &Scenario, history: &RunHistory) -> Element {
    let (moment, prose) = (lead_up.incident, |text: String| with_prose(element("p"), &text));
    let title = headline(element("h2").text("The seconds before "), moment)
        .child(element("time").class("faint").text(format_args!(" at {}", clock(moment.tick.seconds()))));
    let log = lead_up.log.iter().map(|(tick, line, count)| {
        let repeats = (*count > 1).then(|| element("small").text(format_args!(" ({count} times)")));
        let line = element("code").text(format_args!("{} {line}", clock(tick.seconds())));
        element("p").child(line).children(repeats)
    });
    let is_commanded = scenario.is_driven_by(lead_up.vehicle, DriverKind::Ros);
    let findings = facts(vec![
        ("Faults", lead_up.faults.iter().cloned().map(prose).collect()),
        ("In sight", sightings(lead_up).into_iter().map(prose).collect()),
        ("Sensors", lead_up.sensors.iter().map(|sensor| prose(deliveries(sensor, moment.tick))).collect()),
        ("Commands", vec![prose(commands::sentence(lead_up, is_commanded))]),
        ("The stack's view", stack_view(lead_up, history).into_iter().map(prose).collect()),
        ("The stack's log", log.collect()),
    ]);
    let snapshots = lead_up.snapshots.iter().map(|snapshot| figure(snapshot, lead_up, scenario, history));
    let plots = element("script").with("type", "application/json").json(&commands::plots(lead_up));
    element("section").class("lead-up").lines([
        title,
        findings,
        element("div").class("snapshots").lines(snapshots),
        top_view::legend(lead_up, history),
        element("div").class("plots"),
        plots,
    ])
}

fn before(then: Tick, incident: Tick) -> String {
    format!("{:.1} s before", incident.seconds() - then.seconds())
}

fn sightings(lead_up: &LeadUp) -> Vec<String> {
    let (Some(struck), Some(_)) = (&lead_up.incident.struck, lead_up.target) else { return Vec::new() };
    let (name, now) = (&struck.name, lead_up.incident.tick);
    let lines = lead_up.sensors.iter().filter(|sensor| sensor.can_see).map(|sensor| match sensor.sightings {
        None => format!("`{}` never had {name} in sight.", sensor.name),
        Some([(first, from), (last, to)]) => format!(
            "`{}` first had {name} in sight at {}, {}, from {from:.1} m. It last had it in sight {}, from {to:.1} m.",
            sensor.name,
            clock(first.seconds()),
            before(first, now),
            before(last, now)
        ),
    });
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() { vec![format!("The vehicle has no sensor that could see {name}.")] } else { lines }
}

fn deliveries(sensor: &SensorAccount, incident: Tick) -> String {
    let SensorAccount { name, delivered, due, .. } = sensor;
    let span = WINDOW.seconds().min(incident.seconds());
    let late = sensor.greatest_delay.filter(|delay| delay.seconds() >= 0.05);
    let late = late.map(|delay| format!(" They came up to {:.2} s late.", delay.seconds()));
    format!(
        "`{name}` delivered {delivered} of the {due} measurements of the last {span:.1} s.{}",
        late.unwrap_or_default()
    )
}

fn stack_view(lead_up: &LeadUp, history: &RunHistory) -> Vec<String> {
    let (now, Some(last)) = (lead_up.incident.tick, lead_up.snapshots.last()) else { return Vec::new() };
    let believed = history.stack_view.believed_at(lead_up.vehicle, last.tick.seconds()).map(|believed| {
        let error = last.pose.inv_mul(&believed);
        format!(
            "It believed the vehicle to be {:.2} m from its true position, and turned by {:.0}°.",
            error.translation.vector.norm(),
            error.rotation.angle().to_degrees().abs()
        )
    });
    let plans = last.plans.iter().map(|plan| match plan.points.len() {
        0 => format!("Its last plan on {} came {}, and was empty.", plan.topic, before(plan.tick, now)),
        _ => format!("Its last plan on {} came {}.", plan.topic, before(plan.tick, now)),
    });
    let costmaps = last.costmaps.iter().map(|(topic, costmap)| {
        let verdict = match lead_up.incident.struck.as_ref().filter(|_| lead_up.target.is_some()) {
            Some(struck) if top_view::has_obstacle_near(costmap, struck.point.xy()) => {
                "had an obstacle within 1 m of the impact"
            }
            Some(_) => "had no obstacle within 1 m of the impact",
            None => "is drawn below",
        };
        format!("Its last costmap on {topic} {verdict}.")
    });
    believed.into_iter().chain(plans).chain(costmaps).collect()
}

fn figure(snapshot: &Snapshot, lead_up: &LeadUp, scenario: &Scenario, history: &RunHistory) -> Element {
    let picture = snapshot.picture.iter().map(|(name, image)| {
        element("img")
            .with("alt", format_args!("The picture of {name}"))
            .with("title", name)
            .with("src", image)
    });
    let caption =
        format!("{}, at {:.1} m/s", before(snapshot.tick, lead_up.incident.tick), snapshot.speed.abs());
    element("figure")
        .with("data-time", snapshot.tick.seconds())
        .child(element("figcaption").text(caption))
        .child(top_view::draw(snapshot, lead_up, scenario, history))
        .children(picture)
}

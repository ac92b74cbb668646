//! The seconds before each incident: what the sensors gave, what the stack made of that, and what it commanded.

mod collect;
mod commands;
mod top_view;

use std::f64::consts::{FRAC_PI_2, PI};

use nalgebra::{Point2, Point3, UnitQuaternion, Vector3};
use record::{CellCost, RunFolder};
use scenario::{DriverKind, Scenario, VehiclePlan};
use sensors::Sensor;
use world::Tick;

use self::collect::{LeadUp, SensorAccount, Snapshot, WINDOW};
use super::playback::headline;
use super::{facts, with_prose};
use crate::history::{HistoryItem, RunHistory};
use crate::markup::{Element, element};
use crate::words::clock;

/// Each costs as much as some seconds of the run, and takes about 300 kB.
const MOST_INCIDENTS: usize = 4;
/// In metres.
const SAME_PLACE: f64 = 4.0;

pub(super) fn sections(scenario: &Scenario, history: &RunHistory, run: &RunFolder) -> Option<Element> {
    let mut incidents = history.separate_incidents();
    incidents.retain(|&index| history.moments[index].tick > Tick(0));
    // A vehicle that stays where it went wrong has nothing more to show.
    let all = incidents.clone();
    incidents.retain(|&index| {
        let moment = &history.moments[index];
        let is_here = |other: &HistoryItem| {
            let distance = other.point.zip(moment.point).map(|(there, here)| (there - here).norm());
            other.vehicle == moment.vehicle && distance.is_some_and(|distance| distance < SAME_PLACE)
        };
        moment.struck.is_some() || !all.iter().any(|&other| other < index && is_here(&history.moments[other]))
    });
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
        let repeats = (*count > 1).then(|| element("small").text(format_args!(" ({count} times so far)")));
        let line = element("code").text(format_args!("{} {line}", clock(tick.seconds())));
        element("p").child(line).children(repeats)
    });
    let plan = &scenario.vehicles[lead_up.vehicle];
    let is_commanded = scenario.is_driven_by(lead_up.vehicle, DriverKind::Ros);
    let findings = facts(vec![
        (
            "Conditions",
            lead_up.snapshots.last().map(|last| prose(conditions(last, plan))).into_iter().collect(),
        ),
        ("Faults", lead_up.faults.iter().cloned().map(prose).collect()),
        ("In sight", sightings(lead_up).into_iter().map(prose).collect()),
        (
            "Sensors",
            lead_up
                .sensors
                .iter()
                .zip(&plan.sensors)
                .map(|(it, mounted)| prose(deliveries(it, moment.tick) + &mount(&mounted.sensor)))
                .collect(),
        ),
        (
            "Commands",
            [commands::sentence(lead_up, is_commanded)]
                .into_iter()
                .chain(commands::tracking(lead_up))
                .map(prose)
                .collect(),
        ),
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

fn conditions(snapshot: &Snapshot, plan: &VehiclePlan) -> String {
    let (world, place) = (&snapshot.world, Point2::from(snapshot.pose.translation.vector));
    let footing = world.footing_at(place);
    let soil = footing.soil.map(|soil| format!(" over `{}`", soil.name)).unwrap_or_default();
    let ground = plan.start.as_ground().map(|_| {
        let surface = &world.cover.surface_at(place).name;
        format!(" The ground was `{surface}`{soil}, with a friction of {:.2}.", footing.friction)
    });
    let visibility = Some(world.environment.sight()).filter(|sight| *sight < 1000.0);
    let visibility = visibility.map(|sight| format!(" The visibility was {sight:.0} m.")).unwrap_or_default();
    format!(
        "The mission asked for {:.1} m/s.{}{visibility}",
        snapshot.target_speed,
        ground.unwrap_or_default()
    )
}

/// Where a sensor that can see is, and which way it looks.
fn mount(sensor: &Sensor) -> String {
    let Some(range) = sensor.sight_range else { return String::new() };
    let (forward, place) = (sensor.body_from_sensor * Vector3::x(), sensor.body_from_sensor.translation);
    let turned = world::Motion { world_from_body: sensor.body_from_sensor, ..Default::default() }.yaw();
    let rise = UnitQuaternion::rotation_between(&Vector3::z(), &forward).map_or(PI, |turn| turn.angle());
    let angles = [(FRAC_PI_2 - rise, ["up", "down"]), (turned, ["to the left", "to the right"])];
    let off = angles
        .into_iter()
        .map(|(angle, words)| (angle.to_degrees(), words))
        .filter(|(angle, _)| angle.abs() >= 0.5);
    let off: Vec<_> = off
        .map(|(angle, words)| format!("{:.0}° {}", angle.abs(), words[usize::from(angle < 0.0)]))
        .collect();
    let direction = if off.is_empty() { "straight ahead".into() } else { off.join(" and ") };
    format!(" It is {:.2} m above `base_link`, faces {direction}, and sees up to {range:.0} m.", place.z)
}

fn sightings(lead_up: &LeadUp) -> Vec<String> {
    let (Some(struck), Some(_)) = (&lead_up.incident.struck, lead_up.target) else { return Vec::new() };
    let (name, now) = (&struck.name, lead_up.incident.tick);
    let lines = lead_up.sensors.iter().filter(|sensor| sensor.can_see).map(|sensor| match sensor.sightings {
        None => format!("`{}` never had {name} in sight.", sensor.name),
        Some([(first, from), _]) if sensor.doubt.is_some() => format!(
 "`{}` could first have seen {name} at {}, {}, from {from:.1} m.", sensor.name, clock(first.seconds()), before(first, now)),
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
    if let Some(doubt) = sensor.doubt {
        return format!("`{name}` {doubt}. What is shown of it is what it could have measured.");
    }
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
        let (distance, angle) = (error.translation.vector.norm(), error.rotation.angle().to_degrees().abs());
        format!("Its believed position was off by {distance:.2} m, and its heading by {angle:.0}°.")
    });
    let estimates =
        history.stack_view.beliefs.get(&lead_up.vehicle).into_iter().flat_map(|track| &track.samples);
    let believed = believed.or_else(|| {
        let latest = estimates.take_while(|sample| sample.tick <= now).last()?;
        Some(format!("The last pose that it estimated was that of {}.", before(latest.tick, now)))
    });
    let plans = lead_up.plans.values().map(|plan| {
        let empty = if plan.points.is_empty() { ", and was empty" } else { "" };
        format!("Its plan on {} came {}{empty}.", plan.topic, before(plan.tick, now))
    });
    let costmaps = lead_up.costmaps.iter().map(|(topic, costmap)| {
        let struck = lead_up.incident.struck.as_ref().filter(|_| lead_up.target.is_some());
        let finding = match struck.map(|struck| top_view::cost_near(costmap, struck.point.xy())) {
            Some(CellCost::Occupied) => ", and had an obstacle within 1 m of the impact",
            Some(CellCost::High) => ", and had a high cost but no obstacle within 1 m of the impact",
            Some(CellCost::Free) => ", and had no obstacle within 1 m of the impact",
            Some(CellCost::Unknown) => ", and knew nothing of the place of the impact",
            None => "",
        };
        format!("Its costmap on {topic} came {}{finding}.", before(costmap.received, now))
    });
    let note = (!last.costmaps.is_empty() && believed.is_some())
        .then(|| "The costmap is drawn where the stack put it, and the points where they truly were.".into());
    believed.into_iter().chain(plans).chain(costmaps).chain(note).collect()
}

fn figure(snapshot: &Snapshot, lead_up: &LeadUp, scenario: &Scenario, history: &RunHistory) -> Element {
    let picture = snapshot.picture.iter().map(|(name, image)| {
        element("img")
            .with("alt", format_args!("The picture of {name}"))
            .with("title", name)
            .with("src", image)
    });
    let target =
        lead_up.target.and_then(|id| snapshot.world.movers.get(id).or(snapshot.world.scenery.get(id)));
    let points = target.filter(|_| !snapshot.points.is_empty()).map(|target| {
        let is_on_it = |point: &&Point3<f64>| {
            point.z > snapshot.world.ground.height_near(point.xy()) + 0.05
                && !target.triangles_near(**point, 0.1).is_empty()
        };
        format!(", with {} points on what was hit", snapshot.points.iter().filter(is_on_it).count())
    });
    let time = before(snapshot.tick, lead_up.incident.tick);
    let caption = format!("{time}, at {:.1} m/s{}", snapshot.speed.abs(), points.unwrap_or_default());
    element("figure")
        .with("data-time", snapshot.tick.seconds())
        .child(element("figcaption").text(caption))
        .child(top_view::draw(snapshot, lead_up, scenario, history))
        .children(picture)
}

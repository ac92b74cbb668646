//! What the stack commanded before an incident, beside what the vehicle did.

use nalgebra::Vector4;
use serde_json::{Value as Json, json};
use world::{Motion, Tick};

use super::before;
use super::collect::{LeadUp, WINDOW};
use crate::commanded::{COMMAND_COLOUR, Commanded, LONGEST_SHOWN};
use crate::track::vehicle_colour;
use crate::words::rounded;

pub(super) fn sentence(lead_up: &LeadUp, is_commanded: bool) -> String {
    let (now, Some((tick, last))) = (lead_up.incident.tick, lead_up.commands.back()) else {
        return if is_commanded { "The stack had sent no command." } else { "The built-in driver drove." }
            .into();
    };
    let asked = match last {
        Commanded::Twist { speed, yaw_rate } => {
            format!("{speed:.1} m/s and {:.0} deg/s", yaw_rate.to_degrees())
        }
        Commanded::Pedals { throttle, brake, steer } => {
            format!("a throttle of {throttle:.2}, a brake of {brake:.2} and a steering of {steer:.2}")
        }
        Commanded::Path(points) => format!("a path of {} points", points.len()),
    };
    let count = lead_up.commands.iter().filter(|(tick, _)| now < *tick + WINDOW).count();
    let span = WINDOW.seconds().min(now.seconds());
    format!(
        "The stack sent {count} in the last {span:.1} s. Its last came {}, and asked for {asked}.",
        before(*tick, now)
    )
}

/// How well the vehicle did what was asked, over the part of the window that has twists.
pub(super) fn tracking(lead_up: &LeadUp) -> Option<String> {
    let pairs = lead_up.motions.iter().filter_map(|(tick, motion)| {
        let latest = lead_up.commands.partition_point(|(sent, _)| sent <= tick).checked_sub(1)?;
        let (sent, command) = &lead_up.commands[latest];
        let [speed, turn_rate, ..] = command.figures();
        let figures = [speed?, turn_rate?, motion.velocity.x, motion.angular_velocity.z.to_degrees()];
        (*tick <= *sent + LONGEST_SHOWN).then_some(Vector4::from(figures).abs())
    });
    let pairs: Vec<_> = pairs.collect();
    let mean = pairs.iter().sum::<Vector4<f64>>() / pairs.len() as f64;
    (!pairs.is_empty()).then(|| {
        format!(
            "On average and in either direction, it asked for {:.1} m/s and {:.0} deg/s, and got {:.1} m/s and {:.0} deg/s.",
            mean[0], mean[1], mean[2], mean[3]
        )
    })
}

/// In the form that `drawPlots` takes.
pub(super) fn plots(lead_up: &LeadUp) -> Json {
    let end = lead_up.incident.tick;
    let start = Tick(end.0.saturating_sub(WINDOW.0));
    let series = |name: &str, colour: &str, samples: Vec<(Tick, Option<f64>)>| {
        let (times, values): (Vec<_>, Vec<_>) =
            samples.into_iter().map(|(tick, value)| (tick.seconds(), value.map(|it| rounded(it, 2)))).unzip();
        json!({ "name": name, "colour": colour, "times": times, "values": values })
    };
    let actual = |value: fn(&Motion) -> f64| {
        let samples = lead_up.motions.iter().map(|(tick, motion)| (*tick, Some(value(motion))));
        series("actual", vehicle_colour(lead_up.vehicle), samples.collect())
    };
    let commanded = |name: &str, colour: &str, figure: usize| {
        let ends = lead_up.commands.iter().skip(1).map(|(tick, _)| *tick).chain([end]);
        let steps = lead_up.commands.iter().zip(ends).filter(|((tick, _), _)| *tick >= start).flat_map(
            |((from, command), next)| {
                let (value, to) = (command.figures()[figure], next.min(*from + LONGEST_SHOWN));
                [(*from, value), (to, value)].into_iter().chain((to < next).then_some((to, None)))
            },
        );
        series(name, colour, steps.collect())
    };
    let plot = |title: &str, unit: &str, series: Vec<Json>| json!({ "title": title, "unit": unit, "decimals": 1, "from_zero": true, "series": series, "limits": [] });
    let mut plots = vec![
        plot("Speed", "m/s", vec![actual(|it| it.velocity.x), commanded("commanded", COMMAND_COLOUR, 0)]),
        plot(
            "Turn rate",
            "deg/s",
            vec![actual(|it| it.angular_velocity.z.to_degrees()), commanded("commanded", COMMAND_COLOUR, 1)],
        ),
    ];
    if lead_up.commands.iter().any(|(_, command)| matches!(command, Commanded::Pedals { .. })) {
        let pedals = [("throttle", COMMAND_COLOUR, 2), ("brake", "#d3222c", 3), ("steering", "#8455ff", 4)];
        plots.push(plot(
            "Pedals",
            "%",
            pedals.map(|(name, colour, figure)| commanded(name, colour, figure)).into(),
        ));
    }
    json!({ "start": start.seconds(), "duration": end.seconds(), "plots": plots })
}

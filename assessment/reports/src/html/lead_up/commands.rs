//! What the stack commanded before an incident, beside what the vehicle did.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use world::{Motion, Tick};

use super::before;
use super::collect::{LeadUp, WINDOW};
use crate::track::vehicle_colour;
use crate::words::rounded;

const COMMAND_COLOUR: &str = "#00a05a";

/// A command that tells a vehicle how to move, as a record has it.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Commanded {
    #[serde(alias = "wheels")]
    Twist {
        speed: f64,
        yaw_rate: f64,
    },
    Pedals {
        throttle: f64,
        brake: f64,
        steer: f64,
    },
    Path(Vec<[f64; 3]>),
}

impl Commanded {
    pub fn of(command: &Json) -> Option<Self> {
        Self::deserialize(command).ok()
    }

    /// The speed, the turn rate in deg/s, and the throttle, the brake and the steering in %.
    fn figures(&self) -> [Option<f64>; 5] {
        match *self {
            Self::Twist { speed, yaw_rate } => [Some(speed), Some(yaw_rate.to_degrees()), None, None, None],
            Self::Pedals { throttle, brake, steer } => {
                let [throttle, brake, steer] = [throttle, brake, steer].map(|share| Some(100.0 * share));
                [None, None, throttle, brake, steer]
            }
            Self::Path(_) => [None; 5],
        }
    }
}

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
    // Each is drawn until the next, but for no more than half a second, so that silence shows as a gap.
    let commanded = |name: &str, colour: &str, figure: usize| {
        let ends = lead_up.commands.iter().skip(1).map(|(tick, _)| *tick).chain([end]);
        let steps = lead_up.commands.iter().zip(ends).filter(|((tick, _), _)| *tick >= start).flat_map(
            |((from, command), next)| {
                let (value, to) = (command.figures()[figure], next.min(*from + Tick(Tick::PER_SECOND / 2)));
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

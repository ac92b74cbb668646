//! What the page's scripts draw.

use nalgebra::{Point2, Vector2};
use scoring::{MetricResult, MetricValue, Report};
use serde_json::{Value as Json, json};
use world::{MapRectangle, ZoneRule};

use super::relief::ReliefMap;
use crate::commanded::COMMAND_COLOUR;
use crate::history::{HistoryItem, Plan, RunHistory, ZoneOutline};
use crate::track::{Track, TrackSample};
use crate::words::rounded;

/// What the map shows at first: the vehicles' tracks and the routes, with some ground round them.
pub(super) fn bounds(history: &RunHistory) -> MapRectangle {
    let samples =
        history.tracks.iter().filter(|track| track.vehicle.is_some()).flat_map(|track| &track.samples);
    let waypoints = history.routes.iter().flat_map(|(_, route)| route.waypoints().iter().copied());
    let area = MapRectangle::around(samples.map(|sample| sample.motion.position()).chain(waypoints));
    let area = area.unwrap_or(MapRectangle::centred(Point2::origin(), Vector2::zeros()));
    area.grown(15.0 + 0.06 * area.size().max())
}

pub(super) fn of(
    report: &Report,
    history: &RunHistory,
    bounds: MapRectangle,
    relief: Option<&ReliefMap>,
) -> Json {
    let phases = report.phases.iter().filter_map(|phase| {
        Some(json!({ "name": phase.name, "from": phase.start_s?, "to": phase.end_s.unwrap_or(report.sim_time_s) }))
    });
    let mut samples = history.tracks.iter().flat_map(|track| &track.samples);
    let is_commanded = samples.any(|sample| sample.commanded[1].is_some());
    let plots = PLOTS[..1].iter().chain(STEERING_PLOTS.iter().filter(|_| is_commanded)).chain(&PLOTS[1..]);
    let plots = plots.filter(|plot| report.sim_time_s > 0.0 && plot.has_values(history));
    // Where a log has no tilt, its vehicle is only drawn with one.
    let has_tilt = report.field_log.is_none()
        || report.metrics.iter().any(|it| it.name == "tilt_max" && it.value.is_some());
    let plots = plots.filter(|plot| has_tilt || plot.peak != Some("tilt_max"));
    let plots = plots.map(|plot| plot.of(history, report.origin.elevation_m, &report.metrics));
    let beliefs = history.stack_view.beliefs.values();
    json!({
        "beliefs": beliefs.map(track).collect::<Json>(),
        "stack_plans": history.stack_view.plans.iter().map(|(topic, plans)| stack_plans(topic, plans)).collect::<Json>(),
        "duration": report.sim_time_s,
        "bounds": [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y],
        "relief": relief.map(ReliefMap::to_json),
        "plan": plan(history),
        "tracks": history.tracks.iter().map(track).collect::<Json>(),
        "moments": history.moments.iter().map(moment).collect::<Json>(),
        "phases": phases.collect::<Json>(),
        "plots": plots.chain(belief_plot(history)).chain(formula_plots(report, history)).collect::<Json>(),
    })
}

fn stack_plans(topic: &str, plans: &[Plan]) -> Json {
    let times: Vec<_> = plans.iter().map(|plan| plan.tick.seconds()).collect();
    json!({ "topic": topic, "times": times, "paths": plans.iter().map(|plan| &plan.points).collect::<Vec<_>>() })
}

fn belief_plot(history: &RunHistory) -> Option<Json> {
    let series = history.stack_view.beliefs.values().map(|track| {
        let times: Vec<_> = track.samples.iter().map(|sample| sample.tick.seconds()).collect();
        let values: Vec<_> =
            track.samples.iter().map(|it| it.off_route.map(|error| rounded(error, 3))).collect();
        json!({ "name": track.name, "colour": track.colour(), "times": times, "values": values })
    });
    let series: Vec<_> = series.collect();
    (!series.is_empty()).then(|| {
        json!({
            "title": "Distance from the believed position", "unit": "m", "decimals": 2, "from_zero": true,
            "series": series, "limits": [],
        })
    })
}

fn formula_plots(report: &Report, history: &RunHistory) -> Vec<Json> {
    const MOST: usize = 24;
    let plots = report.metrics.iter().flat_map(|metric| metric.plots.iter().map(move |plot| (metric, plot)));
    let plot = |(metric, plot): (&MetricResult, &scoring::SignalPlot)| {
        let track = history.tracks.iter().position(|track| track.name == metric.vehicle)?;
        let values: Vec<_> = plot.values.iter().map(|value| value.map(|value| rounded(value, 3))).collect();
        Some(json!({
            "title": format!("{}: {}", crate::words::title(metric), plot.name), "unit": plot.unit, "decimals": 2, "from_zero": true,
            "series": [{ "track": track, "times": plot.times, "values": values }], "limits": Vec::from_iter(plot.limit),
            "failure": metric.failure.as_ref().map(|failure| failure.time_s),
        }))
    };
    plots.filter_map(plot).take(MOST).collect()
}

pub(crate) fn plan(history: &RunHistory) -> Json {
    let routes = history.routes.iter().map(|(name, route)| {
        json!({ "name": name, "points": route.waypoints().iter().copied().map(point).collect::<Json>() })
    });
    json!({
        "zones": history.zones.iter().map(zone).collect::<Json>(),
        "places": history.places.iter().map(|(name, at)| json!({ "name": name, "point": point(*at) })).collect::<Json>(),
        "routes": routes.collect::<Json>(),
    })
}

pub(crate) fn moment(moment: &HistoryItem) -> Json {
    let (time, point) = (moment.tick.seconds(), moment.point.map(point));
    json!({ "time": time, "kind": moment.kind, "text": moment.text, "number": moment.number, "point": point })
}

fn point(point: Point2<f64>) -> Json {
    json!([rounded(point.x, 2), rounded(point.y, 2)])
}

/// The class of a zone in the style sheet.
pub(super) fn zone_class(rule: Option<ZoneRule>) -> &'static str {
    match rule {
        Some(ZoneRule::NoGo) => "no_go",
        Some(ZoneRule::SpeedLimit(_)) => "speed_limit",
        None => "area",
    }
}

fn zone(ZoneOutline { name, rule, polygon, from }: &ZoneOutline) -> Json {
    let rings = [polygon.exterior()].into_iter().chain(polygon.interiors());
    let rings: Json =
        rings.map(|ring| ring.coords().map(|at| point(Point2::new(at.x, at.y))).collect::<Json>()).collect();
    json!({ "name": name, "kind": zone_class(*rule), "rings": rings, "from": from.seconds() })
}

pub(crate) fn track(track: &Track) -> Json {
    let each = |value: fn(&TrackSample) -> Json| track.samples.iter().map(value).collect::<Json>();
    json!({
        "name": track.name,
        "colour": track.colour(),
        "is_vehicle": track.vehicle.is_some(),
        "times": each(|sample| sample.tick.seconds().into()),
        "points": each(|sample| point(sample.motion.position())),
        "yaws": each(|sample| (sample.motion.yaw().to_degrees().round() as i32).into()),
    })
}

pub(crate) struct Plot {
    title: &'static str,
    unit: &'static str,
    decimals: i32,
    from_zero: bool,
    /// Whether a report has it even if every value is zero.
    shows_zeros: bool,
    /// The metric that is the greatest of what is plotted, so that its limit can be drawn.
    peak: Option<&'static str>,
    /// It is also given the elevation of the origin.
    value: fn(&TrackSample, f64) -> Option<f64>,
    /// What a stack asked for, if that can be drawn beside it.
    commanded: Option<fn(&TrackSample) -> Option<f64>>,
}

const USUAL: Plot = Plot {
    title: "",
    unit: "m",
    decimals: 2,
    from_zero: true,
    shows_zeros: true,
    peak: None,
    value: |_, _| None,
    commanded: None,
};
pub(crate) const PLOTS: [Plot; 10] = [
    Plot {
        title: "Speed",
        unit: "km/h",
        decimals: 1,
        value: |sample, _| Some(3.6 * sample.motion.velocity.xy().norm()),
        commanded: Some(|sample| Some(3.6 * sample.commanded[0]?.abs())),
        ..USUAL
    },
    Plot {
        title: "Distance from route",
        peak: Some("route_deviation_max"),
        value: |sample, _| sample.off_route,
        ..USUAL
    },
    Plot { title: "Distance from formation slot", value: |sample, _| sample.off_slot, ..USUAL },
    Plot {
        title: "Tilt",
        unit: "deg",
        decimals: 1,
        peak: Some("tilt_max"),
        value: |sample, _| Some(sample.tilt.to_degrees()),
        ..USUAL
    },
    Plot {
        title: "Elevation",
        from_zero: false,
        value: |sample, origin| Some(sample.motion.world_from_body.translation.z + origin),
        ..USUAL
    },
    Plot {
        title: "Energy used",
        unit: "Wh",
        value: |sample, _| Some(sample.gauges?.energy_used / 3600.0),
        ..USUAL
    },
    Plot {
        title: "Energy left",
        unit: "Wh",
        value: |sample, _| Some(sample.gauges?.energy_left? / 3600.0),
        ..USUAL
    },
    Plot {
        title: "Wheel slip",
        unit: "%",
        decimals: 1,
        peak: Some("slip_max"),
        value: |sample, _| Some(100.0 * sample.gauges?.slip?),
        ..USUAL
    },
    Plot {
        title: "Sinkage",
        peak: Some("sinkage_max"),
        shows_zeros: false,
        value: |sample, _| sample.gauges?.sinkage,
        ..USUAL
    },
    Plot {
        title: "Depth of water",
        peak: Some("water_depth_max"),
        shows_zeros: false,
        value: |sample, _| sample.gauges?.water_depth,
        ..USUAL
    },
];
/// Those that matter only to whoever steers: an operator or a stack.
pub(crate) const STEERING_PLOTS: [Plot; 1] = [Plot {
    title: "Turn rate",
    unit: "deg/s",
    decimals: 1,
    value: |sample, _| Some(sample.motion.angular_velocity.z.to_degrees()),
    commanded: Some(|sample| sample.commanded[1]),
    ..USUAL
}];

impl Plot {
    fn has_values(&self, history: &RunHistory) -> bool {
        let vehicles = history.tracks.iter().filter(|track| track.vehicle.is_some());
        vehicles
            .flat_map(|track| &track.samples)
            .any(|sample| (self.value)(sample, 0.0).is_some_and(|value| self.shows_zeros || value != 0.0))
    }

    pub fn of(&self, history: &RunHistory, origin_elevation: f64, metrics: &[MetricResult]) -> Json {
        let vehicles = history.tracks.iter().enumerate().filter(|(_, track)| track.vehicle.is_some());
        let commands = vehicles.clone().filter_map(|(index, track)| {
            let commanded = self.commanded?;
            let values: Json =
                track.samples.iter().map(|it| commanded(it).map(|value| rounded(value, 1))).collect();
            let name = format!("{}, commanded", track.name);
            Some(json!({ "track": index, "name": name, "colour": COMMAND_COLOUR, "values": values }))
        });
        let series = vehicles.map(|(index, track)| {
            let value = |sample| {
                (self.value)(sample, origin_elevation).map(|value| rounded(value, self.decimals + 1))
            };
            json!({ "track": index, "values": track.samples.iter().map(value).collect::<Json>() })
        });
        let peaks =
            metrics.iter().filter(|metric| Some(&*metric.name) == self.peak && metric.phase.is_none());
        let mut limits: Vec<MetricValue> = peaks.filter_map(|metric| metric.limit).collect();
        limits.dedup();
        let Self { title, unit, decimals, from_zero, .. } = self;
        json!({
            "title": title, "unit": unit, "decimals": decimals, "from_zero": from_zero,
            "series": series.chain(commands).collect::<Json>(), "limits": limits,
        })
    }
}

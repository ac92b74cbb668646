//! In circles on level pavement, both ways. Each figure is the mean of the two.

use std::f64::consts::TAU;

use nalgebra::{Point2, Point3, Vector3};
use vehicles::{GroundModel, GroundVehicle};
use world::{GRAVITY, MapRectangle, Tick};

use super::{KMH, TrialOutcome};
use crate::chart::Chart;
use crate::rig::VehicleUnderTest;
use crate::{DivergenceError, courses};

/// The name of each way round, and the sign of its yaw.
const WAYS: [(&str, f64); 2] = [("left", 1.0), ("right", -1.0)];

fn mean(pair: [Option<f64>; 2]) -> Option<f64> {
    pair[0].zip(pair[1]).map(|(left, right)| f64::midpoint(left, right))
}

/// The tightest circle: at full lock and 8 km/h, or on the spot.
pub(super) fn full_lock(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    let [left, right] = WAYS.map(|(_, way)| tightest_lap(subject, way));
    let laps = [left?, right?];
    let diameter = |path: fn(&TurningCirclePaths) -> &Vec<Point2<f64>>| {
        mean(
            laps.each_ref()
                .map(|lap| Some(MapRectangle::around(path(lap.as_ref()?).iter().copied())?.size().mean())),
        )
    };
    let mut outcome = TrialOutcome::default();
    outcome.figure("turning_diameter_cg", diameter(|lap| &lap.centre), "m");
    outcome.figure("turning_diameter_wall_to_wall", diameter(|lap| &lap.outermost), "m");
    let mut chart = Chart::new("Tightest turn to the left", "east, m", "north, m").isometric();
    if let Some(lap) = &laps[0] {
        let line = |path: &[Point2<f64>]| path.iter().map(|point| [point.x, point.y]).collect();
        chart = chart.line("centre of mass", line(&lap.centre)).line("outermost point", line(&lap.outermost));
    }
    Ok(outcome.with(chart))
}

/// Paths on the map.
struct TurningCirclePaths {
    centre: Vec<Point2<f64>>,
    outermost: Vec<Point2<f64>>,
}

/// The second lap, by when the turn is steady. `None` if it cannot get round.
fn tightest_lap(subject: &VehicleUnderTest, way: f64) -> Result<Option<TurningCirclePaths>, DivergenceError> {
    const LONGEST_WAIT: f64 = 600.0;
    let model = &subject.model;
    let (speed, yaw_rate) = match model.max_curvature() {
        // No faster than gives a tenth of a g, so that a small vehicle does not slide.
        Some(curvature) => {
            let speed = (8.0 * KMH).min(subject.top_speed / 2.0).min((0.1 * GRAVITY / curvature).sqrt());
            (speed, speed * curvature)
        }
        None => (0.0, model.max_yaw_rate(0.0) / 2.0),
    };
    let mut rig = subject.on(courses::pavement(0.0), 0.0)?;
    let (mut turned, mut poses) = (0.0, Vec::new());
    while turned < 2.0 * TAU {
        if rig.time() > LONGEST_WAIT {
            return Ok(None);
        }
        rig.follow(speed, way * yaw_rate)?;
        turned += way * rig.motion().angular_velocity.z * Tick::DURATION;
        poses.extend((turned > TAU).then(|| rig.motion().world_from_body));
    }
    let path = |point: Point3<f64>| poses.iter().map(|pose| (pose * point).xy()).collect::<Vec<_>>();
    let width = |path: &Vec<Point2<f64>>| {
        MapRectangle::around(path.iter().copied()).map_or(0.0, |area| area.size().sum())
    };
    let outermost = extremities(&rig.vehicle).map(path).max_by(|a, b| width(a).total_cmp(&width(b)));
    Ok(outermost.map(|outermost| TurningCirclePaths { centre: path(model.centre_of_mass()), outermost }))
}

/// The corners of its boxes and of its tyres, seen from above.
fn extremities(vehicle: &GroundVehicle) -> impl Iterator<Item = Point3<f64>> {
    const CORNERS: [(usize, f64); 4] = [(0, -0.5), (0, 0.5), (1, -0.5), (1, 0.5)];
    let spec = vehicle.model().spec();
    let body = spec.body.iter().flat_map(|part| {
        let middle = part.y.map_or(0.0, |y| *y);
        CORNERS.map(|(end, side)| Point3::new(*part.x[end], middle + side * *part.width, *part.z[0]))
    });
    let tyres = vehicle.wheels().flat_map(|wheel| {
        let hub = wheel.body_from_wheel * Point3::origin();
        let axle = wheel.body_from_wheel * Vector3::y();
        let ahead = axle.cross(&Vector3::z()) * *spec.tyre.radius;
        CORNERS.map(|(end, side)| hub + ahead * (2.0 * end as f64 - 1.0) + axle * side * *spec.tyre.width)
    });
    body.chain(tyres)
}

/// One moment on the circle, with angles in degrees and positive as the turn makes them.
struct CorneringSample {
    /// In g.
    lateral: f64,
    roll: f64,
    steer: f64,
}

/// Ever faster round a circle of 30 m radius, or a smaller one if the vehicle is too slow to be tried by that.
pub(super) fn constant_radius(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    let radius = radius_for(&subject.model, subject.top_speed);
    let [left, right] = WAYS.map(|(_, way)| circle(subject, radius, way));
    let runs = [left?, right?];
    let limits = runs.each_ref().map(|run| run.iter().map(|moment| moment.lateral).reduce(f64::max));
    let gradient_of = |angle: fn(&CorneringSample) -> f64| {
        mean([0, 1].map(|way| gradient(&runs[way], limits[way]?, angle)))
    };
    let chart_of = |title: &str, label, angle: fn(&CorneringSample) -> f64| {
        let chart =
            Chart::new(format!("{title} on a {radius:.1} m radius"), "lateral acceleration, g", label);
        runs.iter().zip(WAYS).fold(chart, |chart, (run, (name, _))| {
            chart.line(name, run.iter().map(|moment| [moment.lateral, angle(moment)]).collect())
        })
    };
    let mut outcome = TrialOutcome::default().with(chart_of("Roll", "roll, deg", |moment| moment.roll));
    outcome.figure("cornering_radius", radius, "m");
    outcome.figure("cornering_limit", mean(limits), "g");
    outcome.figure("roll_gradient", gradient_of(|moment| moment.roll), "deg/g");
    if subject.model.max_curvature().is_some() {
        outcome.figure("understeer_gradient", gradient_of(|moment| moment.steer), "deg/g");
        outcome = outcome.with(chart_of("Steering", "mean wheel angle, deg", |moment| moment.steer));
    }
    Ok(outcome)
}

fn radius_for(model: &GroundModel, top_speed: f64) -> f64 {
    let for_one_g = top_speed.powi(2) / GRAVITY;
    // Half the steering is left for corrections.
    let steerable = model.max_curvature().map_or(top_speed / model.max_yaw_rate(0.0), f64::recip) * 2.0;
    for_one_g.min(30.0).max(steerable).max(model.reach())
}

/// Until it can no longer stay within 1 % of the radius, or go any faster.
fn circle(
    subject: &VehicleUnderTest,
    radius: f64,
    way: f64,
) -> Result<Vec<CorneringSample>, DivergenceError> {
    /// Of the sideways error, in rad/s: the driver's three poles all lie here.
    const BANDWIDTH: f64 = 0.8;
    const SETTLING_TIME: f64 = 20.0;
    const STEEPEST_ROLL: f64 = 15.0;
    let slowest = (0.04 * GRAVITY * radius).sqrt().min(subject.top_speed / 3.0).max(0.01);
    let gain_of_speed = (subject.top_speed / 100.0).clamp(1e-3, 0.1);
    let mut rig = subject.cruising(slowest)?;
    let middle = rig.centre().xy() + (rig.motion().world_from_body * Vector3::y()).xy() * way * radius;
    let (mut last, mut integral, mut moments) = (rig.centre().xy(), 0.0, Vec::new());
    loop {
        let wanted = slowest + gain_of_speed * (rig.time() - SETTLING_TIME).max(0.0);
        let place = rig.centre().xy();
        let velocity = (place - std::mem::replace(&mut last, place)) / Tick::DURATION;
        let (wide, drift) = ((place - middle).norm() - radius, velocity.dot(&(place - middle).normalize()));
        if rig.time() > SETTLING_TIME {
            let roll = libm::asin((rig.motion().world_from_body * Vector3::y()).z).to_degrees() * way;
            if wide.abs() > 0.01 * radius || roll > STEEPEST_ROLL || rig.speed() < 0.9 * wanted {
                return Ok(moments);
            }
            let steer = rig.vehicle.wheels().take(2).map(|wheel| wheel.steer_angle).sum::<f64>() / 2.0;
            let lateral = velocity.norm_squared() / (radius + wide) / GRAVITY;
            moments.push(CorneringSample { lateral, roll, steer: steer.to_degrees() * way });
        }
        integral += wide * Tick::DURATION;
        let correction = BANDWIDTH * (3.0 * drift + BANDWIDTH * (3.0 * wide + BANDWIDTH * integral));
        rig.follow(wanted, way * (wanted / radius + correction / wanted))?;
    }
}

/// The least-squares slope from 0.1 to 0.4 g, or over the same part of a lower `limit`.
fn gradient(run: &[CorneringSample], limit: f64, angle: fn(&CorneringSample) -> f64) -> Option<f64> {
    let most = f64::min(0.4, 0.9 * limit);
    let part = || run.iter().filter(|moment| (most / 4.0..=most).contains(&moment.lateral));
    let middle = part().map(|moment| moment.lateral).sum::<f64>() / part().count() as f64;
    let spread: f64 = part().map(|moment| (moment.lateral - middle).powi(2)).sum();
    (spread > 0.0)
        .then(|| part().map(|moment| (moment.lateral - middle) * angle(moment)).sum::<f64>() / spread)
}

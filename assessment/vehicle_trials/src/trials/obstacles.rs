//! Over things that lie square across the way.

use std::f64::consts::{FRAC_PI_4, PI, SQRT_2};

use nalgebra::{Point3, Vector3};
use world::{GRAVITY, Motion, Tick, World};

use super::{KMH, TrialOutcome, greatest};
use crate::chart::Chart;
use crate::rig::VehicleUnderTest;
use crate::{DivergenceError, courses};

const INCH: f64 = 0.0254;

/// The jolt at the seat from the 8 in half-round at 16 km/h, and from a lower one. A vehicle that is too small
/// or slow for that takes the highest and fastest that suit it.
pub(super) fn half_round(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    const STANDARD: (f64, f64) = (8.0, 16.0);
    let radius = *subject.model.spec().tyre.radius;
    let heights = [8.0, 4.0, 2.0, 1.0, 0.5].into_iter().filter(|inches| inches * INCH <= 0.7 * radius);
    let kmh = [16.0, 8.0, 4.0, 2.0, 1.0].into_iter().find(|kmh| kmh * KMH <= 0.9 * subject.top_speed);
    let runs: Vec<(f64, f64)> = heights.take(2).filter_map(|inches| Some((inches, kmh?))).collect();

    let name = |(inches, kmh): (f64, f64)| format!("half_round_{inches}in_{kmh}_kmh");
    let mut outcome = TrialOutcome::default();
    let mut chart = Chart::new("Half-round", "base_link past it, m", "upward acceleration of the seat, g");
    if !runs.contains(&STANDARD) {
        outcome.figure(name(STANDARD), None, "g");
    }
    for (inches, kmh) in runs {
        let trace = ride(subject, inches * INCH, kmh * KMH)?;
        let peak = trace
            .as_ref()
            .and_then(|trace| trace.iter().map(|[_, acceleration]| *acceleration).reduce(f64::max));
        outcome.figure(name((inches, kmh)), peak, "g");
        chart = chart.line(format!("{inches} in at {kmh} km/h"), trace.unwrap_or_default());
    }
    Ok(outcome.with(chart))
}

/// The seat's filtered acceleration along the body's z, against place. `None` if the vehicle is stopped.
fn ride(
    subject: &VehicleUnderTest,
    height: f64,
    speed: f64,
) -> Result<Option<Vec<[f64; 2]>>, DivergenceError> {
    const RUN_UP: f64 = 2.0;
    let (seat, clear) = (subject.model.seat(), subject.model.reach() + height + speed / 2.0);
    let start = clear + RUN_UP * speed;
    let world = courses::obstacle(height, start + clear, |x| (height.powi(2) - x * x).max(0.0).sqrt());
    let mut rig = subject.on(world, -start)?;
    rig.vehicle.set_speed(speed);
    let velocity_of_seat = |motion: Motion| {
        motion.world_from_body * (motion.velocity + motion.angular_velocity.cross(&seat.coords))
    };
    let (mut filter, mut trace) = (LowPassFilter::new(30.0), Vec::new());
    while rig.motion().position().x < clear {
        if rig.time() > 3.0 * (start + clear) / speed {
            return Ok(None);
        }
        let before = velocity_of_seat(rig.motion());
        rig.follow(speed, 0.0)?;
        let motion = rig.motion();
        let gained = (velocity_of_seat(motion) - before).dot(&(motion.world_from_body * Vector3::z()));
        let acceleration = filter.pass(gained / Tick::DURATION / GRAVITY);
        trace.extend((motion.position().x > -clear).then_some([motion.position().x, acceleration]));
    }
    Ok(Some(trace))
}

/// A second-order Butterworth filter at the tick rate, by the bilinear transform.
struct LowPassFilter {
    gain: f64,
    feedback: [f64; 2],
    state: [f64; 2],
}

impl LowPassFilter {
    fn new(hertz: f64) -> Self {
        let warped = libm::tan(PI * hertz * Tick::DURATION);
        let scale = 1.0 / (1.0 + SQRT_2 * warped + warped.powi(2));
        let feedback = [2.0 * (warped.powi(2) - 1.0), 1.0 - SQRT_2 * warped + warped.powi(2)];
        Self { gain: warped.powi(2) * scale, feedback: feedback.map(|term| term * scale), state: [0.0; 2] }
    }

    fn pass(&mut self, input: f64) -> f64 {
        let fed = self.gain * input;
        let output = fed + self.state[0];
        self.state = [2.0 * fed - self.feedback[0] * output + self.state[1], fed - self.feedback[1] * output];
        output
    }
}

/// The highest step that it climbs at a crawl, on its tyres alone.
pub(super) fn vertical_step(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    let (model, room) = (&subject.model, 3.0 * subject.model.reach() + 1.0);
    let profile = |height: f64| move |x: f64| if x > -1e-6 { height } else { 0.0 };
    let highest_hub =
        model.spec().axles.iter().map(|axle| axle.lift.map_or(0.0, |lift| *lift)).fold(0.0, f64::max);
    let best = greatest(highest_hub + 2.0 * *model.spec().tyre.radius, |height| {
        cross(subject, courses::obstacle(0.0, room, profile(height)), 0.0)
    })?;
    let mut outcome = TrialOutcome::default();
    outcome.figure("vertical_step", best.as_ref().map(|(height, _)| *height), "m");
    Ok(outcome.with(side_view("Highest step", best.map(|(height, hubs)| (profile(height), hubs)))))
}

/// The steepest V that it crosses at a crawl, on its tyres alone. Each bank is as wide as the vehicle is long.
pub(super) fn v_ditch(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    let (spec, room) = (subject.model.spec(), 3.0 * subject.model.reach() + 1.0);
    let wheels =
        spec.axles.iter().flat_map(|axle| [*axle.x - *spec.tyre.radius, *axle.x + *spec.tyre.radius]);
    let ends: Vec<f64> = spec.body.iter().flat_map(|part| part.x.map(|x| *x)).chain(wheels).collect();
    let bank = ends.iter().copied().fold(f64::MIN, f64::max) - ends.iter().copied().fold(f64::MAX, f64::min);
    let profile = |angle: f64| move |x: f64| (x.abs() - bank).min(0.0) * libm::tan(angle);
    let best = greatest(FRAC_PI_4, |angle| {
        cross(subject, courses::course([2.0 * (bank + room), 2.0 * room], bank / 8.0, profile(angle)), bank)
    })?;
    let mut outcome = TrialOutcome::default();
    outcome.figure("v_ditch_bank_angle", best.as_ref().map(|(angle, _)| angle.to_degrees()), "deg");
    outcome.figure("v_ditch_depth", best.as_ref().map(|(angle, _)| bank * libm::tan(*angle)), "m");
    Ok(outcome.with(side_view("Steepest V-ditch", best.map(|(angle, hubs)| (profile(angle), hubs)))))
}

/// The paths of the first and the last hub, seen from the side.
type HubPaths = [Vec<[f64; 2]>; 2];

/// Crawls over what lies within `half_length` of the origin. `None` if it sticks, rears past 45°, or touches.
fn cross(
    subject: &VehicleUnderTest,
    world: World,
    half_length: f64,
) -> Result<Option<HubPaths>, DivergenceError> {
    /// In seconds, beyond twice what the distance takes.
    const GRACE: f64 = 15.0;
    let (speed, clear) = (subject.crawl(), half_length + subject.model.reach());
    let mut rig = subject.on(world, -clear)?;
    let mut hubs = HubPaths::default();
    while rig.motion().position().x < clear {
        let is_lost = !rig.vehicle.is_on_site() || rig.motion().tilt() > FRAC_PI_4;
        if rig.has_touched || is_lost || rig.time() > 4.0 * clear / speed + GRACE {
            return Ok(None);
        }
        rig.head_east(speed)?;
        let ends = [rig.vehicle.wheels().next(), rig.vehicle.wheels().last()];
        for (path, wheel) in hubs.iter_mut().zip(ends.into_iter().flatten()) {
            let hub = rig.motion().world_from_body * wheel.body_from_wheel * Point3::origin();
            path.push([hub.x, hub.z]);
        }
    }
    Ok(Some(hubs))
}

fn side_view(title: &str, crossing: Option<(impl Fn(f64) -> f64, HubPaths)>) -> Chart {
    let chart = Chart::new(title, "distance, m", "height, m");
    let Some((profile, [first, last])) = crossing else { return chart };
    let (from, to) = (last[0][0], first[first.len() - 1][0]);
    let ground = (0..=500).map(|part| from + (to - from) * f64::from(part) / 500.0).map(|x| [x, profile(x)]);
    chart.line("front hub", first).line("rear hub", last).line("ground", ground.collect())
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_1_SQRT_2, TAU};

    use super::*;

    #[test]
    fn the_filter_passes_half_the_power_at_its_corner() {
        for (hertz, gain) in [(1.0, 1.0), (30.0, FRAC_1_SQRT_2)] {
            let mut filter = LowPassFilter::new(30.0);
            let output: Vec<f64> =
                (0..400).map(|tick| filter.pass(libm::sin(TAU * hertz * Tick(tick).seconds()))).collect();
            let amplitude = (output[200..].iter().map(|value| value * value).sum::<f64>() / 100.0).sqrt();
            approx::assert_relative_eq!(amplitude, gain, max_relative = 1e-4);
        }
    }
}

//! In a straight line on level pavement.

use vehicles::{Controls, Gear};

use super::{KMH, TrialOutcome};
use crate::chart::Chart;
use crate::rig::{TestRig, VehicleUnderTest};
use crate::{DivergenceError, courses};

/// The speeds, in km/h, that every vehicle reports on, if only to say that it cannot reach them.
const ROAD_SPEEDS: [f64; 2] = [48.0, 80.0];
/// The seconds that each pedal takes to reach the floor.
const THROTTLE_RAMP: f64 = 0.5;
const BRAKE_RAMP: f64 = 0.2;
/// In seconds: no run is longer.
const LONGEST_WAIT: f64 = 600.0;

/// From rest to 99 % of top speed, opening the throttle over `ramp` seconds, with a look at the rig after every tick.
fn launch(
    subject: &VehicleUnderTest,
    ramp: f64,
    mut watch: impl FnMut(&TestRig),
) -> Result<TestRig, DivergenceError> {
    let mut rig = subject.on(courses::pavement(0.0), 0.0)?;
    while rig.speed() < 0.99 * subject.top_speed && rig.time() < LONGEST_WAIT {
        rig.step(Controls { throttle: rig.time() / ramp, ..Controls::default() })?;
        watch(&rig);
    }
    Ok(rig)
}

pub(super) fn acceleration(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    let mut trace = vec![[0.0; 2]];
    launch(subject, THROTTLE_RAMP, |rig| trace.push([rig.time(), rig.speed() / KMH]))?;
    let time_to = |kmh: f64| trace.iter().find(|[_, speed]| *speed >= kmh).map(|[time, _]| *time);
    let mut outcome = TrialOutcome::default();
    for kmh in [16.0, 32.0, 48.0, 64.0, 80.0, 96.0] {
        if time_to(kmh).is_some() || ROAD_SPEEDS.contains(&kmh) {
            outcome.figure(format!("time_to_{kmh}_kmh"), time_to(kmh), "s");
        }
    }
    outcome.figure("top_speed", subject.top_speed / KMH, "km/h");
    outcome.figure("time_to_90_percent_of_top_speed", time_to(0.9 * subject.top_speed / KMH), "s");
    Ok(outcome.with(Chart::new("Acceleration", "time, s", "speed, km/h").line("", trace)))
}

/// Up through the gears at full throttle, and down again with the throttle shut and the brakes lightly on.
pub(super) fn gear_shift(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    /// In seconds: slow enough not to spin the wheels.
    const GENTLE_RAMP: f64 = 5.0;
    const LIGHT_BRAKE: f64 = 0.1;
    let (mut up, mut down) = (Vec::new(), Vec::new());
    let sample = |rig: &TestRig| [rig.speed() / KMH, rig.vehicle.gear() as f64];
    let mut rig = launch(subject, GENTLE_RAMP, |rig| up.push(sample(rig)))?;
    while rig.speed() > 0.01 && rig.time() < 2.0 * LONGEST_WAIT {
        rig.step(Controls { brake: LIGHT_BRAKE, ..Controls::default() })?;
        down.push(sample(&rig));
    }
    let gears = subject.model.spec().powertrain.gears.len();
    let last_shift = |trace: &[[f64; 2]], from: usize, to: usize| {
        let shift = trace.windows(2).rfind(|pair| [pair[0][1], pair[1][1]] == [from as f64, to as f64]);
        shift.map(|pair| pair[1][0])
    };
    let mut outcome = TrialOutcome::default();
    outcome.figure("gears_used", up.iter().map(|[_, gear]| *gear).fold(1.0, f64::max), "");
    for gear in 2..=gears {
        outcome.figure(format!("shift_up_to_{gear}"), last_shift(&up, gear - 1, gear), "km/h");
    }
    for gear in (1..gears).rev() {
        outcome.figure(format!("shift_down_to_{gear}"), last_shift(&down, gear + 1, gear), "km/h");
    }
    Ok(outcome.with(
        Chart::new("Gear shift", "speed, km/h", "gear").line("full throttle", up).line("slowing", down),
    ))
}

/// In neutral, from 80 km/h or else from top speed.
pub(super) fn coast_down(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    let entry = subject.top_speed.min(80.0 * KMH);
    let mut rig = subject.cruising(entry)?;
    let (start, mut trace) = (rig.centre(), vec![[0.0, rig.speed() / KMH]]);
    while rig.speed() > 0.0 && rig.time() < LONGEST_WAIT {
        rig.step(Controls { gear: Gear::Neutral, ..Controls::default() })?;
        trace.push([rig.time(), rig.speed().max(0.0) / KMH]);
    }
    let after_a_minute = trace.iter().find(|[time, _]| *time >= 60.0).map_or(0.0, |[_, speed]| *speed);
    let mut outcome = TrialOutcome::default();
    outcome.figure("coast_speed_after_60_s", (entry == 80.0 * KMH).then_some(after_a_minute), "km/h");
    outcome.figure("coast_distance", (rig.speed() <= 0.0).then(|| (rig.centre() - start).norm()), "m");
    Ok(outcome.with(Chart::new("Coast-down", "time, s", "speed, km/h").line("", trace)))
}

/// In gear, counting from when the pedal starts to move.
pub(super) fn braking(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    let (mut outcome, mut chart) =
        (TrialOutcome::default(), Chart::new("Braking", "distance, m", "speed, km/h"));
    let road = ROAD_SPEEDS.map(|kmh| (format!("{kmh}_kmh"), kmh * KMH));
    for (name, entry) in road.into_iter().chain([("top_speed".into(), subject.top_speed)]) {
        let mut distance = None;
        if entry <= subject.top_speed {
            let mut rig = subject.cruising(entry)?;
            let (start, mut trace) = (rig.centre(), vec![[0.0, rig.speed() / KMH]]);
            while rig.speed() > 0.0 && rig.time() < LONGEST_WAIT {
                rig.step(Controls { brake: rig.time() / BRAKE_RAMP, ..Controls::default() })?;
                trace.push([(rig.centre() - start).norm(), rig.speed().max(0.0) / KMH]);
            }
            distance = (rig.speed() <= 0.0).then(|| (rig.centre() - start).norm());
            chart = chart.line(format!("from {:.0} km/h", entry / KMH), trace);
        }
        outcome.figure(format!("braking_from_{name}"), distance, "m");
    }
    Ok(outcome.with(chart))
}

//! Against a load: gravity's, or a drawbar's.

use vehicles::{Controls, GroundModel};
use world::{GRAVITY, Tick, World};

use super::{KMH, TrialOutcome, greatest};
use crate::chart::Chart;
use crate::rig::VehicleUnderTest;
use crate::{DivergenceError, courses};

/// The steepest pavement on which it can park, start, and crawl on for twice its reach.
pub(super) fn gradeability(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    const STEEPEST: f64 = 1.6;
    /// In seconds, beyond what the distance takes.
    const GRACE: f64 = 10.0;
    let (speed, distance) = (subject.crawl(), 2.0 * subject.model.reach());
    let best = greatest(STEEPEST, |grade| {
        let mut rig = subject.on(courses::pavement(grade), 0.0)?;
        let has_slid = rig.motion().position().x < -distance / 4.0;
        while !has_slid && !rig.has_touched && rig.time() < distance / speed + GRACE {
            rig.head_east(speed)?;
            if rig.motion().world_from_body.translation.vector.norm() > distance && rig.centre().x > 0.0 {
                return Ok(Some(()));
            }
        }
        Ok(None)
    })?;
    let steepest = best.map(|(grade, ())| grade);

    let mut speeds = Vec::new();
    for tenths in 0..8 {
        let grade = steepest.unwrap_or(0.0) * f64::from(tenths) / 10.0;
        let rig = subject.on(courses::pavement(grade), 0.0)?;
        speeds.push([100.0 * grade, rig.steady_speed(|rig| rig.head_east(2.0 * subject.top_speed))? / KMH]);
    }
    let mut outcome = TrialOutcome::default();
    outcome.figure("gradeability", steepest.map(|grade| 100.0 * grade), "%");
    Ok(outcome.with(Chart::new("Speed on a grade", "grade, %", "steady speed, km/h").line("", speeds)))
}

/// The most that it can pull on pavement, and on soft soil.
pub(super) fn drawbar_pull(subject: &VehicleUnderTest) -> Result<TrialOutcome, DivergenceError> {
    let (model, speed) = (&subject.model, subject.model.governed_speed(0).min(8.0) / 4.0);
    let size = [2.0 * (model.reach() + 2.0 * speed * SWEEP + 1.0), 2.0 * model.reach() + 20.0];
    let soil = courses::softened(courses::course(size, 1.0, |_| 0.0), courses::sandy_loam());
    let (mut outcome, mut chart) =
        (TrialOutcome::default(), Chart::new("Drawbar pull", "slip, %", "pull over weight"));
    for (name, world) in [("pavement", courses::pavement(0.0)), ("sandy_loam", soil)] {
        let curve = pull_against_slip(subject, world, speed)?;
        let most = curve.iter().map(|[_, pull]| *pull).fold(0.0, f64::max);
        outcome.figure(format!("drawbar_pull_on_{name}"), most * model.mass() * GRAVITY / 1e3, "kN");
        chart = chart.line(name.replace('_', " "), curve);
    }
    Ok(outcome.with(chart))
}

/// The seconds in which slip is raised from none to the most.
const SWEEP: f64 = 40.0;
const MOST_SLIP: f64 = 0.5;

/// A dynamometer holds it to about `speed` while its treads are driven ever faster. Each point is a moment's mean.
fn pull_against_slip(
    subject: &VehicleUnderTest,
    world: World,
    speed: f64,
) -> Result<Vec<[f64; 2]>, DivergenceError> {
    const MOMENT: Tick = Tick(Tick::PER_SECOND / 2);
    /// The dynamometer's pull per unit of mass and of excess speed, in 1/s.
    const FIRMNESS: f64 = 20.0;
    /// How fast the throttle's integral term catches up with its proportional one, in 1/s.
    const RESET_RATE: f64 = 10.0;
    const RUN_UP: f64 = 2.0;
    let (mass, gain) = (subject.model.mass(), throttle_gain(&subject.model));
    let mut rig = subject.on(world, 0.0)?;
    let (mut curve, mut integral) = (Vec::new(), 0.0);
    while rig.time() < SWEEP {
        let (entry, mut travel, mut tread, mut impulse) = (rig.speed(), 0.0, 0.0, 0.0);
        for _ in 0..MOMENT.0 {
            let pull = FIRMNESS * mass * (rig.speed() - speed).max(0.0);
            rig.vehicle.set_drawbar_load(pull);
            let shortfall = speed.max(entry) / (1.0 - MOST_SLIP * (rig.time() / SWEEP).powi(2))
                - rig.vehicle.tread_speed();
            integral = (integral + RESET_RATE * gain * shortfall * Tick::DURATION).clamp(0.0, 1.0);
            rig.step(Controls { throttle: integral + gain * shortfall, ..Controls::default() })?;
            (travel, tread) = (travel + rig.speed(), tread + rig.vehicle.tread_speed());
            impulse += pull * Tick::DURATION;
        }
        if rig.time() > RUN_UP && entry.min(rig.speed()) > speed && tread > 0.0 {
            // What sped it up or slowed it down was pull too.
            let pull = (impulse / mass + rig.speed() - entry) / MOMENT.seconds() / GRAVITY;
            curve.push([100.0 * (1.0 - travel / tread), pull]);
        }
    }
    Ok(curve)
}

/// The throttle per unit of tread speed that would halve the error of freely spinning wheels in a tick.
fn throttle_gain(model: &GroundModel) -> f64 {
    let spec = model.spec();
    let inertia = 2.0 * *spec.tyre.spin_inertia * spec.axles.iter().filter(|axle| axle.driven).count() as f64;
    let powertrain = &spec.powertrain;
    let torque = powertrain.full_throttle.peak().1 * *powertrain.gears[0] * *powertrain.final_drive;
    0.5 * inertia / (torque * model.rolling_radius() * Tick::DURATION)
}

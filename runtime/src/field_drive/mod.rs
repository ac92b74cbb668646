//! The log of a real drive, made into the record of a run.

mod placement;

use std::sync::Arc;

use config::{InputError, did_you_mean};
use field_logs::{FieldLog, ImuReading, Inertial, Role, Series, TopicChoice, Track, TrackSource};
use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use record::{EndReason, Event, Evidence, FieldLogTerms, RecordEntry, RunFolder, RunManifest};
use scenario::Scenario;
use scoring::MetricValue;
use sim_node::Simulation;
use world::{Medium, Motion, Tick, World};

pub use self::placement::Alignment;
use crate::recording::{RecordedSimulation, write_tick};

/// As in a simulation.
const OVERTURNED: f64 = 70_f64.to_radians();
/// In seconds. An IMU that is slower, or that pauses for longer, may miss a shock.
const SLOWEST_IMU: [f64; 2] = [0.041, 0.5];

/// What the user says of a log.
#[derive(Default)]
pub struct FieldDriveOptions {
    /// Its topics.
    pub topics: TopicChoice,
    /// Where the mission starts and ends, in seconds from the start of the log.
    pub span: [Option<f64>; 2],
    /// By default, the log tells.
    pub alignment: Option<Alignment>,
    /// What was seen in the field, by the name of a criterion or a metric.
    pub observed: Vec<(String, MetricValue)>,
}

pub(crate) struct FieldDrive {
    track: Track,
    span: [f64; 2],
    /// Why the span ends.
    ending: String,
    /// From the IMU.
    attitudes: Option<Series<UnitQuaternion<f64>>>,
    accelerations: Option<Series<[f64; 2]>>,
    /// When the IMU shows the vehicle on its side.
    overturned: Option<f64>,
    manifest: RunManifest,
}

/// Refuses the folder of a real drive.
pub(crate) fn check_is_simulated(manifest: &RunManifest) -> Result<(), InputError> {
    manifest.field_log.as_ref().map_or(Ok(()), |log| {
        Err(InputError::new(format!(
            "this is the real drive of {}, which cannot be simulated again",
            log.file
        ))
        .help("run its mission, and set the two side by side with `fieldtrial compare`"))
    })
}

impl FieldDrive {
    pub fn new(log: &FieldLog, options: &FieldDriveOptions, scenario: &Scenario) -> Result<Self, InputError> {
        if !matches!(&scenario.vehicles[..], [only] if only.start.medium() == Medium::Ground) {
            return Err(InputError::new(
                "a log is scored only against a mission with one vehicle, on wheels or tracks",
            )
            .help("give a mission that has only the vehicle of the log"));
        }
        let (drive, file) =
            (log.drive(&[Role::Pose, Role::Fix, Role::Imu], &options.topics)?, log.path.display());
        if !drive.pieces.is_empty() {
            return Err(InputError::new(format!(
                "{file} is made of {} separate windows, so it has no track",
                drive.pieces.len()
            ))
            .help("give a log of one continuous drive; `validate` and `calibrate` can use this one"));
        }
        let mut track = Track::estimate(&drive, &scenario.world.frame).ok_or_else(|| {
            InputError::new(format!("{file} has no positions"))
                .help("it needs fixes or poses; `fieldtrial log info` shows what it has")
        })?;
        if log.lacks_start && options.span[0].is_none() {
            return Err(InputError::new(format!(
                "the first file of {file} is missing or cannot be read, so the start of the drive is not known"
            ))
            .help("restore that file, or give --start if the mission began after it"));
        }
        let (span, ending) = placement::span(&track, options.span, log.is_cut_off)?;
        let placed = placement::place(&mut track, span[0], &drive.pose_frame, options.alignment, scenario)?;

        let gaps = |times: &[f64], longest: f64| {
            let within = times.iter().filter(|time| (span[0]..=span[1]).contains(*time));
            let times: Series<_> = within.chain(&span).map(|time| (*time, ())).collect();
            times.gaps(longest).map(|[from, to]| to - from).sum::<f64>()
        };
        let imu = drive.imu.between([span[0] - 1.0, span[1] + 1.0]);
        let inertial =
            Inertial::new(&imu).filter(|_| gaps(&times_of_news(&imu, &track), SLOWEST_IMU[1]) == 0.0);
        // A mean over more than a sample of the record flattens a shock.
        let slowest = if imu.values.iter().any(|it| it.count > 1) { 0.021 } else { SLOWEST_IMU[0] };
        let is_fast = imu.usual_step().is_some_and(|step| step <= slowest);
        let accelerations = inertial.as_ref().filter(|_| is_fast).map(Inertial::accelerations);
        let attitudes = inertial.as_ref().and_then(Inertial::attitudes);
        let has_tilt = track.has_tilt || attitudes.is_some();
        let shows = [
            (Evidence::Heading, track.has_heading),
            (Evidence::Tilt, has_tilt),
            (Evidence::Upright, has_tilt || inertial.is_some()),
            (Evidence::Acceleration, accelerations.is_some()),
        ];
        let terms = FieldLogTerms {
            file: file.to_string(),
            shows: shows
                .into_iter()
                .filter_map(|(evidence, is_shown)| is_shown.then_some(evidence))
                .collect(),
            observed: options.observed.iter().map(|(name, value)| (name.clone(), value.number())).collect(),
        };
        let mut manifest = RunManifest { void: None, aids: Vec::new(), ..scenario.manifest() };
        let unseen = unseen(&manifest, &terms, &options.observed)?;
        let has_few_fixes = gaps(&drive.fixes.times, Track::LONGEST_GAP) > (span[1] - span[0]) / 2.0;
        manifest.aids.extend(
            (track.source == TrackSource::Poses || has_few_fixes).then(|| "own_pose_as_truth".into()),
        );
        manifest.aids.extend((!terms.observed.is_empty()).then(|| "observer".into()));
        let observed =
            terms.observed.iter().map(|(name, value)| format!("an observer gave `{name}` as {value}"));
        let notes =
            log.warnings.iter().chain(&track.notes).cloned().chain(placed).chain(observed).chain(unseen);
        manifest.warnings.extend(notes.inspect(|note| tracing::warn!("{note}")));
        manifest.field_log = Some(terms);
        let overturned = inertial.and_then(|inertial| inertial.first_lean_beyond(OVERTURNED));
        Ok(Self { track, span, ending, attitudes, accelerations, overturned, manifest })
    }

    /// It stands on the mission's ground. Where the log has no tilt, it is drawn with that of the ground.
    fn motion(&self, time: f64, world: &World) -> Option<Motion> {
        let point = self.track.at(time).filter(|_| time <= self.span[1])?;
        let ground = world.ground.at(point.position.xy());
        let of_imu =
            self.attitudes.as_ref().and_then(|all| all.latest(time, f64::INFINITY).or(all.values.first()));
        let heading = UnitQuaternion::new(Vector3::z() * point.yaw());
        let tilted =
            |up: Vector3<f64>| UnitQuaternion::rotation_between(&Vector3::z(), &up).unwrap_or_default();
        let of_imu = of_imu.map(|it| heading * tilted(it.inverse_transform_vector(&Vector3::z())).inverse());
        // Odometry may be nearly blind to tilt, so the greater of the two counts.
        let known = [self.track.has_tilt.then_some(point.attitude), of_imu].into_iter().flatten();
        let rotation = match known.min_by(|a, b| (a * Vector3::z()).z.total_cmp(&(b * Vector3::z()).z)) {
            Some(attitude) => attitude,
            None => tilted(ground.map_or(Vector3::z(), |ground| ground.normal())) * heading,
        };
        let position = point.position.coords.xy().push(ground.map_or(0.0, |ground| ground.height));
        Some(Motion {
            world_from_body: Isometry3::from_parts(position.into(), rotation),
            velocity: point.velocity,
            angular_velocity: Vector3::z() * point.yaw_rate,
        })
    }

    /// The mean since the sample before, or else the last that there is.
    fn acceleration(&self, time: f64) -> Option<[f64; 2]> {
        let all = self.accelerations.as_ref()?;
        let recent = all.between([time - 0.02 + 1e-6, time]).values;
        let mean = [0, 1].map(|part| recent.iter().map(|it| it[part]).sum::<f64>() / recent.len() as f64);
        if recent.is_empty() { all.latest(time, f64::INFINITY).copied() } else { Some(mean) }
    }

    pub fn record(&self, scenario: &Arc<Scenario>, folder: &RunFolder) -> Result<(), record::Error> {
        let time = |tick: Tick| self.span[0] + tick.seconds();
        let first = self.motion(self.span[0], &scenario.world).unwrap_or_default();
        let mut run = RecordedSimulation {
            writer: ros_topics::start_record(folder, &self.manifest, scenario)?,
            simulation: Simulation::of_field_drive(scenario.clone(), first),
        };
        let ending = loop {
            let (tick, RecordedSimulation { simulation, writer }) = (run.simulation.tick(), &mut run);
            if let Some(acceleration) = self.acceleration(time(tick)).filter(|_| Simulation::is_sampled(tick))
            {
                writer.write(tick, &RecordEntry::Event(Event::Accelerated { vehicle: 0, acceleration }))?;
            }
            write_tick(writer, simulation)?;
            let shows_tilt = self.track.has_tilt || self.attitudes.is_some();
            if self.overturned.is_some_and(|when| when <= time(tick))
                || shows_tilt && simulation.motion(0).tilt() > OVERTURNED
            {
                run.note(Event::Rollover { vehicle: 0 })?;
                break EndReason::VehicleLost;
            }
            match (simulation.ending(), self.motion(time(tick + Tick(1)), simulation.world())) {
                (Some(ending), _) => break ending.clone(),
                (None, Some(motion)) => simulation.follow_field_drive(motion),
                (None, None) => break EndReason::LogEnded(self.ending.clone()),
            }
        };
        run.finish(ending)
    }
}

/// The times of an IMU's readings, without those that only repeat the one before while the vehicle moves.
fn times_of_news(imu: &Series<ImuReading>, track: &Track) -> Vec<f64> {
    /// In m/s.
    const MOVING: f64 = 0.1;
    let is_stale = |index: usize| {
        let forces = [index.saturating_sub(1), index].map(|index| imu.values[index].specific_force);
        forces[0] == forces[1]
            && track.at(imu.times[index]).is_some_and(|point| point.velocity.norm() > MOVING)
    };
    (0..imu.times.len()).filter(|index| !is_stale(*index)).map(|index| imu.times[index]).collect()
}

/// Checks what the user has observed, and gives advice if that is nothing.
fn unseen(
    manifest: &RunManifest,
    terms: &FieldLogTerms,
    observed: &[(String, MetricValue)],
) -> Result<Option<String>, InputError> {
    let criteria = [manifest.criteria.clone(), scoring::default_criteria(manifest)].concat();
    let unshown = || criteria.iter().filter(|it| !scoring::is_shown(&it.measure, terms));
    let names = || unshown().flat_map(scoring::names_for_observation);
    if let Some(name) = terms.observed.keys().find(|name| names().all(|known| known != *name)) {
        return Err(InputError::new(format!("`{name}` is not a criterion that the log leaves open"))
            .help(did_you_mean(name, names())));
    }
    for (name, value) in observed {
        if terms.observed[name] != value.number() {
            return Err(InputError::new(format!("`{name}` is observed with two values")).help("give it once"));
        }
        let mut named = unshown().filter(|it| scoring::names_for_observation(it).any(|own| own == name));
        if let Some(help) = named.find_map(|criterion| scoring::objection_to_observation(criterion, *value)) {
            return Err(
                InputError::new(format!("`{name}` cannot have the value that was observed")).help(help)
            );
        }
    }
    let advice = "what a log does not show is not evaluated, and does not pass; if someone saw it in the field, say so as in --observed collisions=0";
    Ok(terms.observed.is_empty().then(|| advice.into()))
}

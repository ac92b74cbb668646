//! `fieldtrial vehicle info`.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use nalgebra::{Isometry3, Point3};
use robots::Robot;
use sensors::{OutputFrame, Sensor};
use serde::Serialize;
use vehicles::spec::{AxleSpec, SteeringSpec};
use vehicles::{GroundModel, GroundVehicle, Vehicle};

use super::{ModelArgs, cannot_write, check_svg_name, drawing};
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Save a drawing of the vehicle, with its wheels, its body and its sensors
    #[arg(long, value_name = "FILE.svg")]
    out: Option<PathBuf>,
    /// Save the whole vehicle file that is simulated; the file must not exist
    #[arg(long, value_name = "FILE.yaml")]
    save: Option<PathBuf>,
}

/// Positions are in `base_link`.
#[derive(Serialize)]
struct VehicleInfo<'a> {
    vehicle: &'a str,
    mass_kg: f64,
    centre_of_mass_m: [f64; 3],
    inertia_kg_m2: [[f64; 3]; 3],
    size_m: [f64; 3],
    ground_clearance_m: f64,
    /// As it is drawn, before the weight presses the tyres in.
    base_link_height_m: f64,
    steering: &'static str,
    wheels: usize,
    wheel_radius_m: f64,
    wheelbase_m: f64,
    track_m: f64,
    rear_track_m: f64,
    turning_radius_m: f64,
    top_speed_m_s: f64,
    has_rockers: bool,
    sensors: Vec<SensorInfo<'a>>,
    assumed: &'a [String],
    warnings: &'a [config::InputError],
}

#[derive(Serialize)]
struct SensorInfo<'a> {
    name: &'a str,
    kind: &'static str,
    frame: String,
    /// That of a camera's pictures.
    #[serde(skip_serializing_if = "Option::is_none")]
    optical_frame: Option<String>,
    position_m: [f64; 3],
    rate_hz: f64,
    topics: Vec<&'a str>,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    check_svg_name(args.out.as_deref(), "the vehicle is")?;
    let (robot, model) = args.model.load(terminal)?;
    let vehicle = Vehicle::Ground(GroundVehicle::at(model.clone(), Isometry3::identity()));
    if let Some(path) = &args.save {
        let written =
            File::create_new(path).and_then(|mut file| file.write_all(robot.file.to_yaml().as_bytes()));
        written.map_err(|error| cannot_write(path, error))?;
    }
    match &args.out {
        Some(path) => fs::write(path, drawing::sheet(&robot, &model, &vehicle))
            .map_err(|error| cannot_write(path, error))?,
        None => terminal.note("Add --out FILE.svg to see it."),
    }
    let info = VehicleInfo::of(&robot, &model, &vehicle);
    terminal.result(&info, &info);
    Ok(ExitStatus::Passed)
}

impl<'a> VehicleInfo<'a> {
    fn of(robot: &'a Robot, model: &'a GroundModel, vehicle: &Vehicle) -> Self {
        let (spec, description) = (model.spec(), robot.description.as_ref());
        let body_from_base =
            description.map_or(Isometry3::identity(), |it| it.links[it.base_link].body_from_link);
        let in_base = |point: Point3<f64>| body_from_base.inverse_transform_point(&point).into();
        let is_standing = |axle: &AxleSpec| axle.caster.is_none() && axle.lift.is_none();
        let axles: Vec<_> = spec.axles.iter().filter(|axle| is_standing(axle)).collect();
        let (front, rear, [min, max]) = (axles[0], axles[axles.len() - 1], vehicle.bounds_with_wheels());
        let hubs = vehicle.wheels().enumerate().filter(|(index, _)| is_standing(&spec.axles[index / 2]));
        let tyre_deflection = *spec.tyre.radius
            - hubs.map(|(_, wheel)| wheel.body_from_wheel.translation.z).sum::<f64>()
                / (2 * axles.len()) as f64;
        let sensor_info = |(name, sensor): (&'a String, &Sensor)| {
            let (description, names) = description.zip(description?.sensors.get(name))?;
            let is_published = |suffix: &String| sensor.outputs.iter().any(|output| output.topic == *suffix);
            let frame_at = |suffix: &str, pose: Isometry3<f64>| {
                let link = description.link_at(name, &(sensor.body_from_sensor * pose));
                link.map_or(format!("{name}{suffix}"), |link| description.links[link].name.clone())
            };
            let optical_frame = sensor.outputs.iter().find_map(|output| match &output.frame {
                OutputFrame::Attached(suffix, pose) => Some(frame_at(suffix, *pose)),
                _ => None,
            });
            Some(SensorInfo {
                name,
                kind: sensor.kind.default_name(),
                frame: frame_at("", Isometry3::identity()),
                optical_frame,
                position_m: in_base(sensor.body_from_sensor * Point3::origin()),
                rate_hz: sensor.schedule.rate(),
                topics: names
                    .topics
                    .iter()
                    .filter(|(suffix, _)| is_published(suffix))
                    .map(|(_, topic)| topic.as_str())
                    .collect(),
            })
        };
        Self {
            vehicle: &spec.name,
            mass_kg: model.mass(),
            centre_of_mass_m: in_base(model.centre_of_mass()),
            inertia_kg_m2: model.inertia().into(),
            size_m: [max.x - min.x, max.y - min.y, max.z],
            ground_clearance_m: model.body_bounds()[0].z,
            base_link_height_m: description.map_or(0.0, |_| body_from_base.translation.z + tyre_deflection),
            steering: match spec.steering {
                SteeringSpec::Linkage(_) => "ackermann",
                SteeringSpec::Skid(_) if axles.len() == 1 => "differential",
                SteeringSpec::Skid(_) => "skid",
            },
            wheels: axles.iter().map(|axle| if *axle.track < *spec.tyre.width / 2.0 { 1 } else { 2 }).sum(),
            wheel_radius_m: *spec.tyre.radius,
            wheelbase_m: *front.x - *rear.x,
            track_m: *front.track,
            rear_track_m: *rear.track,
            turning_radius_m: model.max_curvature().map_or(0.0, f64::recip),
            top_speed_m_s: model.top_speed(),
            has_rockers: spec.rockers.is_some(),
            sensors: robot.sensors.iter().filter_map(sensor_info).collect(),
            assumed: &robot.assumed,
            warnings: &robot.warnings,
        }
    }
}

impl Display for VehicleInfo<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |numbers: [f64; 3], between| {
            numbers.map(|number| format!("{:.3}", (number * 1e3).round() / 1e3 + 0.0)).join(between)
        };
        let rockers = if self.has_rockers { ", on rockers" } else { "" };
        let steering = match self.turning_radius_m {
            0.0 => self.steering.into(),
            radius => format!("{}, with a turning radius of {radius:.2} m", self.steering),
        };
        let rows = [
            (
                "mass",
                format!(
                    "{:.2} kg, with its centre at {} m",
                    self.mass_kg,
                    joined(self.centre_of_mass_m, ", ")
                ),
            ),
            ("size", format!("{} m", joined(self.size_m, " x "))),
            ("ground clearance", format!("{:.3} m", self.ground_clearance_m)),
            ("wheels", format!("{}{rockers}, with a radius of {:.4} m", self.wheels, self.wheel_radius_m)),
            ("wheelbase", format!("{:.3} m", self.wheelbase_m)),
            ("track", format!("{:.3} m at the front, {:.3} m at the rear", self.track_m, self.rear_track_m)),
            ("steering", steering),
            ("speed limiter", format!("{:.2} m/s", self.top_speed_m_s)),
        ];
        write!(out, "{}", self.vehicle)?;
        rows.iter().try_for_each(|(name, value)| write!(out, "\n  {name:<18}{value}"))?;
        write!(out, "{}", if self.sensors.is_empty() { "" } else { "\n\nSensors:" })?;
        for SensorInfo { name, kind, frame, optical_frame, rate_hz, topics, .. } in &self.sensors {
            let frame = optical_frame.as_ref().unwrap_or(frame);
            let on_topics =
                if topics.is_empty() { String::new() } else { format!(", on {}", topics.join(", ")) };
            write!(out, "\n  {name}: {kind} at {rate_hz} Hz, in the frame {frame}{on_topics}")?;
        }
        write!(out, "{}", if self.assumed.is_empty() { "" } else { "\n\nAssumed:" })?;
        self.assumed.iter().try_for_each(|sentence| write!(out, "\n  - {sentence}"))
    }
}

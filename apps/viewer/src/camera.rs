//! Where a moment is seen from.

use std::f32::consts::FRAC_PI_2;

use config::InputError;
use nalgebra::{Isometry3, Matrix4, Point2, Point3, UnitQuaternion, Vector2, Vector3};
use scenario::{Scenario, VehiclePlan};
use world::{MapRectangle, World};

use crate::timeline::{Timeline, TimelineFrame};

/// The focal length, in heights of the picture: 50 degrees from top to bottom.
const FOCAL_LENGTH: f32 = 1.07;

#[derive(Clone, Copy, PartialEq)]
pub enum CameraMode {
    Chase,
    Orbit,
    Overhead,
    OnBoard,
    Site,
}

impl CameraMode {
    const ALL: [Self; 5] = [Self::Chase, Self::Orbit, Self::Overhead, Self::OnBoard, Self::Site];

    fn name(self) -> &'static str {
        ["chase", "orbit", "overhead", "on-board", "site"][self as usize]
    }

    /// Yaw and downward pitch.
    fn usual_angles(self) -> Vector2<f32> {
        match self {
            Self::Overhead => Vector2::repeat(FRAC_PI_2),
            Self::Site => Vector2::new(FRAC_PI_2, 1.0),
            _ => Vector2::new(0.75 * FRAC_PI_2, 0.5),
        }
    }
}

pub struct Camera {
    pub mode: CameraMode,
    pub vehicle: usize,
    /// Which of the vehicle's cameras is on board, counted from 0.
    sensor: usize,
    /// Yaw and downward pitch, as last seen.
    angles: Vector2<f32>,
    /// A multiple of the mode's usual distance.
    zoom: f32,
    /// All routes and starts.
    mission_area: MapRectangle,
}

/// A camera at one moment. Its frame has x forward and z up.
pub struct CameraView {
    pub pose: Isometry3<f32>,
    /// What it looks at.
    pub focus: Point3<f32>,
    /// Of the picture, in pixels.
    pub size: Vector2<f32>,
    /// Likewise.
    pub focal_length: f32,
}

impl Camera {
    pub fn new(scenario: &Scenario) -> Self {
        let mode = CameraMode::Chase;
        let own = scenario.vehicles.iter().filter_map(|plan| plan.route.as_ref());
        let routes = own.chain(scenario.script.routes.values());
        let starts = scenario.vehicles.iter().map(|plan| plan.start.motion().position());
        let area = MapRectangle::around(routes.flat_map(|route| route.waypoints()).copied().chain(starts));
        let vehicle = (0..scenario.vehicles.len()).find(|&vehicle| scenario.is_under_test(vehicle));
        Self {
            mode,
            vehicle: vehicle.unwrap_or(0),
            sensor: 0,
            angles: mode.usual_angles(),
            zoom: 1.0,
            mission_area: area.unwrap_or(scenario.world.ground.base().area()).grown(30.0),
        }
    }

    pub fn choose(&mut self, mode: CameraMode) {
        (self.mode, self.angles, self.zoom) = (mode, mode.usual_angles(), 1.0);
    }

    /// By the name of a mode, or of one of the vehicle's cameras.
    pub fn choose_by_name(&mut self, name: &str, scenario: &Scenario) -> Result<(), InputError> {
        let own = cameras(&scenario.vehicles[self.vehicle]).map(|camera| camera.name.as_str());
        let names: Vec<_> = CameraMode::ALL.map(CameraMode::name).into_iter().chain(own).collect();
        let index = config::find_name(name, "camera", names.iter().copied())?;
        self.choose(CameraMode::ALL.get(index).copied().unwrap_or(CameraMode::OnBoard));
        self.sensor = index.saturating_sub(CameraMode::ALL.len());
        Ok(())
    }

    pub fn name<'a>(&self, scenario: &'a Scenario) -> &'a str {
        let own = cameras(&scenario.vehicles[self.vehicle]).nth(self.sensor);
        own.filter(|_| self.mode == CameraMode::OnBoard && self.sensor > 0)
            .map_or(self.mode.name(), |it| &it.name)
    }

    /// A camera that was tied to the vehicle becomes the orbiting one.
    pub fn turn(&mut self, by: Vector2<f32>) {
        if self.mode != CameraMode::Site {
            self.mode = CameraMode::Orbit;
        }
        self.angles += by;
        self.angles.y = self.angles.y.clamp(0.02, FRAC_PI_2);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).clamp(0.05, 200.0);
    }

    pub fn eye(
        &mut self,
        scenario: &Scenario,
        timeline: &Timeline,
        time: f64,
        frame: &TimelineFrame,
        size: Vector2<f32>,
    ) -> CameraView {
        let (plan, body) = (&scenario.vehicles[self.vehicle], frame.body(self.vehicle));
        let (reach, focal_length) = (plan.start.reach() as f32, FOCAL_LENGTH * size.y);
        let above_vehicle = body * Point3::origin() + Vector3::z() * 0.6 * reach;
        let (focus, distance) = match self.mode {
            CameraMode::Chase => {
                // The heading of the last second, so that turns are seen and bumps are not felt.
                let ahead = |ago: f64| timeline.frame_at(time - ago).body(self.vehicle) * Vector3::x();
                let heading: Vector3<f32> = [0.0, 0.25, 0.5, 0.75, 1.0].map(ahead).iter().sum();
                self.angles = Vector2::new(libm::atan2f(heading.y, heading.x) + 0.18, 0.26);
                (above_vehicle, 4.5 * reach)
            }
            CameraMode::Orbit => (above_vehicle, 8.0 * reach),
            CameraMode::Overhead => (above_vehicle, 30.0 * reach),
            CameraMode::OnBoard => {
                let pose = body * mount(plan, self.sensor);
                return CameraView {
                    pose,
                    focus: pose * Point3::new(12.0, 0.0, 0.0),
                    size,
                    focal_length: size.x / 2.0,
                };
            }
            CameraMode::Site => {
                let centre = self.mission_area.centre().cast();
                let height = height_at(&frame.world, centre).unwrap_or(above_vehicle.z);
                (
                    centre.coords.push(height).into(),
                    1.55 * self.mission_area.size().component_mul(&Vector2::new(0.8, 1.0)).max() as f32,
                )
            }
        };
        let distance = (distance * self.zoom).max(1.3 * reach);
        let looking = |pitch| UnitQuaternion::from_euler_angles(0.0, pitch, self.angles.x);
        let pitches = (0..80).map(|step| (self.angles.y + 0.02 * step as f32).min(FRAC_PI_2));
        let is_clear = |turn: &UnitQuaternion<f32>| {
            (2..=8).map(|part| focus - turn * Vector3::x() * distance * part as f32 / 8.0).all(|point| {
                height_at(&frame.world, point.xy()).is_none_or(|height| point.z > height + 0.2 * reach)
            })
        };
        let turn = pitches.map(looking).find(is_clear).unwrap_or(looking(FRAC_PI_2));
        let place = focus - turn * Vector3::x() * distance;
        CameraView { pose: Isometry3::from_parts(place.into(), turn), focus, size, focal_length }
    }
}

fn cameras(plan: &VehiclePlan) -> impl Iterator<Item = &sensors::MountedSensor> {
    plan.sensors.iter().filter(|mounted| mounted.sensor.kind == sensors::SensorKind::Camera)
}

/// That of one of its cameras, or else over its roof.
fn mount(plan: &VehiclePlan, camera: usize) -> Isometry3<f32> {
    let camera = cameras(plan).nth(camera);
    let [low, high] = plan.start.body_bounds();
    let on_roof =
        Isometry3::new(Vector3::new(0.35 * low.x + 0.65 * high.x, 0.0, 1.15 * high.z), Vector3::y() * 0.08);
    camera.map_or(on_roof, |camera| camera.sensor.body_from_sensor).cast()
}

pub fn height_at(world: &World, point: Point2<f32>) -> Option<f32> {
    world.ground.at(point.cast()).map(|ground| ground.height as f32)
}

impl CameraView {
    pub fn place(&self) -> Point3<f32> {
        self.pose.translation.vector.into()
    }

    /// From its focus.
    pub fn distance(&self) -> f32 {
        (self.focus - self.place()).norm()
    }

    /// With no far plane.
    pub fn clip_from_world(&self) -> Matrix4<f32> {
        let (scale, near) = (self.size.map(|side| 2.0 * self.focal_length / side), 0.02 * self.distance());
        #[rustfmt::skip]
        let clip_from_eye = Matrix4::new(
            0.0, -scale.x, 0.0, 0.0,
            0.0, 0.0, scale.y, 0.0,
            1.0, 0.0, 0.0, -near,
            1.0, 0.0, 0.0, 0.0,
        );
        clip_from_eye * self.pose.inverse().to_homogeneous()
    }

    /// Whether any of a sphere may be in the picture.
    pub fn sees(&self, centre: Point3<f32>, radius: f32) -> bool {
        let centre = self.pose.inverse_transform_point(&centre);
        let is_within = |off: f32, side: f32| {
            let slope = side / 2.0 / self.focal_length;
            off.abs() < slope * centre.x + radius * (1.0 + slope * slope).sqrt()
        };
        is_within(centre.y, self.size.x) && is_within(centre.z, self.size.y)
    }

    /// How many pixels a metre takes at a point.
    pub fn scale_at(&self, point: Point3<f32>) -> f32 {
        self.focal_length / (point - self.place()).norm()
    }

    /// The pixel that shows a point, from the top left.
    pub fn pixel(&self, point: Point3<f32>) -> Option<Point2<f32>> {
        let seen = self.pose.inverse_transform_point(&point);
        self.sees(point, 0.0)
            .then(|| (self.size / 2.0 - seen.yz().coords * self.focal_length / seen.x).into())
    }
}

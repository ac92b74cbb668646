//! What all sensors have in common, as they are fitted and as they run.

use config::Located;
use dyn_clone::DynClone;
use nalgebra::Isometry3;
use rand::RngExt;
use world::objects::Object;
use world::random::{RandomStream, stream};
use world::{Schedule, Tick, World};

use crate::sight::SightTarget;
use crate::{
    Image, LidarPoint, Measurement, MeasurementKind, MotionHistory, PointLayout, SensorKind, SignalQuantity,
};

/// A sensor on a vehicle.
#[derive(Clone)]
pub struct Sensor {
    /// What kind of sensor it is.
    pub kind: SensorKind,
    /// Its name, if the mission gives one.
    pub name: Option<Located<String>>,
    /// Its frame has x forward and z up, whatever its kind.
    pub body_from_sensor: Isometry3<f64>,
    /// When it measures.
    pub schedule: Schedule,
    /// How long a measurement takes. It is stamped with its start.
    pub duration: Tick,
    /// How long after its end a measurement arrives.
    pub latency: Tick,
    /// The chance that one never does.
    pub dropout: f64,
    /// Whether it measures only while it is watched.
    pub is_on_demand: bool,
    /// What each measurement is made of.
    pub outputs: Vec<SensorOutput>,
    /// What the report calls each kind of help that it gives by telling what no real sensor could.
    pub aids: Vec<&'static str>,
    /// The objects that its settings name.
    pub named_objects: Vec<Located<String>>,
    /// How far it can make out objects, if it can at all.
    pub sight_range: Option<f64>,
    /// Whether it reads the encoders of the wheels.
    pub reads_wheels: bool,
    /// How its points are sent, if it is a LiDAR that does so as its maker's driver does.
    pub point_layout: Option<PointLayout>,
    pub(crate) sensor_model: Box<dyn SensorModel>,
}

/// One of the things that a sensor gives.
#[derive(Clone, Debug)]
pub struct SensorOutput {
    /// What its topic has after the sensor's name.
    pub topic: String,
    /// Its type.
    pub kind: MeasurementKind,
    /// What its coordinates are in.
    pub frame: OutputFrame,
}

/// The frame of an [`SensorOutput`].
#[derive(Clone, Debug, PartialEq)]
pub enum OutputFrame {
    /// The sensor's.
    Own,
    /// One that is fixed to the sensor's: what its name has after the sensor's, and its pose.
    Attached(String, Isometry3<f64>),
    /// The vehicle's `odom`.
    Odom,
}

impl SensorOutput {
    pub(crate) fn own(topic: &str, kind: MeasurementKind) -> Vec<Self> {
        vec![Self { topic: topic.into(), kind, frame: OutputFrame::Own }]
    }
}

/// What there is to sense.
#[derive(Clone, Copy)]
pub struct SensorScene<'a> {
    /// With its movers where they are now.
    pub world: &'a World,
    /// That of the vehicle that carries the sensor.
    pub track: &'a MotionHistory,
    /// That vehicle's id among the movers.
    pub carrier: u32,
    /// The mission's time.
    pub tick: Tick,
}

/// A scene, from where one sensor is.
pub(crate) struct SensorView<'a> {
    pub scene: SensorScene<'a>,
    pub body_from_sensor: Isometry3<f64>,
    /// Since the measurement before, in seconds; zero for the first.
    pub elapsed: f64,
    random: &'a RandomStream,
}

impl SensorView<'_> {
    /// The sensor's pose, so many seconds ago.
    pub fn pose(&self, ago: f64) -> Isometry3<f64> {
        self.scene.track.pose(ago) * self.body_from_sensor
    }

    /// Randomness that is this measurement's own. Work that is shared between threads takes a `part` each.
    pub fn random(&self, part: usize) -> RandomStream {
        let mut random = self.random.clone();
        random.set_stream((self.scene.tick.0 + 1) << 24 | (part as u64 + 1));
        random
    }
}

/// The part of a sensor that differs from kind to kind. Each run has a clone, so that it can keep state.
pub(crate) trait SensorModel: DynClone + Send + Sync + 'static {
    /// One measurement for each of the sensor's outputs, as far as there is any.
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement>;

    /// The distance that each ray goes, for an instrument that casts them.
    fn ranges(&self, _view: &SensorView) -> Vec<f32> {
        Vec::new()
    }

    /// Whether a measurement would show some part of the target.
    fn sees(&self, _target: &SightTarget) -> bool {
        false
    }

    /// See [`Sensor::range_image`].
    fn range_image(&self, _points: &[LidarPoint]) -> Option<Image<f32>> {
        None
    }

    /// See [`Sensor::depth_range`].
    fn depth_range(&self) -> Option<f32> {
        None
    }

    /// How the vehicle's `odom` frame has drifted, for the instrument that defines it.
    fn odom_from_map(&self) -> Option<Isometry3<f64>> {
        None
    }
}

/// The names of those aids that are given.
pub(crate) fn aids<const N: usize>(all: [(bool, &'static str); N]) -> Vec<&'static str> {
    all.into_iter().filter_map(|(is_given, name)| is_given.then_some(name)).collect()
}

dyn_clone::clone_trait_object!(SensorModel);

impl Sensor {
    pub(crate) fn new(kind: SensorKind, rate: f64, sensor_model: impl SensorModel) -> Self {
        Self {
            kind,
            name: None,
            body_from_sensor: Isometry3::identity(),
            schedule: Schedule::hertz(rate),
            duration: Tick(0),
            latency: Tick(0),
            dropout: 0.0,
            is_on_demand: false,
            outputs: Vec::new(),
            aids: Vec::new(),
            named_objects: Vec::new(),
            sight_range: None,
            reads_wheels: false,
            point_layout: None,
            sensor_model: Box::new(sensor_model),
        }
    }

    /// The quantities that [`Measurement::disturb`] finds in what it measures.
    pub fn quantities(&self) -> &'static [SignalQuantity] {
        match self.kind {
            SensorKind::Camera if self.depth_range().is_some() => {
                &[SignalQuantity::Brightness, SignalQuantity::Range]
            }
            kind => kind.quantities(),
        }
    }

    /// The ranges of a LiDAR's points, with a row for each beam from the lowest up. A ray with no return is infinite.
    pub fn range_image(&self, points: &[LidarPoint]) -> Option<Image<f32>> {
        self.sensor_model.range_image(points)
    }

    /// The greatest depth that it measures, if it is a camera that gives depth or points.
    pub fn depth_range(&self) -> Option<f32> {
        self.sensor_model.depth_range()
    }

    /// Switches it on for a run. Its noise comes from the seed and from `name` alone.
    pub fn start(&self, seed: u64, name: &str) -> RunningSensor {
        RunningSensor { sensor: self.clone(), random: stream(seed, name), last: None }
    }
}

/// A sensor during one run.
#[derive(Clone)]
pub struct RunningSensor {
    /// Its instrument holds the state of this run.
    pub sensor: Sensor,
    random: RandomStream,
    last: Option<Tick>,
}

impl RunningSensor {
    /// One measurement for each of its outputs, as far as there is any.
    pub fn measure(&mut self, scene: SensorScene) -> Vec<Measurement> {
        let elapsed = self.last.replace(scene.tick).map_or(0.0, |last| Tick(scene.tick.0 - last.0).seconds());
        let body_from_sensor = self.sensor.body_from_sensor;
        self.sensor.sensor_model.measure(&SensorView {
            scene,
            body_from_sensor,
            elapsed,
            random: &self.random,
        })
    }

    /// Whether the measurement of this tick is lost on its way.
    pub fn drops_out(&self, tick: Tick) -> bool {
        let mut random = self.random.clone();
        random.set_stream((tick.0 + 1) << 24);
        self.sensor.dropout > 0.0 && random.random_bool(self.sensor.dropout)
    }

    /// Casts its rays as [`Self::measure`] does, and gives only how far each goes: infinite for a miss.
    pub fn ranges(&self, scene: SensorScene) -> Vec<f32> {
        let body_from_sensor = self.sensor.body_from_sensor;
        self.sensor.sensor_model.ranges(&SensorView {
            scene,
            body_from_sensor,
            elapsed: 0.0,
            random: &self.random,
        })
    }

    /// How the vehicle's `odom` frame has drifted, if this sensor is its odometry.
    pub fn odom_from_map(&self) -> Option<Isometry3<f64>> {
        self.sensor.sensor_model.odom_from_map()
    }
}

impl Sensor {
    /// Whether a measurement from this pose would show some part of an object. `carrier` is its vehicle's id.
    pub fn sees(
        &self,
        object: &Object,
        world: &World,
        world_from_body: &Isometry3<f64>,
        carrier: u32,
    ) -> bool {
        let (world_from_sensor, bounds) = (world_from_body * self.body_from_sensor, object.mesh.bounds());
        let distance =
            (object.in_world(bounds.centre()).coords - world_from_sensor.translation.vector).norm();
        let nearest = distance - f64::from(bounds.size().norm()) * object.scale / 2.0;
        self.sight_range.is_some_and(|range| nearest <= range)
            && self.sensor_model.sees(&SightTarget { object, world, world_from_sensor, carrier })
    }
}

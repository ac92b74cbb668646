//! What all sensors have in common, as they are fitted and as they run.

use config::Placed;
use dyn_clone::DynClone;
use nalgebra::Isometry3;
use rand::RngExt;
use world::objects::Object;
use world::random::{Stream, stream};
use world::{Schedule, Tick, World};

use crate::sight::Target;
use crate::{Kind, Measurement, Quantity, SensorKind, Track};

/// A sensor on a vehicle.
#[derive(Clone)]
pub struct Sensor {
    /// What kind of sensor it is.
    pub kind: SensorKind,
    /// Its name, if the mission gives one.
    pub name: Option<Placed<String>>,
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
    pub outputs: Vec<Output>,
    /// What the report calls each kind of help that it gives by telling what no real sensor could.
    pub aids: Vec<&'static str>,
    /// The objects that its settings name.
    pub named_objects: Vec<Placed<String>>,
    /// How far it can make out objects, if it can at all.
    pub sight_range: Option<f64>,
    pub(crate) instrument: Box<dyn Instrument>,
}

/// One of the things that a sensor gives.
#[derive(Clone, Debug)]
pub struct Output {
    /// What its topic has after the sensor's name.
    pub topic: String,
    /// Its type.
    pub kind: Kind,
    /// What its coordinates are in.
    pub frame: Frame,
}

/// The frame of an [`Output`].
#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    /// The sensor's.
    Own,
    /// One that is fixed to the sensor's: what its name has after the sensor's, and its pose.
    Attached(String, Isometry3<f64>),
    /// The vehicle's `odom`.
    Odom,
}

impl Output {
    pub(crate) fn own(topic: &str, kind: Kind) -> Vec<Self> {
        vec![Self { topic: topic.into(), kind, frame: Frame::Own }]
    }
}

/// What there is to sense.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// With its movers where they are now.
    pub world: &'a World,
    /// That of the vehicle that carries the sensor.
    pub track: &'a Track,
    /// That vehicle's id among the movers.
    pub carrier: u32,
    /// The mission's time.
    pub tick: Tick,
}

/// A scene, from where one sensor is.
pub(crate) struct View<'a> {
    pub scene: Scene<'a>,
    pub body_from_sensor: Isometry3<f64>,
    /// Since the measurement before, in seconds; zero for the first.
    pub elapsed: f64,
    random: &'a Stream,
}

impl View<'_> {
    /// The sensor's pose, so many seconds ago.
    pub fn pose(&self, ago: f64) -> Isometry3<f64> {
        self.scene.track.pose(ago) * self.body_from_sensor
    }

    /// Randomness that is this measurement's own. Work that is shared between threads takes a `part` each.
    pub fn random(&self, part: usize) -> Stream {
        let mut random = self.random.clone();
        random.set_stream((self.scene.tick.0 + 1) << 24 | (part as u64 + 1));
        random
    }
}

/// The part of a sensor that differs from kind to kind. Each run has a clone, so that it can keep state.
pub(crate) trait Instrument: DynClone + Send + Sync + 'static {
    /// One measurement for each of the sensor's outputs, as far as there is any.
    fn measure(&mut self, view: &View) -> Vec<Measurement>;

    /// The distance that each ray goes, for an instrument that casts them.
    fn ranges(&self, _view: &View) -> Vec<f32> {
        Vec::new()
    }

    /// Whether a measurement would show some part of the target.
    fn sees(&self, _target: &Target) -> bool {
        false
    }

    /// Whether it is a camera that gives depth or points.
    fn measures_depth(&self) -> bool {
        false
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

dyn_clone::clone_trait_object!(Instrument);

impl Sensor {
    pub(crate) fn new(kind: SensorKind, rate: f64, instrument: impl Instrument) -> Self {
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
            instrument: Box::new(instrument),
        }
    }

    /// The quantities that [`Measurement::disturb`] finds in what it measures.
    pub fn quantities(&self) -> &'static [Quantity] {
        match self.kind {
            SensorKind::Camera if self.instrument.measures_depth() => {
                &[Quantity::Brightness, Quantity::Range]
            }
            kind => kind.quantities(),
        }
    }

    /// Switches it on for a run. Its noise comes from the seed and from `name` alone.
    pub fn start(&self, seed: u64, name: &str) -> Running {
        Running { sensor: self.clone(), random: stream(seed, name), last: None }
    }
}

/// A sensor during one run.
#[derive(Clone)]
pub struct Running {
    /// Its instrument holds the state of this run.
    pub sensor: Sensor,
    random: Stream,
    last: Option<Tick>,
}

impl Running {
    /// One measurement for each of its outputs, as far as there is any.
    pub fn measure(&mut self, scene: Scene) -> Vec<Measurement> {
        let elapsed = self.last.replace(scene.tick).map_or(0.0, |last| Tick(scene.tick.0 - last.0).seconds());
        let body_from_sensor = self.sensor.body_from_sensor;
        self.sensor.instrument.measure(&View { scene, body_from_sensor, elapsed, random: &self.random })
    }

    /// Whether the measurement of this tick is lost on its way.
    pub fn drops_out(&self, tick: Tick) -> bool {
        let mut random = self.random.clone();
        random.set_stream((tick.0 + 1) << 24);
        self.sensor.dropout > 0.0 && random.random_bool(self.sensor.dropout)
    }

    /// Casts its rays as [`Self::measure`] does, and gives only how far each goes: infinite for a miss.
    pub fn ranges(&self, scene: Scene) -> Vec<f32> {
        let body_from_sensor = self.sensor.body_from_sensor;
        self.sensor.instrument.ranges(&View { scene, body_from_sensor, elapsed: 0.0, random: &self.random })
    }

    /// How the vehicle's `odom` frame has drifted, if this sensor is its odometry.
    pub fn odom_from_map(&self) -> Option<Isometry3<f64>> {
        self.sensor.instrument.odom_from_map()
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
            && self.instrument.sees(&Target { object, world, world_from_sensor, carrier })
    }
}

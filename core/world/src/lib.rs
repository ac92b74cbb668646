//! The world that a mission takes place in, and the questions that can be put to it.
//!
//! The world is flat, with uniform gravity: x east and y north in true metres about a geodetic
//! origin, and z the elevation less the origin's. Units are SI throughout.

pub mod cover;
mod dust;
mod environment;
mod fire;
mod fluid;
mod geodesy;
mod ground;
mod ground_detail;
mod interference;
mod manoeuvre;
mod moisture;
mod motion;
pub mod objects;
pub mod random;
pub mod rays;
mod route;
mod solid;
mod sun;
mod time;
mod vegetation;
mod water;
mod zone;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use dust::DustPuff;
pub use environment::Environment;
pub use fire::Fire;
pub use fluid::{Air, FluidFlow, Medium, SEA_WATER_DENSITY};
pub use geodesy::{GeoPoint, LocalFrame, VerticalDatum};
pub use ground::{Ground, GroundInterpolationCell, GroundPoint, HeightGrid, MapRectangle};
pub use interference::{GnssInterference, GnssZone};
pub use manoeuvre::{Manoeuvre, TargetHeight};
pub use motion::Motion;
use nalgebra::{Isometry3, Point2, Vector3};
pub use route::Route;
pub use solid::{ContactPoint, ConvexShape, between_heights, highest_over};
pub use time::{Schedule, Tick};
pub use vegetation::stem_strength;
pub use water::{Water, WaterBody};
pub use zone::{Zone, ZoneRule, ZoneScope};

use crate::cover::{GroundConditions, GroundCover};
use crate::objects::ObjectSet;

/// The rays in a packet, and the packets in a bundle.
pub const LANES: usize = 16;

/// Standard gravity, in m/s² (3rd CGPM, 1901).
pub const GRAVITY: f64 = 9.806_65;

/// A site, layer by layer. A clone is cheap: the large parts are shared until they change.
#[derive(Clone, Debug)]
pub struct World {
    /// Ties local coordinates to the Earth.
    pub frame: LocalFrame,
    /// What the frame's elevation counts from.
    pub datum: VerticalDatum,
    /// What is driven on, and what sensors see: there is one surface for both.
    pub ground: Ground,
    /// What the ground is made of, and how it looks.
    pub cover: GroundCover,
    /// What stands on the ground.
    pub scenery: Arc<ObjectSet>,
    /// What moves over it, as sensors see it.
    pub movers: ObjectSet,
    /// The pose of each pair of headlights that is switched on after dark.
    pub headlights: Vec<Isometry3<f64>>,
    /// Where rules hold.
    pub zones: Vec<Zone>,
    /// Time and weather.
    pub environment: Environment,
    /// What is burning, if anything.
    pub fire: Option<Box<Fire>>,
    /// What vehicles have raised, the oldest first.
    pub dust: Vec<DustPuff>,
    /// The ids of the plants that have been pushed over.
    pub flattened: Arc<BTreeSet<u32>>,
    /// The lakes and rivers whose depth is stated.
    pub waters: Arc<Vec<WaterBody>>,
    /// Where satellite receivers are jammed or deceived.
    pub gnss_zones: Arc<Vec<GnssZone>>,
}

/// A change to a world, ready to be made.
#[derive(Clone)]
pub struct WorldEdit(Arc<dyn Fn(&mut World) + Send + Sync>);

impl WorldEdit {
    /// The change that a function makes.
    pub fn new(change: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        Self(Arc::new(change))
    }

    /// Makes the change.
    pub fn apply(&self, world: &mut World) {
        self.0(world);
    }
}

impl World {
    /// Bare, firm ground on a clear morning.
    pub fn new(frame: LocalFrame, ground: Ground) -> Self {
        Self {
            cover: GroundCover::new(ground.base().area()),
            scenery: Arc::default(),
            movers: ObjectSet::default(),
            headlights: Vec::new(),
            zones: Vec::new(),
            environment: Environment::fair(frame.origin),
            fire: None,
            dust: Vec::new(),
            flattened: Arc::default(),
            waters: Arc::default(),
            gnss_zones: Arc::default(),
            datum: VerticalDatum::default(),
            frame,
            ground,
        }
    }

    /// Lets the time of day go on to `now`, which is a tick later. Fire burns, rain soaks in, and dust drifts.
    pub fn advance(&mut self, now: Tick) {
        const BURNING_RATE: f64 = 2.0;
        const DRIFTING_RATE: f64 = 20.0;
        self.environment.unix_time += Tick::DURATION;
        self.environment.soaked_rain += self.environment.rain * Tick::DURATION;
        if !self.dust.is_empty() && Schedule::hertz(DRIFTING_RATE).is_due(now) {
            self.spread_dust(1.0 / DRIFTING_RATE);
        }
        if let Some(fire) = self.fire.as_mut().filter(|_| Schedule::hertz(BURNING_RATE).is_due(now)) {
            fire.spread(self.environment.wind.mean, 1.0 / BURNING_RATE);
        }
    }

    /// What a wheel finds at a point, in today's weather.
    #[inline]
    pub fn footing_at(&self, point: Point2<f64>) -> GroundConditions<'_> {
        self.cover.footing_at(point, self.environment.wetness())
    }

    /// The unit vector towards the sun.
    pub fn sun(&self) -> Vector3<f64> {
        sun::direction(self.environment.unix_time, self.frame.origin)
    }
}

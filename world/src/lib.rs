//! The world that a mission takes place in, and the questions that can be put to it.
//!
//! The world is flat, with uniform gravity: x east and y north in true metres about a geodetic
//! origin, and z the elevation less the origin's. Units are SI throughout.

mod geodesy;
mod ground;
mod motion;
pub mod random;
pub mod rays;
mod route;
mod solid;
mod time;

pub use geodesy::{GeoPoint, LocalFrame};
pub use ground::{Area, Ground, GroundPoint, HeightGrid};
pub use motion::Motion;
pub use route::{Route, RouteProgress};
pub use solid::{Solid, Touch};
pub use time::{Schedule, Tick};

/// Standard gravity, in m/s² (3rd CGPM, 1901).
pub const GRAVITY: f64 = 9.806_65;

/// A site: where on Earth it is, and its ground.
#[derive(Clone, Debug)]
pub struct World {
    /// Ties local coordinates to the Earth.
    pub frame: LocalFrame,
    /// What is driven on, and what sensors see: there is one surface for both.
    pub ground: Ground,
}

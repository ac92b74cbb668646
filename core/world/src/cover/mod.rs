//! What the ground is made of: a surface on top, perhaps soft soil beneath, and perhaps a photograph over it.

mod cells;

pub use cells::CellGrid;
use nalgebra::{Point2, Vector4};

use crate::MapRectangle;
use crate::objects::{Colour, ObjectClass, linear};

/// The top of the ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// What missions call it.
    pub name: String,
    /// Ground, grass, road or water. A road carries a wheel whatever soil is beneath.
    pub class: ObjectClass,
    /// Dry, and soaked. At [`Self::REFERENCE_FRICTION`] a tyre has the grip that its file gives.
    pub friction: [f64; 2],
    /// Drag per unit of load, on top of the tyre's own.
    pub rolling_resistance: f64,
    /// How steeply a tyre's force rises with its slip, as a share of that on pavement.
    pub slip_stiffness: f64,
    /// Whether a vehicle that drives onto it is lost, as in deep water.
    pub is_impassable: bool,
    /// Its colour varies between these, in patches.
    pub colours: [Colour; 2],
    /// How much of its colour is that of living plants, from 0 to 1.
    pub greenery: f32,
    /// How much dust it gives when dry: 1 for a dirt road.
    pub dust: f64,
}

impl Surface {
    /// That of dry pavement, on which tyres are measured.
    pub const REFERENCE_FRICTION: f64 = 0.8;

    /// What the ground is where nothing is known of it: it adds nothing to the tyre's own data.
    pub fn firm_ground() -> Self {
        Self {
            name: "firm_ground".into(),
            class: ObjectClass::Ground,
            friction: [Self::REFERENCE_FRICTION, 0.55],
            rolling_resistance: 0.0,
            slip_stiffness: 1.0,
            is_impassable: false,
            colours: [linear([96, 112, 60]), linear([134, 122, 88])],
            greenery: 0.6,
            dust: 1.0,
        }
    }
}

/// Ground that gives way, in SI units.
///
/// Pressure grows with sinkage `z` as `(kc / b + kphi) z^n` under a patch of width `b` (Bekker). Shear builds up with
/// displacement `j` as `(cohesion + pressure tan(friction_angle)) (1 - exp(-j / shear_modulus))` (Janosi and Hanamoto).
#[derive(Clone, Debug, PartialEq)]
pub struct Soil {
    /// What missions call it.
    pub name: String,
    /// The exponent of sinkage.
    pub n: f64,
    /// In N/m^(n+1).
    pub kc: f64,
    /// In N/m^(n+2).
    pub kphi: f64,
    /// In Pa.
    pub cohesion: f64,
    /// In radians.
    pub friction_angle: f64,
    /// In metres.
    pub shear_modulus: f64,
    /// The share by which a wheel at full slip digs in deeper than one that rolls.
    pub slip_sinkage: f64,
    /// The time constant with which it yields to a load, in seconds.
    pub yielding_time: f64,
    /// What rain does to it.
    pub moisture: SoilMoisture,
    /// Of a layer that lies on hard ground, as snow does.
    pub depth: Option<f64>,
}

impl Soil {
    /// Tables of soils give no `slip_sinkage`, so this is an assumption.
    pub const USUAL_SLIP_SINKAGE: f64 = 1.0;
    /// The same for `yielding_time`.
    pub const USUAL_YIELDING_TIME: f64 = 0.05;

    /// A layer can be pressed to about 30 % of its depth.
    pub fn deepest_rut(&self) -> f64 {
        self.depth.map_or(f64::INFINITY, |depth| 0.7 * depth)
    }
}

/// The water in a soil, as shares of its dry weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoilMoisture {
    /// That at which the figures of the soil hold.
    pub usual: f64,
    /// The most that it holds.
    pub saturated: f64,
    /// Its strength goes with this power of its moisture.
    pub exponent: f64,
}

/// What a wheel finds at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundConditions<'a> {
    /// The surface's, with the rain's effect.
    pub friction: f64,
    /// On top of the tyre's own.
    pub rolling_resistance: f64,
    /// The surface's.
    pub slip_stiffness: f64,
    /// `None` on rigid ground.
    pub soil: Option<&'a Soil>,
}

/// The cover of a whole site.
#[derive(Clone, Debug)]
pub struct GroundCover {
    /// The first is what lies wherever nothing is painted.
    pub surfaces: Vec<Surface>,
    /// Indices into `surfaces`.
    pub surface_map: CellGrid<u8>,
    /// The soils that may be painted.
    pub soils: Vec<Soil>,
    /// Indices into `soils`, or [`Self::RIGID`].
    pub soil_map: CellGrid<u8>,
    /// sRGB, and 255 where the photograph has a value.
    pub imagery: Option<CellGrid<[u8; 4]>>,
}

impl GroundCover {
    /// In the soil map: no soft soil.
    pub const RIGID: u8 = u8::MAX;

    /// Firm ground all over.
    pub fn new(area: MapRectangle) -> Self {
        /// The maps' cells are doubled in size from the finest until there are no more than so many.
        const FINEST: f64 = 0.25;
        const MOST_CELLS: f64 = 40e6;
        let coarsening = (area.size().product() / MOST_CELLS).sqrt() / FINEST;
        let spacing = FINEST * (coarsening.ceil() as u64).next_power_of_two() as f64;
        Self {
            surfaces: vec![Surface::firm_ground()],
            surface_map: CellGrid::new(area, spacing, 0),
            soils: Vec::new(),
            soil_map: CellGrid::new(area, spacing, Self::RIGID),
            imagery: None,
        }
    }

    /// The surface at a point.
    #[inline]
    pub fn surface_at(&self, point: Point2<f64>) -> &Surface {
        &self.surfaces[usize::from(self.surface_map.at(point))]
    }

    /// The soft soil that a wheel would meet at a point.
    #[inline]
    pub fn soil_at(&self, point: Point2<f64>) -> Option<&Soil> {
        self.soils
            .get(usize::from(self.soil_map.at(point)))
            .filter(|_| self.surface_at(point).class != ObjectClass::Road)
    }

    /// The colour of the imagery at a point, blended between its pixels; `None` where there is none.
    #[inline]
    pub fn photograph_at(&self, point: Point2<f64>) -> Option<Colour> {
        let (pixels, between) = self.imagery.as_ref()?.around(point);
        let [south_west, south_east, north_west, north_east] =
            pixels.map(|pixel| Vector4::from(pixel.map(f32::from)));
        let blend =
            south_west.lerp(&south_east, between.x).lerp(&north_west.lerp(&north_east, between.x), between.y);
        // The photograph was taken in sunshine, and is to be lit again.
        let unlit = (blend.xyz() / blend.w).map(|level| 0.75 * level * level);
        (blend.w > 127.0).then_some(unlit)
    }

    #[inline]
    pub(crate) fn footing_at(&self, point: Point2<f64>, wetness: f64) -> GroundConditions<'_> {
        let Surface { friction: [dry, wet], rolling_resistance, slip_stiffness, .. } =
            *self.surface_at(point);
        GroundConditions {
            friction: dry + (wet - dry) * wetness,
            rolling_resistance,
            slip_stiffness,
            soil: self.soil_at(point),
        }
    }
}

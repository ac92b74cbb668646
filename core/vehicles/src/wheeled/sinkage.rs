//! How deep one wheel runs in soft soil, and the rut that it leaves.
//!
//! The wheel rolls on the unrutted ground, lowered by its sinkage. It reads the ruts across its tread just
//! ahead, and presses its own just behind, so it never stands on a print that the grid has made jagged.

use nalgebra::{Point2, Vector2};
use world::cover::Soil;
use world::{Ground, MapRectangle, World};

use super::soil::Tread;
use crate::model::WheelMount;

/// A print reaches this far ahead of the hub, and a reading is blurred over as much as a cell's diagonal.
const PRINT_REACH: f64 = Ground::RUT_SPACING;
const BLUR: f64 = std::f64::consts::SQRT_2 * Ground::RUT_SPACING;
/// The walls of a rut slope out over this width. Steeper ones would follow the grid's zigzag.
const WALL: f64 = BLUR;
/// In metres. A shallower rut is neither pressed nor followed.
const FAINTEST_RUT: f64 = 5e-4;

#[derive(Clone, Debug, Default)]
pub(super) struct Sinkage {
    /// Of the floor that the wheel rolls on.
    pub depth: f64,
    /// Of the soil that it is rolling onto.
    rut: f64,
    /// Where the soil would bear it without slip: the start of the next search.
    resting_depth: f64,
    /// How much of its first print it has rolled out of, from 0 to 1.
    departure: f64,
    /// How hard it leans on the wall of its rut, along and across; at most of unit length.
    lean: Vector2<f64>,
    /// Where its hub was over the map, and the way it faced, in the last step.
    place: Option<(Point2<f64>, Vector2<f64>)>,
    /// Where it last pressed its rut, and how deep.
    last_print: Option<(Point2<f64>, f64)>,
}

/// A wheel during one step.
pub(super) struct WheelPass<'a> {
    pub hub: Point2<f64>,
    /// The unit direction that it faces on the map.
    pub heading: Vector2<f64>,
    pub soil: Option<&'a Soil>,
    pub load: f64,
    pub deflection: f64,
    /// From 0, rolling, to 1, spinning or locked.
    pub slip: f64,
}

impl Sinkage {
    /// Whether there is nothing to work out.
    pub fn is_idle(&self, soil: Option<&Soil>, ground: &Ground) -> bool {
        soil.is_none() && self.depth == 0.0 && !ground.has_ruts()
    }

    /// Notes that the wheel is on rigid ground, far from any rut.
    pub fn roll_on_top(&mut self, hub: Point2<f64>) {
        *self = Self { departure: 1.0, place: Some((hub, Vector2::x())), ..Self::default() };
    }

    /// Starts a wheel that has just been set down at the bottom of any rut there.
    pub fn set_down(&mut self, hub: Point2<f64>, ground: &Ground) {
        if self.place.is_none() {
            self.rut = ground.rut_depth(hub);
            self.depth = self.rut;
        }
    }

    /// Puts a wheel that is played from a record at this depth.
    pub fn place_at(&mut self, hub: Point2<f64>, heading: Vector2<f64>, depth: f64, ground: &Ground) {
        let rut = ground.rut_depth(hub + heading * 2.0 * (PRINT_REACH + BLUR)).min(depth);
        (self.place, self.depth, self.resting_depth) = (Some((hub, heading)), depth, depth);
        (self.rut, self.departure) = (rut, 1.0);
    }

    /// How much deeper it runs than the soil before it.
    pub fn cut(&self) -> f64 {
        (self.depth - self.rut).max(0.0)
    }

    pub fn tread(&self, corner: &WheelMount, deflection: f64) -> Tread {
        Tread::of(corner, deflection, 1.0 - self.departure)
    }

    /// Sinks or rises for a step, and gives the force with which the soil holds the wheel back, along and across.
    pub fn step(
        &mut self,
        corner: &WheelMount,
        ground: &Ground,
        pass: &WheelPass,
        step: f64,
    ) -> Vector2<f64> {
        let moved =
            self.place.replace((pass.hub, pass.heading)).map_or(Vector2::zeros(), |last| pass.hub - last.0);
        let tread = self.tread(corner, pass.deflection);
        let front = tread.front(self.cut()).max(PRINT_REACH + BLUR);
        // The share of the soil under it that is new.
        let renewal = (self.press_on_wall(moved, pass.heading, front) / front).min(1.0);
        if renewal > 0.0 {
            self.rut += (rut_ahead(ground, pass, tread.width, self.lean, front) - self.rut) * renewal;
            self.departure += (1.0 - self.departure) * renewal;
        }

        let (target, feedback, compaction) = match pass.soil.filter(|_| pass.load > 0.0) {
            Some(soil) => {
                // Slip stretches the curve of pressure against sinkage.
                let stretch = 1.0 + soil.slip_sinkage * pass.slip;
                let rut = self.rut / stretch;
                let mut resting = tread.equilibrium(soil, pass.load, rut, self.resting_depth);
                if resting.depth * stretch > soil.deepest_rut() {
                    (resting.depth, resting.compliance) = ((soil.deepest_rut() / stretch).max(rut), 0.0);
                }
                self.resting_depth = resting.depth;
                let compaction = tread.compaction(soil, rut, resting.depth.min(self.depth / stretch));
                let feedback = resting.compliance * *corner.tyre.stiffness;
                (resting.depth * stretch, feedback * stretch, compaction * stretch)
            }
            None => (self.rut, 0.0, 0.0),
        };
        // Soil does not spring back: the wheel rises only by climbing onto new soil, and pays for the climb.
        let climb = pass.load * (self.depth - target).max(0.0) / front;
        let rate =
            renewal + pass.soil.filter(|_| target > self.depth).map_or(0.0, |soil| step / soil.yielding_time);
        // Sinking unloads the tyre, which is stiff, so this is stepped implicitly.
        self.depth += (target - self.depth) * rate / (1.0 + rate * (1.0 + feedback));
        if pass.soil.is_none() && self.depth.max(self.rut) < FAINTEST_RUT / 100.0 {
            (self.depth, self.rut) = (0.0, 0.0);
        }

        let resistance = Vector2::new(tread.width, tread.length(self.cut()) / 2.0) * compaction;
        -resistance.add_scalar(climb).component_mul(&self.lean)
    }

    /// The wall of its rut gives way like dry friction behind a spring, so it holds a wheel and never drives it,
    /// and a tremor wears nothing away. Gives the distance by which it gave way.
    fn press_on_wall(&mut self, moved: Vector2<f64>, heading: Vector2<f64>, front: f64) -> f64 {
        /// The spring's travel, as a share of the footprint's front.
        const GIVE: f64 = 0.1;
        let lean = self.lean + Vector2::new(moved.dot(&heading), heading.perp(&moved)) / (GIVE * front);
        self.lean = lean.cap_magnitude(1.0);
        (lean.norm() - 1.0).max(0.0) * GIVE * front
    }

    /// Presses the rut that it has made since it last did, once that is worth the work.
    pub fn print(&mut self, width: f64, is_loaded: bool, world: &mut World) {
        const LONGEST_STRIDE: f64 = 1.5 * Ground::RUT_SPACING;
        const LARGEST_DEEPENING: f64 = 0.002;
        /// No wheel rolls this many metres between two prints.
        const LEAP: f64 = 1.0;
        let Some((hub, heading)) = self.place.filter(|_| is_loaded && self.depth >= FAINTEST_RUT) else {
            self.last_print = None;
            return;
        };
        let (from, printed_depth) =
            self.last_print.filter(|last| (hub - last.0).norm() < LEAP).unwrap_or((hub, f64::NEG_INFINITY));
        if (hub - from).norm() < LONGEST_STRIDE && self.depth < printed_depth + LARGEST_DEEPENING {
            return;
        }
        self.last_print = Some((hub, self.depth));
        let in_own_axes =
            |offset: Vector2<f64>| Vector2::new(offset.dot(&heading), heading.perp(&offset)).abs();
        let centre = nalgebra::center(&from, &hub);
        let half = in_own_axes(hub - centre) + Vector2::new(PRINT_REACH, width / 2.0 + WALL);
        let extent = Vector2::new(half.dot(&heading.abs()), half.dot(&heading.abs().yx()));
        let (cover, depth) = (&world.cover, self.depth);
        world.ground.press(MapRectangle::centred(centre, 2.0 * extent), |point| {
            let inside = half - in_own_axes(point - centre);
            let is_under = inside.min() >= 0.0 && cover.soil_at(point).is_some();
            if is_under { depth * (inside.y / WALL).min(1.0) } else { 0.0 }
        });
    }
}

/// The mean depth of the ruts across the tread, `front` away and clear of its own print.
/// `way` is a unit vector, along and across.
fn rut_ahead(ground: &Ground, pass: &WheelPass, width: f64, way: Vector2<f64>, front: f64) -> f64 {
    let direction = pass.heading * way.x + Vector2::new(-pass.heading.y, pass.heading.x) * way.y;
    let (past_front, past_side) =
        ((PRINT_REACH + BLUR) / way.x.abs(), (width / 2.0 + WALL + BLUR) / way.y.abs());
    let middle = pass.hub + direction * front.max(past_front.min(past_side));
    let inset = (width / 2.0 - BLUR).min(width / 3.0);
    if inset <= 0.0 {
        return ground.rut_depth(middle);
    }
    let aside = Vector2::new(-direction.y, direction.x) * inset;
    [middle - aside, middle, middle + aside].map(|point| ground.rut_depth(point)).iter().sum::<f64>() / 3.0
}

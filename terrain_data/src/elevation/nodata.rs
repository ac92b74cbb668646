//! Cells that stand for "no data" in a raster that does not say so, and the cells that resampling has blended with them.

use std::str::FromStr;

use config::{InputError, ShortOrLong};
use schemars::JsonSchema;
use serde::Deserialize;

/// From the deepest trench to the highest peak, in metres.
pub(super) const ON_EARTH: std::ops::RangeInclusive<f32> = -11_100.0..=8_900.0;
/// The stored values that programs use, each with whether ground could well be level at it.
pub(super) const USUAL_MARKERS: [(f32, bool); 13] = [
    (0.0, true),
    (-1.0, true),
    (-99.0, true),
    (255.0, true),
    (-999.0, false),
    (-1000.0, false),
    (-8888.0, false),
    (-9999.0, false),
    (9999.0, false),
    (-32767.0, false),
    (-32768.0, false),
    (32767.0, false),
    (65535.0, false),
];
/// In cells. Resampling blends a marker into no more than these.
pub(super) const WIDEST_SMEAR: usize = 48;
/// In cells: how far from a marker the ground is looked for. In a raster that was made finer, it is further.
pub(super) const DEPTHS: [usize; 5] = [7, 14, 28, 56, 112];
/// In metres. No ground drops by this from one cell to the next all round a level patch.
const CLIFF: f32 = 50.0;

/// The `nodata` key: `none`, or the stored values that stand for no data beside the one that the file declares.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "ShortOrLong<String, Vec<f64>>")]
pub struct Nodata(pub Vec<f64>);

impl TryFrom<ShortOrLong<String, Vec<f64>>> for Nodata {
    type Error = &'static str;

    fn try_from(written: ShortOrLong<String, Vec<f64>>) -> Result<Self, Self::Error> {
        match written {
            ShortOrLong::Short(text) => text.parse(),
            ShortOrLong::Long(values) => Ok(Self(values)),
        }
    }
}

impl FromStr for Nodata {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let values = text.split(',').filter(|_| text != "none").map(|value| value.trim().parse());
        values.collect::<Result<_, _>>().map(Self).map_err(|_| "expected `none`, or values such as `-9999`")
    }
}

/// A rectangle of heights in metres, with NaN where there is none.
pub(super) struct HeightPatch {
    pub heights: Vec<f32>,
    pub columns: usize,
    /// The size of a cell, in metres.
    pub cell: f32,
}

/// What the ground does round the cells that hold one value.
#[derive(Default)]
pub(super) struct NodataBorder {
    pub samples: usize,
    /// Where it stands above or below them like a wall, and does not slope down to them as to a shore.
    walls: usize,
    cliffs: usize,
    /// Where the first cell is pulled towards them.
    blends: usize,
    /// The cells of the wide ramps that lead from them up to the ground.
    pub ramps: Vec<usize>,
}

impl NodataBorder {
    /// `None` if there is no rim to tell by.
    pub fn is_of_a_hole(&self) -> Option<bool> {
        (self.samples > 0)
            .then_some(10 * self.walls >= 6 * self.samples || 10 * self.cliffs >= 3 * self.samples)
    }

    pub fn is_blended(&self) -> bool {
        self.blends > 0 && 20 * self.blends >= self.samples
    }
}

/// The greatest step between neighbours.
fn steepest(heights: &[f32]) -> f32 {
    heights.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max)
}

impl HeightPatch {
    /// The indices of the cells from one outwards, in each of four directions.
    fn rays(&self, index: usize) -> impl Iterator<Item = impl Iterator<Item = usize> + use<>> + use<> {
        let (column, columns, rows) = (index % self.columns, self.columns, self.heights.len() / self.columns);
        let ways = [
            (-1, column),
            (1, columns - 1 - column),
            (-(columns as isize), index / columns),
            (columns as isize, rows - 1 - index / columns),
        ];
        ways.into_iter().map(move |(step, room)| {
            (1..=room as isize).map(move |count| index.wrapping_add_signed(count * step))
        })
    }

    pub fn rim(&self, marker: f32) -> NodataBorder {
        let mut rim = NodataBorder::default();
        let held = (0..self.heights.len()).filter(|&index| self.heights[index] == marker);
        for ray in held.flat_map(|index| self.rays(index)) {
            let cells =
                ray.take_while(|&index| !self.heights[index].is_nan() && self.heights[index] != marker);
            let cells: Vec<usize> = cells.take(DEPTHS[4]).collect();
            let ground: Vec<f32> = cells.iter().map(|&index| self.heights[index] - marker).collect();
            let Some(&first) = ground.first() else { continue };
            let is_cliff = (1_u8..)
                .zip(&ground)
                .any(|(step, rise)| rise.abs() > CLIFF + f32::from(step.max(3)) * self.cell);
            let wall = DEPTHS
                .into_iter()
                .find(|&depth| ground.get(..depth).is_some_and(|it| self.is_wall(it, marker)));
            let near = &ground[..ground.len().min(DEPTHS[0])];
            let (last, slope) = (
                near[near.len() - 1],
                if near.len() == DEPTHS[0] { steepest(&near[5..]) } else { self.cell },
            );
            let is_pulled =
                (last - first) * last.signum() > (0.05 * last.abs()).max(0.2 + 12.0 * slope.min(self.cell));
            let ramp = wall.filter(|&depth| depth > DEPTHS[0]).map_or(&[][..], |depth| &cells[..depth]);
            rim.samples += 1;
            rim.cliffs += usize::from(is_cliff);
            rim.walls += usize::from(is_cliff || wall.is_some());
            rim.blends += usize::from(is_pulled || !ramp.is_empty() || is_cliff && first.abs() < 1.0);
            rim.ramps.extend(ramp);
        }
        rim
    }

    /// Whether these rises from a marker end on ground whose own slope could never have led down to it.
    fn is_wall(&self, rises: &[f32], marker: f32) -> bool {
        // Zero is the usual filling, and ground near the sea is low.
        let least = if marker == 0.0 { (0.25 * self.cell).max(0.5) } else { CLIFF };
        let (depth, height) = (rises.len(), rises[rises.len() - 1].abs());
        let (slope, is_wide) = (steepest(&rises[depth - 1 - depth / 4..]), depth > DEPTHS[0]);
        // Boxes on a level floor have level tops, which real ground has not.
        height > least.max(16.0 * slope * (depth / DEPTHS[0]) as f32)
            && (slope > 0.0 || height >= if is_wide { CLIFF } else { 10.0 })
            && (!is_wide || steepest(rises) > 0.75 * self.cell)
    }

    /// The cells that no ground could have: off the Earth, beside a step of a kilometre, or in a shaft or a slot.
    pub fn impossible(&self) -> Vec<usize> {
        const LOWEST_LAND: f32 = -450.0;
        let (steep, mut found) = (10.0 * self.cell, Vec::new());
        let is_step = |one: f32, other: f32| {
            (one - other).abs() > steep + if one.min(other) < LOWEST_LAND { 200.0 } else { 1000.0 }
        };
        for (index, &height) in self.heights.iter().enumerate().filter(|(_, height)| !height.is_nan()) {
            // Most cells are like the next, and cost no more than this.
            let is_like =
                |next: usize| self.heights.get(next).is_some_and(|next| (next - height).abs() < CLIFF);
            if ON_EARTH.contains(&height) && is_like(index + 1) && is_like(index + self.columns) {
                continue;
            }
            let around: Vec<f32> =
                self.rays(index).filter_map(|mut ray| Some(self.heights[ray.next()?])).collect();
            let is_high = |rim: &f32| rim - height > CLIFF + 3.0 * self.cell;
            let is_shaft = around.len() == 4 && around.iter().all(is_high);
            // The two sides of a seam have one height, as those of an alley have not.
            let sides: Vec<f32> =
                self.rays(index).map(|mut ray| ray.nth(1).map_or(f32::NAN, |at| self.heights[at])).collect();
            let is_slot =
                sides.chunks(2).any(|pair| pair.iter().all(is_high) && (pair[0] - pair[1]).abs() < self.cell);
            if !ON_EARTH.contains(&height)
                || is_shaft
                || is_slot
                || around.iter().any(|other| ON_EARTH.contains(other) && is_step(height, *other))
            {
                found.push(index);
            }
        }
        found
    }

    /// Takes out the cells round `holes` until the ground is as smooth as it is elsewhere. Gives their indices.
    pub fn erode(&mut self, holes: &[usize]) -> Vec<usize> {
        let (tolerance, steep) = (0.03 + 5.0 * self.usual_bend(), 1.5 * self.cell);
        let (mut front, mut eroded) = (holes.to_vec(), Vec::new());
        for _ in 0..WIDEST_SMEAR {
            let is_blended = |ray: &mut dyn Iterator<Item = usize>| {
                let first = ray.next().filter(|index| !self.heights[*index].is_nan())?;
                let [second, third] =
                    [(); 2].map(|()| ray.next().map_or(f32::NAN, |index| self.heights[index]));
                let (rise, bend) = (self.heights[first] - second, self.heights[first] - 2.0 * second + third);
                (second.is_nan() || rise.abs() > steep || bend.abs() > tolerance).then_some(first)
            };
            front = front
                .iter()
                .flat_map(|index| self.rays(*index))
                .filter_map(|mut ray| is_blended(&mut ray))
                .collect();
            front.sort_unstable();
            front.dedup();
            front.iter().for_each(|index| self.heights[*index] = f32::NAN);
            eroded.extend(&front);
        }
        eroded
    }

    /// The median change of slope from cell to cell, as a height.
    fn usual_bend(&self) -> f32 {
        let threes = self.heights.windows(3).step_by(self.heights.len() / 5000 + 1);
        let mut bends: Vec<f32> =
            threes.map(|it| (it[0] - 2.0 * it[1] + it[2]).abs()).filter(|bend| !bend.is_nan()).collect();
        bends.sort_by(f32::total_cmp);
        bends.get(bends.len() / 2).copied().unwrap_or(0.0)
    }

    /// Refuses smooth ground that is too high for the Earth in metres, but not in feet.
    pub fn check_is_not_in_feet(&self, path: &std::path::Path) -> Result<(), InputError> {
        let too_high = *ON_EARTH.end()..*ON_EARTH.end() / config::units::FOOT as f32;
        let is_ground = |index: &usize| {
            let step = |next: usize| {
                self.heights.get(next).map_or(f32::NAN, |next| (next - self.heights[*index]).abs())
            };
            let steps = [step(index + 1), step(index + self.columns)];
            steps.iter().all(|step| *step < 100.0 + self.cell) && steps[0] + steps[1] > 0.05
        };
        match (0..self.heights.len())
            .filter(|index| too_high.contains(&self.heights[*index]))
            .filter(is_ground)
            .nth(10)
        {
            Some(index) => Err(InputError::new(format!(
                "{} holds heights such as {}, too high for the Earth in metres",
                path.display(),
                self.heights[index]
            ))
            .help("if they are feet, set `site.vertical_unit` or --vertical-unit to ft or us-ft")),
            None => Ok(()),
        }
    }
}

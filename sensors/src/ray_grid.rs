//! A sensor's rows of rays, cut into the bundles that the world casts.

use std::sync::OnceLock;

use nalgebra::Vector3;
use rayon::prelude::*;
use world::LANES;
use world::rays::{BUNDLE, GROUP, Hits, RayBundle};

/// A bundle spans at most this angle each way, in radians: well within what the caster allows.
const WIDEST_BUNDLE: f64 = 0.8;
/// The same for a group.
const WIDEST_GROUP: f64 = 1.0;
/// The same for rays in one plane, which have no corners that would stand out further.
const WIDEST_FAN: f64 = 1.7;
/// Fewer rays are cast in less time than it takes to wake another thread.
const LEAST_SHARED_RAYS: usize = 1024;

/// Rays in rows, a roughly even angle apart. A row is a line of a picture, or one firing of all a LiDAR's beams.
pub(crate) struct RayGrid {
    /// Rays to a row, and rows.
    pub size: [usize; 2],
    /// Each can be worked on by another thread.
    pub bands: Vec<RayBand>,
    directions: OnceLock<Vec<[f32; 3]>>,
}

/// Some whole rows.
pub(crate) struct RayBand {
    pub first_row: usize,
    pub rows: usize,
    pub groups: Vec<RayGroup>,
}

/// Neighbouring bundles that are cast together, and where each lies in the band.
pub(crate) struct RayGroup {
    pub bundles: Vec<RayBundle>,
    pub tiles: Vec<RayTile>,
}

/// Lanes that the grid does not fill repeat a ray.
pub(crate) struct RayTile {
    /// Where each ray is in its band, counted row by row.
    pub cells: [u32; BUNDLE],
    /// Its row in the band.
    pub rows: [f32; BUNDLE],
    /// Whether each four rays are side by side, so that their values can be moved together.
    is_in_fours: bool,
}

impl RayGrid {
    /// `pitch` is the widest angle between neighbours along a row, and between rows. A band has up to `most_rows`.
    ///
    /// Packets and bundles span about `aspect` times as wide an angle across the rows as along them, and
    /// groups the other way round.
    pub fn new(
        size: [usize; 2],
        pitch: [f64; 2],
        most_rows: usize,
        aspect: f64,
        direction: impl Fn([usize; 2]) -> Vector3<f64>,
    ) -> Self {
        let stretched = [pitch[0] * aspect, pitch[1]];
        let room = [size[0], size[1].min(most_rows)];
        let packet = squarest_tile(LANES, [1, 1], room, stretched);
        let shape = squarest_tile(LANES, packet, room, stretched);
        let widest = if size[0] == 1 { WIDEST_FAN } else { WIDEST_BUNDLE };
        let used = [0, 1].map(|axis| shape[axis].min(room[axis]).min((widest / pitch[axis]) as usize).max(1));
        let packets_across = shape[0] / packet[0];
        let within = |ray: usize| {
            let (index, lane) = (ray / LANES, ray % LANES);
            [
                index % packets_across * packet[0] + lane % packet[0],
                index / packets_across * packet[1] + lane / packet[0],
            ]
        };
        let tile = |first: [usize; 2], first_row: usize| {
            let last = [0, 1].map(|axis| (first[axis] + used[axis]).min(size[axis]) - 1);
            let cell = |ray: usize| [0, 1].map(|axis| (first[axis] + within(ray)[axis]).min(last[axis]));
            let rays = RayBundle::from_directions(|ray| direction(cell(ray)).normalize().cast());
            let tile = RayTile {
                is_in_fours: (0..BUNDLE)
                    .all(|ray| cell(ray) == [cell(ray / 4 * 4)[0] + ray % 4, cell(ray / 4 * 4)[1]]),
                cells: std::array::from_fn(|ray| {
                    ((cell(ray)[1] - first_row) * size[0] + cell(ray)[0]) as u32
                }),
                rows: std::array::from_fn(|ray| (cell(ray)[1] - first_row) as f32),
            };
            (rays, tile)
        };
        let widest = widest.max(WIDEST_GROUP);
        let most_tiles = [0, 1].map(|axis| {
            let allowed = ((widest / pitch[axis]) as usize).min([usize::MAX, most_rows][axis]) / used[axis];
            allowed.clamp(1, size[axis].div_ceil(used[axis]))
        });
        let tile_pitch = [pitch[0] * used[0] as f64 / aspect, pitch[1] * used[1] as f64];
        let tiles = squarest_tile(GROUP, [1, 1], most_tiles, tile_pitch);
        let span = [0, 1].map(|axis| tiles[axis].min(most_tiles[axis]) * used[axis]);
        let group = |first: [usize; 2]| {
            let [columns, rows] = [0, 1]
                .map(|axis| (first[axis]..size[axis].min(first[axis] + span[axis])).step_by(used[axis]));
            let corners = rows.flat_map(|row| columns.clone().map(move |column| [column, row]));
            let (bundles, tiles) = corners.map(|corner| tile(corner, first[1])).unzip();
            RayGroup { bundles, tiles }
        };
        let band = |first_row: usize| RayBand {
            first_row,
            rows: span[1].min(size[1] - first_row),
            groups: (0..size[0]).step_by(span[0]).map(|column| group([column, first_row])).collect(),
        };
        Self { size, bands: (0..size[1]).step_by(span[1]).map(band).collect(), directions: OnceLock::new() }
    }

    /// That of each ray, row by row.
    pub fn directions(&self) -> &[[f32; 3]] {
        // Not on all cores: a thread that waits for those takes up other work, which may come back here.
        self.directions.get_or_init(|| {
            let mut directions = vec![[0.0; 3]; self.size[0] * self.size[1]];
            for (directions, band) in directions.chunks_mut(self.band_length()).zip(&self.bands) {
                for (rays, tile) in band.groups.iter().flat_map(RayGroup::iter) {
                    tile.store(&std::array::from_fn(|ray| rays.direction(ray).into()), directions);
                }
            }
            directions
        })
    }

    /// The cells of every band but the last.
    pub fn band_length(&self) -> usize {
        self.size[0] * self.bands[0].rows
    }

    /// A value for each ray, row by row, worked out on all cores.
    ///
    /// `fill` stores those of a band. It has a `Scratch` that lasts for many bands.
    pub fn gather<T: Copy + Default + Send, Scratch: Default>(
        &self,
        fill: impl Fn(&mut Scratch, &RayBand, &mut [T]) + Sync,
    ) -> Vec<T> {
        let mut values = vec![T::default(); self.size[0] * self.size[1]];
        let least_bands = LEAST_SHARED_RAYS.div_ceil(self.band_length());
        let bands = values.par_chunks_mut(self.band_length()).zip(&self.bands).with_min_len(least_bands);
        bands.for_each_init(Box::default, |scratch: &mut Box<Scratch>, (values, band)| {
            fill(scratch, band, values)
        });
        values
    }
}

impl RayGroup {
    pub fn iter(&self) -> impl Iterator<Item = (&RayBundle, &RayTile)> {
        self.bundles.iter().zip(&self.tiles)
    }

    /// Puts the range of each ray in its place among those of the band.
    pub fn store_ranges(&self, hits: &[Hits], band: &mut [f32]) {
        self.tiles.iter().zip(hits).for_each(|(tile, hits)| tile.store(&hits.range, band));
    }
}

/// The first `count` of a buffer that only grows.
pub(crate) fn first<T: Default>(buffer: &mut Vec<T>, count: usize) -> &mut [T] {
    buffer.resize_with(count.max(buffer.len()), T::default);
    &mut buffer[..count]
}

impl RayTile {
    /// Puts a value for each ray in its place among those of the band.
    #[inline]
    pub fn store<T: Copy>(&self, values: &[T; BUNDLE], band: &mut [T]) {
        if self.is_in_fours {
            for (cells, values) in self.cells.as_chunks::<4>().0.iter().zip(values.as_chunks::<4>().0) {
                band[cells[0] as usize..][..4].copy_from_slice(values);
            }
        } else {
            self.cells.iter().zip(values).for_each(|(&cell, &value)| band[cell as usize] = value);
        }
    }
}

/// The columns and rows of `count` blocks of size `block`, arranged to span as even an angle as there is room for.
fn squarest_tile(count: usize, mut block: [usize; 2], room: [usize; 2], pitch: [f64; 2]) -> [usize; 2] {
    for _ in 0..count.ilog2() {
        let is_wider = block[0] as f64 * pitch[0] > block[1] as f64 * pitch[1];
        let grows_in_rows = block[1] < room[1] && (is_wider || block[0] >= room[0]);
        block[usize::from(grows_in_rows)] *= 2;
    }
    block
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ray_of_any_grid_is_cast_in_its_own_direction() {
        for (size, pitch, most_rows) in [
            ([1, 1], [1.0, 1.0], 9),
            ([37, 3], [0.17, 0.01], 9),
            ([5, 70], [0.02, 0.001], 3),
            ([1, 700], [0.0, 0.001], 999),
            ([100, 50], [0.01, 0.01], 999),
        ] {
            let direction = |[column, row]: [usize; 2]| Vector3::new(1.0, column as f64, row as f64);
            let grid = RayGrid::new(size, pitch, most_rows, 1.0, direction);
            let cast = grid.gather(|(), band, values| {
                for (rays, tile) in band.groups.iter().flat_map(RayGroup::iter) {
                    tile.store(&std::array::from_fn(|ray| rays.direction(ray)), values);
                }
            });
            assert!(cast.iter().map(|it| <[f32; 3]>::from(*it)).eq(grid.directions().iter().copied()));
            for (index, cast) in cast.into_iter().enumerate() {
                assert_eq!(cast, direction([index % size[0], index / size[0]]).normalize().cast());
            }
        }
    }
}

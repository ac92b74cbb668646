//! A sensor's rows and columns of rays, cut into the bundles that the world casts.

use nalgebra::Vector3;
use rayon::prelude::*;
use world::rays::{BUNDLE, LANES, Rays};

/// A bundle spans at most this angle each way, in radians: well within what the caster allows.
const WIDEST_BUNDLE: f64 = 0.9;

/// The rays of a sensor, a column or row apart by a roughly even angle.
pub(crate) struct RayGrid {
    size: [usize; 2],
    tiles: Vec<Tile>,
}

struct Tile {
    rays: Rays,
    /// The column and row of each ray. Lanes that the grid does not fill repeat a ray and have none.
    cells: [Option<[u16; 2]>; BUNDLE],
}

impl RayGrid {
    /// `size` is in columns and rows, and `pitch` is the widest angle between two of each.
    pub fn new(size: [usize; 2], pitch: [f64; 2], direction: impl Fn([usize; 2]) -> Vector3<f64>) -> Self {
        let packet = squarest(LANES, [1, 1], size, pitch);
        let shape = squarest(LANES, packet, size, pitch);
        let used = [0, 1].map(|axis| shape[axis].min((WIDEST_BUNDLE / pitch[axis]) as usize).max(1));
        let packets_across = shape[0] / packet[0];
        let within = |ray: usize| {
            let (index, lane) = (ray / LANES, ray % LANES);
            [
                index % packets_across * packet[0] + lane % packet[0],
                index / packets_across * packet[1] + lane / packet[0],
            ]
        };
        let tile = |first: [usize; 2]| {
            let last = [0, 1].map(|axis| (first[axis] + used[axis]).min(size[axis]) - 1);
            let wanted = |ray: usize| [0, 1].map(|axis| first[axis] + within(ray)[axis]);
            let cast = |ray: usize| [0, 1].map(|axis| wanted(ray)[axis].min(last[axis]));
            Tile {
                rays: Rays::from_directions(|ray| direction(cast(ray)).normalize().cast()),
                cells: std::array::from_fn(|ray| {
                    (cast(ray) == wanted(ray)).then(|| cast(ray).map(|index| index as u16))
                }),
            }
        };
        let firsts = (0..size[1])
            .step_by(used[1])
            .flat_map(|row| (0..size[0]).step_by(used[0]).map(move |column| [column, row]));
        Self { size, tiles: firsts.map(tile).collect() }
    }

    /// Turns each bundle into values on all cores, and lays them out with `index` of each column and row.
    pub fn gather<T: Copy + Default + Send>(
        &self,
        index: impl Fn([usize; 2]) -> usize,
        measure: impl Fn(&Rays) -> [T; BUNDLE] + Sync,
    ) -> Vec<T> {
        let measured: Vec<[T; BUNDLE]> = self.tiles.par_iter().map(|tile| measure(&tile.rays)).collect();
        let mut values = vec![T::default(); self.size[0] * self.size[1]];
        for (tile, measured) in self.tiles.iter().zip(&measured) {
            for (cell, &value) in tile.cells.iter().zip(measured) {
                if let Some(cell) = cell {
                    values[index(cell.map(usize::from))] = value;
                }
            }
        }
        values
    }
}

/// The columns and rows of `count` blocks of size `block`, arranged to span as even an angle as the grid allows.
fn squarest(count: usize, mut block: [usize; 2], size: [usize; 2], pitch: [f64; 2]) -> [usize; 2] {
    for _ in 0..count.ilog2() {
        let is_wider = block[0] as f64 * pitch[0] > block[1] as f64 * pitch[1];
        let grows_in_rows = block[1] < size[1] && (is_wider || block[0] >= size[0]);
        block[usize::from(grows_in_rows)] *= 2;
    }
    block
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ray_of_any_grid_is_cast_once_in_its_own_direction() {
        for (size, pitch) in [
            ([1, 1], [1.0, 1.0]),
            ([37, 3], [0.17, 0.01]),
            ([5, 70], [0.001, 0.02]),
            ([100, 50], [0.01, 0.01]),
        ] {
            let direction = |[column, row]: [usize; 2]| Vector3::new(1.0, column as f64, row as f64);
            let grid = RayGrid::new(size, pitch, direction);
            let cast = grid.gather(
                |[column, row]| row * size[0] + column,
                |rays| std::array::from_fn(|ray| rays.direction(ray)),
            );
            for (index, cast) in cast.into_iter().enumerate() {
                assert_eq!(cast, direction([index % size[0], index / size[0]]).normalize().cast());
            }
        }
    }
}

//! Randomness that is the same on every run.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// A source of random numbers.
pub type RandomStream = ChaCha8Rng;

/// The random stream of one named source. Adding another source leaves it as it was.
pub fn stream(seed: u64, name: &str) -> RandomStream {
    let key = blake3::Hasher::new().update(&seed.to_le_bytes()).update(name.as_bytes()).finalize();
    ChaCha8Rng::from_seed(key.into())
}

/// Smooth noise over the plane, between -1 and 1, that varies over about one unit of distance.
#[derive(Clone, Copy, Debug)]
pub struct SmoothNoise(pub u32);

impl SmoothNoise {
    /// The value at a point: random values at whole coordinates, blended with no kink.
    #[inline]
    pub fn at(self, x: f64, y: f64) -> f64 {
        let (column, across) = cell_and_blend(x);
        let (row, up) = cell_and_blend(y);
        let along = |row| {
            let left = self.lattice(column, row);
            left + (self.lattice(column + 1, row) - left) * across
        };
        let below = along(row);
        below + (along(row + 1) - below) * up
    }

    /// The value at whole coordinates, which owes nothing to its neighbours'.
    #[inline]
    pub fn lattice(self, column: i64, row: i64) -> f64 {
        // Odd multipliers with well-mixed bits, those of xxHash32.
        let mut hash =
            (column as u32).wrapping_mul(0x9E37_79B1) ^ (row as u32).wrapping_mul(0x85EB_CA77) ^ self.0;
        hash = (hash ^ (hash >> 15)).wrapping_mul(0xC2B2_AE3D);
        hash = (hash ^ (hash >> 13)).wrapping_mul(0x27D4_EB2F);
        f64::from(hash as i32) / f64::from(i32::MAX)
    }
}

#[inline]
fn cell_and_blend(coordinate: f64) -> (i64, f64) {
    let cell = coordinate as i64 - i64::from(coordinate < 0.0);
    let t = coordinate - cell as f64;
    (cell, t * t * (3.0 - 2.0 * t))
}

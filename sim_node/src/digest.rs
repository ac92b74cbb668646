//! A hash of everything that a run computed, by which two runs are shown to be the same.

use rayon::prelude::*;
use sensors::Measurement;
use twox_hash::XxHash3_128;
use world::Motion;

#[derive(Clone, Default)]
pub(crate) struct Digest(XxHash3_128);

impl Digest {
    pub fn add_motion(&mut self, motion: &Motion) {
        let mut bytes = [[0; 8]; 13];
        motion.components().enumerate().for_each(|(index, number)| bytes[index] = number.to_le_bytes());
        self.0.write(bytes.as_flattened());
    }

    /// Takes what [`hash_measurement`] has given.
    pub fn add_hashes(&mut self, hashes: &[u128]) {
        hashes.iter().for_each(|hash| self.0.write(&hash.to_le_bytes()));
    }

    pub fn to_hex(&self) -> String {
        format!("{:032x}", self.0.finish_128())
    }
}

/// Large clouds and pictures are hashed in parts, on all cores.
pub(crate) fn hash_measurement(measurement: &Measurement, hashes: &mut Vec<u128>) {
    measurement.feed(|bytes| {
        hashes.push(bytes.len() as u128);
        hashes.par_extend(bytes.par_chunks(1 << 20).map(XxHash3_128::oneshot));
    });
}

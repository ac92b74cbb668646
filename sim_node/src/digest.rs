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

    /// Large clouds and pictures are hashed in parts, on all cores.
    pub fn add_measurement(&mut self, measurement: &Measurement) {
        measurement.feed(|bytes| {
            let hashes: Vec<_> =
                bytes.par_chunks(1 << 20).map(|part| XxHash3_128::oneshot(part).to_le_bytes()).collect();
            self.0.write(&(bytes.len() as u64).to_le_bytes());
            self.0.write(hashes.as_flattened());
        });
    }

    pub fn to_hex(&self) -> String {
        format!("{:032x}", self.0.finish_128())
    }
}

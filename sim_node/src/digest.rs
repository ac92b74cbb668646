//! A hash of everything that a run computed, by which two runs are shown to be the same.

use rayon::prelude::*;
use sensors::Measurement;
use twox_hash::XxHash3_128;
use world::Motion;

#[derive(Clone, Default)]
pub(crate) struct Digest(blake3::Hasher);

impl Digest {
    pub fn add_motion(&mut self, motion: &Motion) {
        for component in motion.components() {
            self.0.update(&component.to_le_bytes());
        }
    }

    /// Clouds and pictures come by the megabyte, so a faster hash goes over them first, on all cores.
    pub fn add_measurement(&mut self, measurement: &Measurement) {
        measurement.feed(|bytes| {
            let hashes: Vec<_> =
                bytes.par_chunks(1 << 18).map(|part| XxHash3_128::oneshot(part).to_le_bytes()).collect();
            self.0.update(&(bytes.len() as u64).to_le_bytes()).update(hashes.as_flattened());
        });
    }

    pub fn to_hex(&self) -> String {
        self.0.finalize().to_hex()[..32].into()
    }
}

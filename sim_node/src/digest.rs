//! A hash of everything that a run computed, by which two runs are shown to be the same.

use sensors::Measurement;
use twox_hash::XxHash3_128;
use world::Motion;

#[derive(Default)]
pub(crate) struct Digest(blake3::Hasher);

impl Digest {
    pub fn add_motion(&mut self, motion: &Motion) {
        for component in motion.components() {
            self.0.update(&component.to_le_bytes());
        }
    }

    /// Clouds and pictures come by the megabyte, so a faster hash goes over them first.
    pub fn add_measurement(&mut self, measurement: &Measurement) {
        measurement.feed(|bytes| _ = self.0.update(&XxHash3_128::oneshot(bytes).to_le_bytes()));
    }

    pub fn to_hex(&self) -> String {
        self.0.finalize().to_hex()[..32].into()
    }
}

//! A hash of everything that a run computed, by which two runs are shown to be the same.

use sensors::Measurement;
use world::Motion;

#[derive(Default)]
pub(crate) struct Digest(blake3::Hasher);

impl Digest {
    pub fn add_motion(&mut self, motion: &Motion) {
        for component in motion.components() {
            self.0.update(&component.to_le_bytes());
        }
    }

    pub fn add_measurement(&mut self, measurement: &Measurement) {
        measurement.feed(|bytes| _ = self.0.update(bytes));
    }

    pub fn to_hex(&self) -> String {
        self.0.finalize().to_hex()[..32].into()
    }
}

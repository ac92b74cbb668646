//! One array of an observation.

use serde::Serialize;

/// The bounds of what has none of its own. Gymnasium warns of infinite ones.
pub(crate) const ANY: [f32; 2] = [-1e9, 1e9];

/// Its name, its shape and its type, which are the same in every step.
#[derive(Clone, Debug, Serialize)]
pub struct ObservationField {
    /// A sensor's is named like its topic, without the vehicle.
    pub name: String,
    /// Rows first.
    pub shape: Vec<usize>,
    /// As NumPy calls it.
    pub dtype: &'static str,
    /// No value is below the first or above the second.
    pub bounds: [f32; 2],
}

impl ObservationField {
    pub(crate) fn numbers(name: &str, shape: &[usize], bounds: [f32; 2]) -> Self {
        Self { name: name.into(), shape: shape.into(), dtype: "float32", bounds }
    }

    pub(crate) fn bytes(name: &str, shape: &[usize]) -> Self {
        Self { dtype: "uint8", ..Self::numbers(name, shape, [0.0, 255.0]) }
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.shape.iter().product::<usize>() * if self.dtype == "uint8" { 1 } else { size_of::<f32>() }
    }

    /// Replaces the values. They are put within the bounds, and NaN, which is a lost measurement, becomes zero.
    pub(crate) fn write(&self, values: impl IntoIterator<Item = f32>, bytes: &mut Vec<u8>) {
        let [low, high] = self.bounds;
        bytes.clear();
        bytes.extend(
            values
                .into_iter()
                .flat_map(|it| (if it.is_nan() { 0.0 } else { it }).clamp(low, high).to_ne_bytes()),
        );
    }
}

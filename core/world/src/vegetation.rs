//! Plants that yield: the force that bends their stems, and which of them have been pushed over.

use std::sync::Arc;

use crate::World;
use crate::objects::Object;

/// What [`Object::stem_strength`] is for so many stems of a diameter, by the override model of MAVS.
pub fn stem_strength(diameter: f64, count: f64) -> f32 {
    let centimetres = 100.0 * diameter;
    // Thin stems are twice as strong for their size.
    let factor = 2.0 - 1.0 / (1.0 + libm::exp(-5.0 * (centimetres - 2.5)));
    (count * factor * centimetres.powi(3)) as f32
}

impl Object {
    /// Of its top above its foot.
    pub fn height(&self) -> f64 {
        f64::from(self.mesh.bounds().max.z) * self.scale
    }

    /// The force that pushes it over at a height above the ground; `None` if it is no plant that yields.
    pub fn override_force(&self, height: f64) -> Option<f64> {
        let per_strength = || 10.86 - 5.34 * height.min(self.height()).min(1.5);
        (self.stem_strength > 0.0).then(|| f64::from(self.stem_strength) * per_strength())
    }

    /// How far a vehicle must push a plant to lay it flat. NRMM's work of overriding is the force over about a metre.
    pub fn override_distance(&self) -> f64 {
        self.height().min(1.0)
    }
}

impl World {
    /// Whether an object is a plant that has been pushed over.
    #[inline]
    pub fn is_flattened(&self, object: &Object) -> bool {
        object.stem_strength > 0.0 && self.flattened.contains(&object.id)
    }

    /// How much lower an object's mesh is drawn, because it has been pushed over.
    #[inline]
    pub fn flattened_by(&self, object: &Object) -> f64 {
        if self.is_flattened(object) { object.height() - 0.15 * object.height().min(1.0) } else { 0.0 }
    }

    /// Lays the plant with this id flat, for good.
    pub fn flatten(&mut self, id: u32) {
        Arc::make_mut(&mut self.flattened).insert(id);
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Isometry3;

    use super::*;
    use crate::objects::ObjectClass;
    use crate::objects::models::BuiltInModel;

    #[test]
    fn stems_of_1_5_and_10_cm_take_the_forces_that_mavs_gives() {
        let tree = Object::new(
            ObjectClass::Tree,
            BuiltInModel::named("conifer").unwrap().mesh(0),
            Isometry3::identity(),
        );
        for (diameter, force) in [(0.01, 16.4), (0.05, 1024.0), (0.1, 8190.0)] {
            let tree = Object { stem_strength: stem_strength(diameter, 1.0), ..tree.clone() };
            approx::assert_relative_eq!(tree.override_force(0.5).unwrap(), force, max_relative = 0.003);
        }
    }
}

//! A vehicle's `robot_description`.

use std::f64::consts::FRAC_PI_2;

use missions::VehiclePlan;
use nalgebra::{Point3, center};

/// URDF with one link: the box round the body, and the wheels where they are at rest.
/// Names need no escaping, since they are fit for ROS.
pub(super) fn urdf(plan: &VehiclePlan, base_link: &str) -> String {
    let part = |centre: Point3<f64>, roll: f64, shape: String, material: &str| {
        let origin =
            format!(r#"<origin xyz="{:.3} {:.3} {:.3}" rpy="{roll} 0 0"/>"#, centre.x, centre.y, centre.z);
        let shape = format!("{origin}<geometry>{shape}</geometry>");
        format!(
            "    <visual>{shape}<material name=\"{material}\"/></visual>\n    <collision>{shape}</collision>\n"
        )
    };
    let [min, max] = plan.start.body_bounds();
    let size = max - min;
    let mut parts = part(
        center(&min, &max),
        0.0,
        format!(r#"<box size="{:.3} {:.3} {:.3}"/>"#, size.x, size.y, size.z),
        "body",
    );
    let tyre = plan.start.as_ground().map(|vehicle| &vehicle.model().spec().tyre);
    parts.extend(plan.start.wheels().zip(tyre.into_iter().cycle()).map(|(wheel, tyre)| {
        let shape = format!(r#"<cylinder radius="{}" length="{}"/>"#, *tyre.radius, *tyre.width);
        part(wheel.body_from_wheel.translation.vector.into(), FRAC_PI_2, shape, "tyre")
    }));
    format!(
        r#"<?xml version="1.0"?>
<robot name="{}">
  <material name="body"><color rgba="0.54 0.48 0.33 1"/></material>
  <material name="tyre"><color rgba="0.1 0.1 0.1 1"/></material>
  <link name="{base_link}">
{parts}  </link>
</robot>
"#,
        plan.name
    )
}

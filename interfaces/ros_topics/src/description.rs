//! What a stack is told of its vehicle: `robot_description` and `limits`.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Point3, center};
use scenario::{Action, Mission, VehiclePlan};
use serde_json::json;
use tasks::Order;
use vehicles::{GroundVehicle, TwistController};

/// JSON from which a stack can set up its planner and controller.
pub(super) fn limits(mission: &Mission, index: usize, vehicle: &GroundVehicle) -> String {
    let (plan, model) = (&mission.vehicles[index], vehicle.model());
    let [min, max] = plan.start.bounds_with_wheels().map(|corner| corner.map(|it| (it * 1e3).round() / 1e3));
    let ordered = mission.actions().filter_map(|action| match action {
        Action::Order(own, Order::Speed(speed)) if *own == index => Some(*speed),
        _ => None,
    });
    let [acceleration, braking] = TwistController::acceleration_limits(vehicle);
    let top_speed = model.governed_speed(usize::MAX);
    let speed = ordered.fold(plan.speed, f64::max).min(top_speed);
    let limits = json!({
        "footprint": [[max.x, max.y], [min.x, max.y], [min.x, min.y], [max.x, min.y]],
        "turning_radius": model.max_curvature().map_or(0.0, |it| libm::hypot(1.0 / it, model.pivot_x())),
        "top_speed": top_speed,
        "mission_speed": speed,
        "yaw_rate": model.max_yaw_rate(speed),
        "acceleration": acceleration,
        "braking": braking,
    });
    limits.to_string()
}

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
    let tyre = plan.start.tyre_size();
    parts.extend(plan.start.wheels().zip(tyre.into_iter().cycle()).map(|(wheel, tyre)| {
        let shape = format!(r#"<cylinder radius="{}" length="{}"/>"#, tyre.radius, tyre.width);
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

//! What a stack is told of its vehicle: `robot_description` and `limits`.

use std::f64::consts::FRAC_PI_2;

use nalgebra::{Vector3, center};
use quick_xml::Writer;
use quick_xml::events::{BytesStart, Event};
use scenario::{Scenario, VehiclePlan};
use serde_json::json;
use vehicles::{GroundVehicle, TwistController};

use super::frames::VehicleFrames;

/// JSON from which a stack can set up its planner and controller.
pub(super) fn limits(scenario: &Scenario, frames: &VehicleFrames, vehicle: &GroundVehicle) -> String {
    let index = frames.vehicle;
    let (plan, model) = (&scenario.vehicles[index], vehicle.model());
    let [min, max] = plan.start.bounds_with_wheels().map(|corner| corner.map(|it| (it * 1e3).round() / 1e3));
    let [acceleration, braking] = TwistController::acceleration_limits(vehicle);
    let top_speed = model.top_speed();
    let speed = scenario.highest_speed(index).min(top_speed);
    let limits = json!({
        "footprint": [[max.x, max.y], [min.x, max.y], [min.x, min.y], [max.x, min.y]],
        "turning_radius": model.max_curvature().map_or(0.0, |it| libm::hypot(1.0 / it, model.pivot_x())),
        "top_speed": top_speed,
        "mission_speed": speed,
        "yaw_rate": model.max_yaw_rate(speed),
        "acceleration": acceleration,
        "braking": braking,
        "base_frame": frames.base_link,
        "root_frame": frames.base,
    });
    limits.to_string()
}

/// URDF with one link: the box round the body, and the wheels where they are at rest.
pub(super) fn urdf(plan: &VehiclePlan, base_link: &str) -> String {
    let [min, max] = plan.start.body_bounds();
    let triple = |numbers: Vector3<f64>| format!("{:.3} {:.3} {:.3}", numbers.x, numbers.y, numbers.z);
    let body = BytesStart::new("box").with_attributes([("size", triple(max - min).as_str())]);
    let mut parts = vec![(center(&min, &max).coords, 0.0, body, "body")];
    for (wheel, tyre) in plan.start.wheels().zip(plan.start.tyre_size().into_iter().cycle()) {
        let [radius, length] = [tyre.radius, tyre.width].map(|it| it.to_string());
        let shape = BytesStart::new("cylinder").with_attributes([("radius", &*radius), ("length", &*length)]);
        parts.push((wheel.body_from_wheel.translation.vector, FRAC_PI_2, shape, "tyre"));
    }
    let write_link = |link: &mut Writer<Vec<u8>>| {
        for (centre, roll, shape, material) in &parts {
            for role in ["visual", "collision"] {
                link.create_element(role).write_inner_content(|part| {
                    let (xyz, rpy) = (triple(*centre), format!("{roll} 0 0"));
                    part.create_element("origin")
                        .with_attributes([("xyz", &*xyz), ("rpy", &*rpy)])
                        .write_empty()?;
                    part.create_element("geometry")
                        .write_inner_content(|it| it.write_event(Event::Empty(shape.clone())))?;
                    if role == "visual" {
                        part.create_element("material").with_attribute(("name", *material)).write_empty()?;
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    };
    let mut out = Writer::new_with_indent(Vec::new(), b' ', 2);
    let written = out
        .create_element("robot")
        .with_attribute(("name", plan.name.as_str()))
        .write_inner_content(|robot| {
            for (name, rgba) in [("body", "0.54 0.48 0.33 1"), ("tyre", "0.1 0.1 0.1 1")] {
                let material = robot.create_element("material").with_attribute(("name", name));
                material.write_inner_content(|it| {
                    it.create_element("color").with_attribute(("rgba", rgba)).write_empty().map(drop)
                })?;
            }
            robot
                .create_element("link")
                .with_attribute(("name", base_link))
                .write_inner_content(write_link)
                .map(drop)
        });
    written.expect("writing to memory cannot fail");
    String::from_utf8(out.into_inner()).expect("all that was written is text")
}

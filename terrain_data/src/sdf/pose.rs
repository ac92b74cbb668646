//! The poses of SDF, each of which is relative to its parent or to a named frame.

use config::{InputError, xml};
use nalgebra::{Isometry3, Quaternion, UnitQuaternion};
use roxmltree::Node;

use super::{Source, is_true, name_of, own_numbers};

/// The pose of an element in its model or its world. `None` if nothing says where it is.
pub(super) fn in_scope(
    source: Source,
    element: Node,
    scope: Node,
) -> Result<Option<Isometry3<f64>>, InputError> {
    const LONGEST_CHAIN: usize = 64;
    let (mut current, mut whole) = (element, None);
    for _ in 0..LONGEST_CHAIN {
        let pose = xml::child(current, "pose");
        if let Some(pose) = pose {
            whole = Some(parse(source, pose)? * whole.unwrap_or_else(Isometry3::identity));
        }
        let given = pose.and_then(|pose| pose.attribute("relative_to")).filter(|name| !name.is_empty());
        let usual = || match current.tag_name().name() {
            "frame" => current.attribute("attached_to").map(String::from),
            "joint" => xml::child(current, "child").map(xml::text),
            _ => None,
        };
        current = match given.map(String::from).or_else(usual).filter(|name| !name.is_empty()).as_deref() {
            None => current.parent().unwrap_or(scope),
            Some("world" | "__model__") => scope,
            Some(name) => {
                let is_frame = |it: &Node| {
                    ["link", "joint", "frame", "model", "include"].contains(&it.tag_name().name())
                };
                scope.children().filter(is_frame).find(|it| name_of(*it) == name).ok_or_else(|| {
                    let error = source.file.place(current).error(format!("there is no frame `{name}` beside this"));
                    error.help("name a link, a joint, a frame or a model; frames inside other models are not supported")
                })?
            }
        };
        if current == scope {
            return Ok(whole);
        }
    }
    Err(source.file.place(element).error("this pose is relative to itself").help("check each `relative_to`"))
}

pub(super) fn parse(source: Source, pose: Node) -> Result<Isometry3<f64>, InputError> {
    if xml::text(pose).is_empty() {
        return Ok(Isometry3::identity());
    }
    if pose.attribute("rotation_format") == Some("quat_xyzw") {
        let [x, y, z, i, j, k, w] = own_numbers(source, pose)?;
        let rotation = UnitQuaternion::try_new(Quaternion::new(w, i, j, k), 1e-9).unwrap_or_default();
        return Ok(Isometry3::from_parts([x, y, z].into(), rotation));
    }
    let [x, y, z, angles @ ..] = own_numbers::<6>(source, pose)?;
    let [roll, pitch, yaw] =
        if pose.attribute("degrees").is_some_and(is_true) { angles.map(f64::to_radians) } else { angles };
    Ok(Isometry3::from_parts([x, y, z].into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw)))
}

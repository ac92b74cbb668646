//! Circular arcs as straight pieces.

use std::f64::consts::TAU;

use nalgebra::Vector2;

use super::Vertex;

/// In radians. A piece is then within 0.015 % of the radius from its arc.
const STEP: f64 = TAU / 180.0;

/// Of a string of arcs, each through three points, of which the last starts the next.
pub(super) fn straighten(points: &[Vertex]) -> Vec<Vertex> {
    let mut line: Vec<Vertex> = points.iter().take(1).copied().collect();
    for three in points.windows(3).step_by(2) {
        line.extend(between(three[0], three[1], three[2]).unwrap_or(vec![three[1]]));
        line.push(three[2]);
    }
    line
}

/// The points between an arc's ends. `None` if it is straight.
fn between(start: Vertex, middle: Vertex, end: Vertex) -> Option<Vec<Vertex>> {
    let [to_middle, to_end] = [middle, end].map(|point| point.xy() - start.xy());
    let (turn, is_circle) = (to_middle.perp(&to_end), to_end == Vector2::zeros());
    let centre = if is_circle {
        to_middle / 2.0
    } else {
        let across = to_middle * to_end.norm_squared() - to_end * to_middle.norm_squared();
        Vector2::new(-across.y, across.x) / (2.0 * turn)
    };
    let [first, last] = [-centre, to_end - centre].map(|spoke| libm::atan2(spoke.y, spoke.x));
    let way = if turn < 0.0 { -1.0 } else { 1.0 };
    let sweep = if is_circle { TAU } else { (way * (last - first)).rem_euclid(TAU) };
    let steps = (sweep / STEP).ceil();
    let point = |step: u32| {
        let share = f64::from(step) / steps;
        let (sin, cos) = libm::sincos(first + way * sweep * share);
        start + (centre + Vector2::new(cos, sin) * centre.norm()).push((end.z - start.z) * share)
    };
    centre.norm().is_finite().then(|| (1..steps as u32).map(point).collect())
}

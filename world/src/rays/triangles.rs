//! Meeting a beam with sixteen triangles at a time.
//!
//! The rays of a central or a parallel pencil are points of a *screen*: their slopes, or their offsets. On it a
//! triangle is three half-planes and its depth is one more plane, as in a rasteriser (Olano and Greer, 1997). Skew
//! rays nearly are, which is enough to cull by; then they take the shear test of Woop, Benthin and Wald (2013).
//! Both tests are watertight: the two triangles on an edge compute exactly opposite numbers for it.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::Target;
use super::beam::{Beam, FAR_AWAY};
use super::bundle::Pencil;
use super::frusta::SIDES;
use super::lanes::{Lanes, Vectors, cross, difference, scaled};

/// Sixteen triangles in the beam's axes, which are the faces of `target` from `first_face` on. NaN is never hit.
pub(super) struct Triangles<S: Simd> {
    pub corners: [Vectors<S>; 3],
    pub target: Target,
    pub first_face: u32,
}

/// The boxes of sixteen triangles, on the screen and in depth.
struct Extents<S: Simd> {
    /// For each of the [`SIDES`], how far out a packet must reach to touch the triangle.
    needed: [f32x16<S>; 4],
    nearest: f32x16<S>,
    furthest: f32x16<S>,
}

/// Sixteen triangles on the screen, as functions `first * u + second * v + third`.
struct Screened<S: Simd> {
    /// Inside, none is negative.
    edges: [Vectors<S>; 3],
    /// Depth for a parallel pencil, and its inverse for a central one.
    depth: Vectors<S>,
}

impl<S: Simd> Beam<S> {
    /// Both sides of a triangle can be hit.
    #[inline(always)]
    pub fn meet_triangles(&mut self, packets: Lanes, triangles: &Triangles<S>) {
        let (extents, may_be_met) = self.extents(triangles);
        let may_be_met = Lanes(may_be_met.to_bitmask());
        if may_be_met.is_empty() {
            return;
        }
        let [first, second, third, fourth] = self.packet_sides;
        let reach = match self.pencil {
            Pencil::Parallel => [first.offset, second.offset, third.offset, fourth.offset],
            _ => [first.slope, second.slope, third.slope, fourth.slope],
        };
        let mut has_tried = false;
        if self.pencil == Pencil::Skew {
            for triangle in may_be_met {
                for packet in Lanes(packets.0 & self.packets_in_box(&reach, &extents, triangle).to_bitmask())
                {
                    let (is_inside, depth) = self.shear_test(packet, &triangles.corners, triangle);
                    self.keep(packet, is_inside, depth, triangles, triangle);
                    has_tried = true;
                }
            }
        } else {
            let screened = self.screened(&triangles.corners);
            for triangle in may_be_met {
                let may_hit = self.packets_in_box(&reach, &extents, triangle)
                    & packets_in_edges(&reach, &screened, triangle);
                for packet in Lanes(packets.0 & may_hit.to_bitmask()) {
                    let (is_inside, depth) = self.screen_test(packet, &screened, triangle);
                    // Seen edge on, a triangle's plane says little.
                    let depth = depth
                        .simd_gt(extents.nearest[triangle])
                        .select(depth, f32x16::splat(self.simd, extents.nearest[triangle]));
                    self.keep(packet, is_inside, depth.min(extents.furthest[triangle]), triangles, triangle);
                    has_tried = true;
                }
            }
        }
        if has_tried {
            self.refresh_far();
        }
    }

    /// Also gives the triangles that the bundle may meet.
    #[inline(always)]
    fn extents(&self, triangles: &Triangles<S>) -> (Extents<S>, mask32x16<S>) {
        /// A corner with less depth than this, in metres, may be anywhere on the screen.
        const AT_THE_APEX: f32 = 1e-3;
        let [a, b, c] = triangles.corners;
        let (nearest, furthest) = (a[2].min(b[2]).min(c[2]), a[2].max(b[2]).max(c[2]));
        let mut may_be_met =
            !(a[2] + b[2] + c[2]).is_nan() & nearest.simd_lt(self.bundle_far) & furthest.simd_gt(0.0);
        let mut needed = [nearest; 4];
        if self.pencil == Pencil::Parallel {
            for (index, (axis, sign)) in SIDES.into_iter().enumerate() {
                needed[index] = (a[axis] * sign).min(b[axis] * sign).min(c[axis] * sign);
                may_be_met &= needed[index].simd_le(self.bundle_sides[index].offset);
            }
            if self.is_shadow && triangles.target == Target::GROUND {
                // From above the ground, a ray can go in only where that is turned towards it.
                may_be_met &= cross(difference(b, a), difference(c, a))[2].simd_lt(0.0);
            }
            return (Extents { needed, nearest, furthest }, may_be_met);
        }
        let (one, is_unbounded) = (f32x16::splat(self.simd, 1.0), nearest.simd_lt(AT_THE_APEX));
        let inverse = [one / a[2], one / b[2], one / c[2]];
        for (index, (axis, sign)) in SIDES.into_iter().enumerate() {
            let side = self.bundle_sides[index];
            let beyond =
                [a[axis] * sign - side.offset, b[axis] * sign - side.offset, c[axis] * sign - side.offset];
            let least = (beyond[0] * inverse[0]).min(beyond[1] * inverse[1]).min(beyond[2] * inverse[2]);
            needed[index] = is_unbounded.select(one * -FAR_AWAY, least);
            may_be_met &= needed[index].simd_le(side.slope);
            if is_unbounded.any_true() {
                may_be_met &= beyond[0].simd_le(side.slope * a[2])
                    | beyond[1].simd_le(side.slope * b[2])
                    | beyond[2].simd_le(side.slope * c[2]);
            }
        }
        (Extents { needed, nearest, furthest }, may_be_met)
    }

    #[inline(always)]
    fn packets_in_box(
        &self,
        reach: &[f32x16<S>; 4],
        Extents { needed, nearest, .. }: &Extents<S>,
        triangle: usize,
    ) -> mask32x16<S> {
        self.packet_far.simd_gt(nearest[triangle])
            & reach[0].simd_ge(needed[0][triangle])
            & reach[1].simd_ge(needed[1][triangle])
            & reach[2].simd_ge(needed[2][triangle])
            & reach[3].simd_ge(needed[3][triangle])
    }

    #[inline(always)]
    fn screened(&self, &[a, b, c]: &[Vectors<S>; 3]) -> Screened<S> {
        let one = f32x16::splat(self.simd, 1.0);
        let normal = cross(difference(b, a), difference(c, a));
        let level = normal[0] * a[0] + normal[1] * a[1] + normal[2] * a[2];
        let ([a, b, c], facing, depth) = match self.pencil {
            Pencil::Parallel => (
                [[a[0], a[1], one], [b[0], b[1], one], [c[0], c[1], one]],
                normal[2],
                [-normal[0], -normal[1], level],
            ),
            _ => ([a, b, c], level, normal),
        };
        let side = one.copysign(facing);
        Screened {
            edges: [scaled(edge(a, b), side), scaled(edge(b, c), side), scaled(edge(c, a), side)],
            depth: scaled(depth, one / facing),
        }
    }

    #[inline(always)]
    fn screen_test(
        &self,
        packet: usize,
        Screened { edges, depth }: &Screened<S>,
        triangle: usize,
    ) -> (mask32x16<S>, f32x16<S>) {
        let screen = if self.pencil == Pencil::Parallel { &self.offset } else { &self.slope };
        let at = [screen[0][packet], screen[1][packet]];
        let is_inside = evaluate(&edges[0], triangle, at).simd_ge(0.0)
            & evaluate(&edges[1], triangle, at).simd_ge(0.0)
            & evaluate(&edges[2], triangle, at).simd_ge(0.0);
        let depth = evaluate(depth, triangle, at);
        (
            is_inside,
            if self.pencil == Pencil::Parallel { depth } else { f32x16::splat(self.simd, 1.0) / depth },
        )
    }

    /// Shears the triangle so that the ray is the depth axis, and sees on which side of each edge that passes.
    #[inline(always)]
    fn shear_test(
        &self,
        packet: usize,
        [a, b, c]: &[Vectors<S>; 3],
        triangle: usize,
    ) -> (mask32x16<S>, f32x16<S>) {
        let sheared = [
            self.shear(packet, a, triangle),
            self.shear(packet, b, triangle),
            self.shear(packet, c, triangle),
        ];
        let (of_a, of_b, of_c) =
            (area(sheared[1], sheared[2]), area(sheared[2], sheared[0]), area(sheared[0], sheared[1]));
        let is_inside = of_a.min(of_b).min(of_c).simd_ge(0.0) | of_a.max(of_b).max(of_c).simd_le(0.0);
        (
            is_inside,
            (of_a * a[2][triangle] + of_b * b[2][triangle] + of_c * c[2][triangle]) / (of_a + of_b + of_c),
        )
    }

    #[inline(always)]
    fn shear(&self, packet: usize, [first, second, depth]: &Vectors<S>, lane: usize) -> [f32x16<S>; 2] {
        [
            self.offset[0][packet] + self.slope[0][packet] * depth[lane] - first[lane],
            self.offset[1][packet] + self.slope[1][packet] * depth[lane] - second[lane],
        ]
    }

    #[inline(always)]
    fn keep(
        &mut self,
        packet: usize,
        is_inside: mask32x16<S>,
        depth: f32x16<S>,
        triangles: &Triangles<S>,
        triangle: usize,
    ) {
        let is_hit = is_inside & depth.simd_gt(self.near[packet]) & depth.simd_lt(self.far[packet]);
        self.target[packet] =
            is_hit.select(u32x16::splat(self.simd, triangles.target.0), self.target[packet]);
        if self.is_shadow {
            self.far[packet] = is_hit.select(f32x16::splat(self.simd, -FAR_AWAY), self.far[packet]);
        } else {
            self.far[packet] = is_hit.select(depth, self.far[packet]);
            self.face[packet] = is_hit
                .select(u32x16::splat(self.simd, triangles.first_face | triangle as u32), self.face[packet]);
        }
    }
}

/// Twice `from × to`, in a form that keeps its digits for a short edge far away.
#[inline(always)]
fn edge<S: Simd>(from: Vectors<S>, to: Vectors<S>) -> Vectors<S> {
    cross([from[0] + to[0], from[1] + to[1], from[2] + to[2]], difference(to, from))
}

#[inline(always)]
fn evaluate<S: Simd>(
    [first, second, third]: &Vectors<S>,
    triangle: usize,
    [u, v]: [f32x16<S>; 2],
) -> f32x16<S> {
    u * first[triangle] + v * second[triangle] + third[triangle]
}

/// The packets whose rectangles on the screen have a corner inside each edge.
#[inline(always)]
fn packets_in_edges<S: Simd>(
    reach: &[f32x16<S>; 4],
    screened: &Screened<S>,
    triangle: usize,
) -> mask32x16<S> {
    let mut is_inside = mask32x16::splat(reach[0].simd, true);
    for [first, second, third] in &screened.edges {
        let (first, second) = (first[triangle], second[triangle]);
        let best = (reach[0] * first).max(reach[1] * -first) + (reach[2] * second).max(reach[3] * -second);
        is_inside &= (best + third[triangle]).simd_ge(0.0);
    }
    is_inside
}

#[inline(always)]
fn area<S: Simd>(a: [f32x16<S>; 2], b: [f32x16<S>; 2]) -> f32x16<S> {
    a[0] * b[1] - a[1] * b[0]
}

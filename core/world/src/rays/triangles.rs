//! Meeting a beam with sixteen triangles at a time.
//!
//! The rays of a central or a parallel pencil are points of a *screen*: their slopes, or their offsets. On it a
//! triangle is three half-planes and its depth is one more plane, as in a rasteriser (Olano and Greer, 1997). Skew
//! rays nearly are, which is enough to cull by; then they take the shear test of Woop, Benthin and Wald (2013).
//! Both tests are watertight: the two triangles on an edge compute exactly opposite numbers for it.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::Target;
use super::bundle::RayBundleKind;
use super::lanes::{SetBitIndices, SimdVectors, cross, difference, scaled};
use super::traversal::{BundleTraversal, FAR_AWAY, SIDES};
use crate::LANES;

/// Sixteen triangles in the beam's axes. NaN is never hit.
pub(super) struct SimdTriangles<S: Simd> {
    pub corners: [SimdVectors<S>; 3],
    pub target: Target,
    /// What [`super::Hits`] will know each by.
    pub faces: u32x16<S>,
}

/// The boxes of sixteen triangles, on the screen and in depth.
struct ScreenBounds<S: Simd> {
    /// For each of the [`SIDES`], how far out a packet must reach to touch the triangle.
    needed: [f32x16<S>; 4],
    nearest: f32x16<S>,
    furthest: f32x16<S>,
}

/// Sixteen triangles on the screen, as functions `first * u + second * v + third`.
struct ProjectedTriangles<S: Simd> {
    /// Inside, none is negative.
    edges: [SimdVectors<S>; 3],
    /// Depth for a parallel pencil, and its inverse for a central one.
    depth: SimdVectors<S>,
}

/// For each packet, a bit for each triangle that it may meet.
type PacketTriangleMask = [u32; LANES];

impl<S: Simd> BundleTraversal<S> {
    /// Both sides of a triangle can be hit.
    #[inline(always)]
    pub fn meet_triangles(&mut self, packets: SetBitIndices, triangles: &SimdTriangles<S>) {
        let (extents, may_be_met) = self.extents(triangles);
        let may_be_met = SetBitIndices(may_be_met.to_bitmask());
        if may_be_met.is_empty() {
            return;
        }
        let (packets, pairs) = self.pair(packets, may_be_met, &extents);
        if packets.is_empty() {
            return;
        }
        if self.shape == RayBundleKind::Skew {
            for packet in packets {
                let mut nearest = self.nearest(packet);
                for triangle in SetBitIndices(pairs[packet].into()) {
                    let (is_inside, depth) = self.shear_test(packet, &triangles.corners, triangle);
                    nearest.consider(is_inside, depth, triangles.faces[triangle]);
                }
                self.keep(packet, &nearest, triangles.target);
            }
        } else {
            let screened = self.screened(&triangles.corners);
            for packet in packets {
                let mut nearest = self.nearest(packet);
                let in_edges = self.in_edges(packet, &screened).to_bitmask();
                for triangle in SetBitIndices(u64::from(pairs[packet]) & in_edges) {
                    let (is_inside, depth) = self.screen_test(packet, &screened, triangle);
                    // Seen edge on, a triangle's plane says little.
                    let depth = depth
                        .simd_gt(extents.nearest[triangle])
                        .select(depth, f32x16::splat(self.simd, extents.nearest[triangle]));
                    nearest.consider(
                        is_inside,
                        depth.min(extents.furthest[triangle]),
                        triangles.faces[triangle],
                    );
                }
                self.keep(packet, &nearest, triangles.target);
            }
        }
        self.bundle_far = self.packet_far.reduce_max();
    }

    /// Also gives the triangles that the bundle may meet.
    #[inline(always)]
    fn extents(&self, triangles: &SimdTriangles<S>) -> (ScreenBounds<S>, mask32x16<S>) {
        /// A corner with less depth than this, in metres, may be anywhere on the screen.
        const AT_THE_APEX: f32 = 1e-3;
        let [a, b, c] = triangles.corners;
        let (nearest, furthest) = (a[2].min(b[2]).min(c[2]), a[2].max(b[2]).max(c[2]));
        let mut may_be_met =
            !(a[2] + b[2] + c[2]).is_nan() & nearest.simd_lt(self.bundle_far) & furthest.simd_gt(0.0);
        let mut needed = [nearest; 4];
        if self.shape == RayBundleKind::Parallel {
            for (index, (axis, sign)) in SIDES.into_iter().enumerate() {
                needed[index] = (a[axis] * sign).min(b[axis] * sign).min(c[axis] * sign);
                may_be_met &= needed[index].simd_le(self.bundle_sides[index].offset);
            }
            if self.is_shadow && triangles.target == Target::GROUND {
                // From above the ground, a ray can go in only where that is turned towards it.
                may_be_met &= cross(difference(b, a), difference(c, a))[2].simd_lt(0.0);
            }
            return (ScreenBounds { needed, nearest, furthest }, may_be_met);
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
        (ScreenBounds { needed, nearest, furthest }, may_be_met)
    }

    /// How far each packet reaches towards each of the [`SIDES`] of the screen.
    #[inline(always)]
    fn reach(&self, side: usize) -> &f32x16<S> {
        let side = &self.packet_sides[side];
        if self.shape == RayBundleKind::Parallel { &side.offset } else { &side.slope }
    }

    /// Which packets touch which triangles' boxes, and the packets that touch any. It goes through whichever are
    /// fewer, and tries all sixteen of the others at once.
    #[inline(always)]
    fn pair(
        &self,
        packets: SetBitIndices,
        triangles: SetBitIndices,
        extents: &ScreenBounds<S>,
    ) -> (SetBitIndices, PacketTriangleMask) {
        let (mut touching, mut pairs) = (0, [0; LANES]);
        if packets.len() <= triangles.len() {
            for packet in packets {
                let mut touches = extents.nearest.simd_lt(self.packet_far[packet]);
                for side in 0..SIDES.len() {
                    touches &= extents.needed[side].simd_le(self.reach(side)[packet]);
                }
                pairs[packet] = (triangles.0 & touches.to_bitmask()) as u32;
                touching |= u64::from(pairs[packet] != 0) << packet;
            }
        } else {
            let mut bits = u32x16::splat(self.simd, 0);
            for triangle in triangles {
                let mut touches = self.packet_far.simd_gt(extents.nearest[triangle]);
                for side in 0..SIDES.len() {
                    touches &= self.reach(side).simd_ge(extents.needed[side][triangle]);
                }
                bits = touches.select(bits | 1 << triangle, bits);
            }
            bits.store_slice(&mut pairs);
            touching = packets.0 & bits.simd_gt(0).to_bitmask();
        }
        (SetBitIndices(touching), pairs)
    }

    /// The triangles that have a corner of a packet's rectangle inside each edge.
    #[inline(always)]
    fn in_edges(&self, packet: usize, screened: &ProjectedTriangles<S>) -> mask32x16<S> {
        let (right, left) = (self.reach(0)[packet], -self.reach(1)[packet]);
        let (top, bottom) = (self.reach(2)[packet], -self.reach(3)[packet]);
        let mut is_inside = mask32x16::splat(self.simd, true);
        for &[first, second, third] in &screened.edges {
            let best = (first * right).max(first * left) + (second * top).max(second * bottom);
            is_inside &= (best + third).simd_ge(0.0);
        }
        is_inside
    }

    #[inline(always)]
    fn screened(&self, &[a, b, c]: &[SimdVectors<S>; 3]) -> ProjectedTriangles<S> {
        let one = f32x16::splat(self.simd, 1.0);
        let normal = cross(difference(b, a), difference(c, a));
        let level = normal[0] * a[0] + normal[1] * a[1] + normal[2] * a[2];
        let ([a, b, c], facing, depth) = match self.shape {
            RayBundleKind::Parallel => (
                [[a[0], a[1], one], [b[0], b[1], one], [c[0], c[1], one]],
                normal[2],
                [-normal[0], -normal[1], level],
            ),
            _ => ([a, b, c], level, normal),
        };
        let side = one.copysign(facing);
        ProjectedTriangles {
            edges: [scaled(edge(a, b), side), scaled(edge(b, c), side), scaled(edge(c, a), side)],
            depth: scaled(depth, one / facing),
        }
    }

    #[inline(always)]
    fn screen_test(
        &self,
        packet: usize,
        ProjectedTriangles { edges, depth }: &ProjectedTriangles<S>,
        triangle: usize,
    ) -> (mask32x16<S>, f32x16<S>) {
        let screen = if self.shape == RayBundleKind::Parallel { &self.offset } else { &self.slope };
        let at = [screen[0][packet], screen[1][packet]];
        let is_inside = evaluate(&edges[0], triangle, at).simd_ge(0.0)
            & evaluate(&edges[1], triangle, at).simd_ge(0.0)
            & evaluate(&edges[2], triangle, at).simd_ge(0.0);
        let depth = evaluate(depth, triangle, at);
        (
            is_inside,
            if self.shape == RayBundleKind::Parallel { depth } else { f32x16::splat(self.simd, 1.0) / depth },
        )
    }

    /// Shears the triangle so that the ray is the depth axis, and sees on which side of each edge that passes.
    #[inline(always)]
    fn shear_test(
        &self,
        packet: usize,
        [a, b, c]: &[SimdVectors<S>; 3],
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
    fn shear(&self, packet: usize, [first, second, depth]: &SimdVectors<S>, lane: usize) -> [f32x16<S>; 2] {
        [
            self.offset[0][packet] + self.slope[0][packet] * depth[lane] - first[lane],
            self.offset[1][packet] + self.slope[1][packet] * depth[lane] - second[lane],
        ]
    }
}

/// Twice `from × to`, in a form that keeps its digits for a short edge far away.
#[inline(always)]
fn edge<S: Simd>(from: SimdVectors<S>, to: SimdVectors<S>) -> SimdVectors<S> {
    cross([from[0] + to[0], from[1] + to[1], from[2] + to[2]], difference(to, from))
}

#[inline(always)]
fn evaluate<S: Simd>(
    [first, second, third]: &SimdVectors<S>,
    triangle: usize,
    [u, v]: [f32x16<S>; 2],
) -> f32x16<S> {
    u * first[triangle] + v * second[triangle] + third[triangle]
}

#[inline(always)]
fn area<S: Simd>(a: [f32x16<S>; 2], b: [f32x16<S>; 2]) -> f32x16<S> {
    a[0] * b[1] - a[1] * b[0]
}

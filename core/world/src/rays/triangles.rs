//! Meeting a beam with sixteen triangles at a time.
//!
//! On the screen, a triangle is three half-planes and its depth is one more plane, as in a rasteriser (Olano and
//! Greer, 1997). Skew rays are nearly points of the screen, which is enough to cull by; then they take the shear test
//! of Woop, Benthin and Wald (2013). Both tests are watertight: the two triangles on an edge compute exactly opposite
//! numbers for it.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::Target;
use super::beam::{AimedRays, Beam};
use super::bundle::RayBundleKind;
use super::lanes::{SetBitIndices, SimdVectors, cross, difference, one, packet_of, scaled};
use super::screen::{AT_THE_APEX, FAR, FAR_AWAY, Limits, NEAR, SIDES};

/// Sixteen triangles in the beam's axes. NaN is never hit.
pub(super) struct SimdTriangles<S: Simd> {
    pub corners: [SimdVectors<S>; 3],
    pub target: Target,
    /// What [`super::Hits`] will know each by.
    pub faces: u32x16<S>,
    /// 1 or -1 for those of a closed part, as their normal points out of it or into it.
    pub outward: Option<f32x16<S>>,
}

/// Sixteen triangles on the screen, as functions `first * u + second * v + third`.
struct ProjectedTriangles<S: Simd> {
    /// Inside, none is negative.
    edges: [SimdVectors<S>; 3],
    /// Depth for parallel rays, and its inverse for central ones.
    depth: SimdVectors<S>,
    /// Positive if all rays come from behind, as the normal points, and negative if all come from the front.
    facing: f32x16<S>,
}

impl<S: Simd> Beam<'_, S> {
    /// Both sides of a triangle can be hit.
    #[inline(always)]
    pub fn meet_triangles(&mut self, bundles: SetBitIndices, triangles: &SimdTriangles<S>) {
        let (limits, may_be_met) = self.limits_of(triangles);
        if may_be_met.any_true() {
            self.simd.vectorize(
                #[inline(always)]
                || self.meet_within(bundles, triangles, &limits, may_be_met),
            );
        }
    }

    #[inline(always)]
    fn meet_within(
        &mut self,
        bundles: SetBitIndices,
        triangles: &SimdTriangles<S>,
        limits: &Limits<S>,
        mut may_be_met: mask32x16<S>,
    ) {
        let (simd, projected) = (self.simd, self.projected(&triangles.corners));
        if let Some(outward) = triangles.outward {
            // A shadow ray may start inside, but is sure to come out.
            may_be_met &= (outward * projected.facing * if self.is_shadow { -1.0 } else { 1.0 }).simd_le(0.0);
        }
        let count = self.list_tests(bundles, limits, &projected.edges, may_be_met);
        for index in 0..count {
            let test = usize::from(self.work.tests[index]);
            let (bundle, triangle, packet) = (test >> 8 & 15, test >> 4 & 15, test & 15);
            let hit = if self.shape == RayBundleKind::Skew {
                let (AimedRays { offset, slope, .. }, [a, b, c]) =
                    (&self.work.rays[bundle], &triangles.corners);
                shear_test(
                    &[one(a, triangle), one(b, triangle), one(c, triangle)],
                    [packet_of(simd, &offset[0], packet), packet_of(simd, &offset[1], packet)],
                    [packet_of(simd, &slope[0], packet), packet_of(simd, &slope[1], packet)],
                )
            } else {
                let (is_inside, depth) = self.screen_test([bundle, packet], &projected, triangle);
                // Seen edge on, a triangle's plane says little.
                let nearest = f32x16::splat(simd, limits.0[FAR][triangle]);
                (is_inside, depth.simd_gt(nearest).select(depth, nearest).min(-limits.0[NEAR][triangle]))
            };
            let face = u32x16::splat(simd, triangles.faces[triangle]);
            self.consider([bundle, packet], hit, triangles.target, face);
        }
    }

    /// Also gives the triangles that the beam may meet.
    #[inline(always)]
    fn limits_of(&self, triangles: &SimdTriangles<S>) -> (Limits<S>, mask32x16<S>) {
        let [a, b, c] = triangles.corners;
        let (nearest, furthest) = (a[2].min(b[2]).min(c[2]), a[2].max(b[2]).max(c[2]));
        let mut may_be_met = !(a[2] + b[2] + c[2]).is_nan();
        let mut limits = Limits([nearest, nearest, nearest, nearest, nearest, -furthest]);
        if self.shape == RayBundleKind::Parallel {
            for (side, (axis, sign)) in SIDES.into_iter().enumerate() {
                limits.0[side] = (a[axis] * sign).min(b[axis] * sign).min(c[axis] * sign);
            }
            if self.is_shadow && triangles.target == Target::GROUND {
                // From above the ground, a ray can go in only where that is turned towards it.
                may_be_met &= cross(difference(b, a), difference(c, a))[2].simd_lt(0.0);
            }
        } else {
            let (one, is_unbounded) = (f32x16::splat(self.simd, 1.0), nearest.simd_lt(AT_THE_APEX));
            let inverse = [one / a[2], one / b[2], one / c[2]];
            for (side, (axis, sign)) in SIDES.into_iter().enumerate() {
                let offset = self.offsets[side];
                let beyond = [a[axis] * sign - offset, b[axis] * sign - offset, c[axis] * sign - offset];
                let least = (beyond[0] * inverse[0]).min(beyond[1] * inverse[1]).min(beyond[2] * inverse[2]);
                limits.0[side] = is_unbounded.select(one * -FAR_AWAY, least);
            }
        }
        (limits, may_be_met & Limits::splat(self.simd, self.whole).touch(&limits))
    }

    #[inline(always)]
    fn projected(&self, &[a, b, c]: &[SimdVectors<S>; 3]) -> ProjectedTriangles<S> {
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
        let mut side = one.copysign(facing);
        let mut edges = [scaled(edge(a, b), side), scaled(edge(b, c), side), scaled(edge(c, a), side)];
        if self.shape == RayBundleKind::Skew {
            // Each edge moves out by the most that a ray's offset can change its function.
            let [across, up] = [self.offsets[0].max(self.offsets[1]), self.offsets[2].max(self.offsets[3])];
            let swing = up * self.whole[0].max(self.whole[1]) + across * self.whole[2].max(self.whole[3]);
            let is_seen_from_both_sides =
                level.abs().simd_le(normal[0].abs() * across + normal[1].abs() * up);
            for (edge, [x, y, z]) in
                edges.iter_mut().zip([difference(b, a), difference(c, b), difference(a, c)])
            {
                let margin = x.abs() * (2.0 * up) + y.abs() * (2.0 * across) + z.abs() * (2.0 * swing);
                edge[2] = is_seen_from_both_sides.select(one * FAR_AWAY, edge[2] + margin);
            }
            side = is_seen_from_both_sides.select(one * 0.0, side);
        }
        ProjectedTriangles { edges, depth: scaled(depth, one / facing), facing: side }
    }

    #[inline(always)]
    fn screen_test(
        &self,
        [bundle, packet]: [usize; 2],
        ProjectedTriangles { edges, depth, .. }: &ProjectedTriangles<S>,
        triangle: usize,
    ) -> (mask32x16<S>, f32x16<S>) {
        let (rays, is_parallel) = (&self.work.rays[bundle], self.shape == RayBundleKind::Parallel);
        let [u, v] = if is_parallel { &rays.offset } else { &rays.slope };
        let at = [packet_of(self.simd, u, packet), packet_of(self.simd, v, packet)];
        let is_inside = evaluate(&edges[0], triangle, at).simd_ge(0.0)
            & evaluate(&edges[1], triangle, at).simd_ge(0.0)
            & evaluate(&edges[2], triangle, at).simd_ge(0.0);
        let depth = evaluate(depth, triangle, at);
        (is_inside, if is_parallel { depth } else { f32x16::splat(self.simd, 1.0) / depth })
    }
}

/// Lane by lane, shears the triangle so that the ray is the depth axis, and sees on which side of each edge that passes.
#[inline(always)]
pub(super) fn shear_test<S: Simd>(
    [a, b, c]: &[SimdVectors<S>; 3],
    offset: [f32x16<S>; 2],
    slope: [f32x16<S>; 2],
) -> (mask32x16<S>, f32x16<S>) {
    let sheared = [shear(a, offset, slope), shear(b, offset, slope), shear(c, offset, slope)];
    let (of_a, of_b, of_c) =
        (area(sheared[1], sheared[2]), area(sheared[2], sheared[0]), area(sheared[0], sheared[1]));
    let is_inside = of_a.min(of_b).min(of_c).simd_ge(0.0) | of_a.max(of_b).max(of_c).simd_le(0.0);
    (is_inside, (of_a * a[2] + of_b * b[2] + of_c * c[2]) / (of_a + of_b + of_c))
}

#[inline(always)]
fn shear<S: Simd>(corner: &SimdVectors<S>, offset: [f32x16<S>; 2], slope: [f32x16<S>; 2]) -> [f32x16<S>; 2] {
    [offset[0] + slope[0] * corner[2] - corner[0], offset[1] + slope[1] * corner[2] - corner[1]]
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

//! Vectors and colours, sixteen at a time.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};
use nalgebra::{Matrix3, Vector3};
use world::rays::{RayComponents, packet_of, store_packet};

/// x, y and z, or red, green and blue.
#[derive(Clone, Copy)]
pub(crate) struct SimdVector3<S: Simd>(pub [f32x16<S>; 3]);

/// Held between 0 and 1.
#[inline(always)]
pub(crate) fn saturate<S: Simd>(lanes: f32x16<S>) -> f32x16<S> {
    lanes.max(0.0).min(1.0)
}

impl<S: Simd> SimdVector3<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vector3<f32>) -> Self {
        Self([f32x16::splat(simd, vector.x), f32x16::splat(simd, vector.y), f32x16::splat(simd, vector.z)])
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &RayComponents, packet: usize) -> Self {
        Self([packet_of(simd, x, packet), packet_of(simd, y, packet), packet_of(simd, z, packet)])
    }

    #[inline(always)]
    pub fn store(self, [x, y, z]: &mut RayComponents, packet: usize) {
        store_packet(self.0[0], x, packet);
        store_packet(self.0[1], y, packet);
        store_packet(self.0[2], z, packet);
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vector3<f32>) {
        let is_this = mask32x16::from_bitmask(self.0[0].simd, 1 << lane);
        *self = Self::splat(self.0[0].simd, vector).or(is_this, *self);
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x16<S> {
        let Self([x, y, z]) = self * other;
        x + y + z
    }

    #[inline(always)]
    pub fn along(self, axis: Vector3<f32>) -> f32x16<S> {
        self.0[0] * axis.x + self.0[1] * axis.y + self.0[2] * axis.z
    }

    #[inline(always)]
    pub fn turned(self, turn: &Matrix3<f32>) -> Self {
        Self([
            self.along(Vector3::new(turn.m11, turn.m12, turn.m13)),
            self.along(Vector3::new(turn.m21, turn.m22, turn.m23)),
            self.along(Vector3::new(turn.m31, turn.m32, turn.m33)),
        ])
    }

    #[inline(always)]
    pub fn normalised(self) -> Self {
        self * (f32x16::splat(self.0[0].simd, 1.0) / self.dot(self).sqrt())
    }

    #[inline(always)]
    pub fn towards(self, other: Self, share: f32x16<S>) -> Self {
        self + (other - self) * share
    }

    /// This where the mask is set, and the other elsewhere.
    #[inline(always)]
    pub fn or(self, mask: mask32x16<S>, other: Self) -> Self {
        Self([
            mask.select(self.0[0], other.0[0]),
            mask.select(self.0[1], other.0[1]),
            mask.select(self.0[2], other.0[2]),
        ])
    }
}

macro_rules! lane_by_lane {
    ($($operation:ident $method:ident),+) => {$(
        impl<S: Simd> $operation for SimdVector3<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, Self([x, y, z]): Self) -> Self {
                Self([self.0[0].$method(x), self.0[1].$method(y), self.0[2].$method(z)])
            }
        }
    )+};
}

lane_by_lane!(Add add, Sub sub, Mul mul);

impl<S: Simd> Mul<f32x16<S>> for SimdVector3<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x16<S>) -> Self {
        self * Self([factor; 3])
    }
}

/// Smooth noise between -1 and 1 that varies over about one unit, as [`world::random::SmoothNoise`] does.
#[inline(always)]
pub(crate) fn noise<S: Simd>(x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
    const STEPS: [u32; 2] = [0x9E37_79B1, 0x85EB_CA77];
    let (column, row) = (x.floor(), y.floor());
    let (across, up) = (ease(x - column), ease(y - row));
    let west = column.to_int::<i32x16<S>>().bitcast::<u32x16<S>>() * STEPS[0];
    let south = row.to_int::<i32x16<S>>().bitcast::<u32x16<S>>() * STEPS[1];
    let (east, north) = (west + STEPS[0], south + STEPS[1]);
    let (south_west, north_west) = (scramble(west ^ south), scramble(west ^ north));
    let below = south_west + (scramble(east ^ south) - south_west) * across;
    let above = north_west + (scramble(east ^ north) - north_west) * across;
    (below + (above - below) * up) * (1.0 / i32::MAX as f32)
}

#[inline(always)]
fn ease<S: Simd>(share: f32x16<S>) -> f32x16<S> {
    share * share * (share * -2.0 + 3.0)
}

#[inline(always)]
fn scramble<S: Simd>(key: u32x16<S>) -> f32x16<S> {
    ((key ^ (key >> 15)) * 0xC2B2_AE3D).bitcast::<i32x16<S>>().to_float()
}

/// e to the minus `exponent`, within 2 % where that is over 5 %, from operations that every CPU rounds alike.
#[inline(always)]
pub(crate) fn decay<S: Simd>(exponent: f32x16<S>) -> f32x16<S> {
    // Beyond this the result is nothing, and on the way to it come subnormal numbers, which are slow.
    const LARGEST: f32 = 20.0;
    let mut power = exponent.min(LARGEST) * (-1.0 / 256.0) + 1.0;
    for _ in 0..8 {
        power = power * power;
    }
    power
}

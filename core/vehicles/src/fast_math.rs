//! Functions that each tyre needs in each step, to about eight digits. `libm` spends most of its time on the rest.
//!
//! They use only arithmetic that every processor rounds alike.

use std::f64::consts::{FRAC_PI_2, PI};

/// The angle whose tangent is `rise / run`. Neither is negative, and one is positive.
#[inline]
pub(crate) fn angle_of(rise: f64, run: f64) -> f64 {
    /// A least-squares fit of `atan(t) / t` against `t²`, which is exact at 0 and at 1.
    const TERMS: [f64; 10] = [
        1.0,
        -0.333_333_021_505_317_35,
        0.199_986_251_338_533_43,
        -0.142_649_201_781_641_78,
        0.109_551_008_226_088_76,
        -0.084_103_169_026_521_6,
        0.058_049_581_969_142_686,
        -0.031_246_113_491_092_49,
        0.010_939_578_884_341_015,
        -0.001_796_751_216_084_409_1,
    ];
    let is_steep = rise > run;
    let tangent = if is_steep { run / rise } else { rise / run };
    let angle = tangent * polynomial(&TERMS, tangent * tangent);
    if is_steep { FRAC_PI_2 - angle } else { angle }
}

/// The sine of an angle from 0 to π.
#[inline]
pub(crate) fn sine(angle: f64) -> f64 {
    /// Taylor's series of `sin(x) / x` against `x²`.
    const TERMS: [f64; 8] = [
        1.0,
        -1.0 / 6.0,
        1.0 / 120.0,
        -1.0 / 5_040.0,
        1.0 / 362_880.0,
        -1.0 / 39_916_800.0,
        1.0 / 6_227_020_800.0,
        -1.0 / 1_307_674_368_000.0,
    ];
    let acute = if angle > FRAC_PI_2 { PI - angle } else { angle };
    acute * polynomial(&TERMS, acute * acute)
}

/// One over the fifth root of a positive number.
#[inline]
pub(crate) fn inverse_fifth_root(number: f64) -> f64 {
    /// The bits of a float are nearly its logarithm, so this less a fifth of them is within 4 % of the root.
    const OFFSET: u64 = 0x4CB8_A8C1_0000_0000;
    let mut root = f64::from_bits(OFFSET - number.to_bits() / 5);
    // Each round takes three terms of the series of (1 - miss)^(-1/5).
    for _ in 0..2 {
        let square = root * root;
        let miss = 1.0 - (number * root) * (square * square);
        root += (root * miss) * ((0.2 + 0.12 * miss) + 0.088 * (miss * miss));
    }
    root
}

/// Of an even number of terms. They are taken in pairs, so that fewer operations wait for each other.
#[inline]
fn polynomial<const N: usize>(terms: &[f64; N], x: f64) -> f64 {
    let pairs = terms.as_chunks::<2>().0.iter().rev().map(|[even, odd]| even + odd * x);
    pairs.reduce(|sum, pair| sum * (x * x) + pair).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agrees_with_libm_to_eight_digits() {
        let is_near = |found: f64, exact: f64| (found / exact - 1.0).abs() < 1e-8;
        for step in 1..20_000 {
            let share = f64::from(step) / 20_000.0;
            let number = libm::pow(10.0, 60.0 * share - 40.0);
            assert!(is_near(inverse_fifth_root(number), libm::pow(number, -0.2)), "{number}");
            assert!(is_near(sine(PI * share), libm::sin(PI * share)), "{share}");
            for (rise, run) in [(share, 1.0 - share), (number, 1.0), (share, 0.0)] {
                assert!(is_near(angle_of(rise, run), libm::atan2(rise, run)), "{rise} over {run}");
            }
        }
    }
}

//! Intervals and exact tests for counts.

/// A result counts as more than noise if noise would give it this seldom.
pub(crate) const SIGNIFICANCE: f64 = 0.05;

/// Wilson's 95 % score interval for a share, which stays honest for few trials and at 0 and 1.
pub(crate) fn wilson_interval(successes: usize, trials: usize) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    let least = |successes: usize| {
        let (k, n) = (successes as f64, trials as f64);
        let spread = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt();
        if successes == 0 { 0.0 } else { (k + Z * Z / 2.0 - spread) / (n + Z * Z) }
    };
    [least(successes), 1.0 - least(trials - successes)]
}

/// The chance that a fair coin shows at least so many heads among these. For pairs of verdicts, this is McNemar's test.
pub(crate) fn sign_test(heads: usize, tails: usize) -> f64 {
    let tosses = heads + tails;
    let chance = |heads| libm::exp(ln_choose(tosses, heads) - tosses as f64 * std::f64::consts::LN_2);
    (heads..=tosses).map(chance).sum::<f64>().min(1.0)
}

/// Fisher's exact test: the chance that at least so many of all the hits fall in the second group. Each is hits and size.
pub(crate) fn fisher_test((hits_a, size_a): (usize, usize), (hits_b, size_b): (usize, usize)) -> f64 {
    let hits = hits_a + hits_b;
    let ways = |in_b| ln_choose(size_b, in_b) + ln_choose(size_a, hits - in_b);
    let chance = |in_b| libm::exp(ways(in_b) - ln_choose(size_a + size_b, hits));
    (hits_b..=hits.min(size_b)).map(chance).sum::<f64>().min(1.0)
}

fn ln_choose(n: usize, k: usize) -> f64 {
    let ln_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn an_intervals_ends_are_where_the_score_test_just_rejects() {
        for (successes, trials) in [(81, 263), (1, 29), (15, 148)] {
            for end in wilson_interval(successes, trials) {
                let deviation = (end * (1.0 - end) / trials as f64).sqrt();
                assert_relative_eq!(
                    (successes as f64 / trials as f64 - end).abs() / deviation,
                    1.96,
                    epsilon = 1e-4
                );
            }
        }
        assert_eq!((wilson_interval(0, 20)[0], wilson_interval(20, 20)[1]), (0.0, 1.0));
    }

    #[test]
    fn exact_tests_agree_with_counting() {
        assert_relative_eq!(sign_test(8, 2), (45.0 + 10.0 + 1.0) / 1024.0, epsilon = 1e-12);
        assert_relative_eq!(sign_test(0, 0), 1.0);
        // The lady tasting tea, with all four cups right, and with three.
        assert_relative_eq!(fisher_test((0, 4), (4, 4)), 1.0 / 70.0, epsilon = 1e-12);
        assert_relative_eq!(fisher_test((1, 4), (3, 4)), 17.0 / 70.0, epsilon = 1e-12);
    }
}

//! Intervals and exact tests for counts.

/// A result counts as more than noise if noise would give it this seldom.
pub(crate) const SIGNIFICANCE: f64 = 0.05;

/// Wilson's 95 % score interval for a share, which stays honest for few trials and at 0 and 1.
pub(crate) fn wilson_interval(share: f64, trials: usize) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    let least = |share: f64| {
        let (k, n) = (share * trials as f64, trials as f64);
        let spread = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt();
        if share == 0.0 { 0.0 } else { (k + Z * Z / 2.0 - spread) / (n + Z * Z) }
    };
    [least(share), 1.0 - least(1.0 - share)]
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

/// Mood's median test: the chance that the second group has at least so many of the values above the median of both.
pub(crate) fn median_test(lower: &[f64], higher: &[f64]) -> f64 {
    let mut all = [lower, higher].concat();
    all.sort_by(f64::total_cmp);
    let Some(&median) = all.get(all.len().saturating_sub(1) / 2) else { return 1.0 };
    // Values at the median go to whichever side would otherwise be empty.
    let is_high = |value: f64| if all.last() == Some(&median) { value >= median } else { value > median };
    let count = |group: &[f64]| (group.iter().filter(|value| is_high(**value)).count(), group.len());
    fisher_test(count(lower), count(higher))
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
            for end in wilson_interval(successes as f64 / trials as f64, trials) {
                let deviation = (end * (1.0 - end) / trials as f64).sqrt();
                assert_relative_eq!(
                    (successes as f64 / trials as f64 - end).abs() / deviation,
                    1.96,
                    epsilon = 1e-4
                );
            }
        }
        assert_eq!((wilson_interval(0.0, 20)[0], wilson_interval(1.0, 20)[1]), (0.0, 1.0));
    }

    #[test]
    fn exact_tests_agree_with_counting() {
        assert_relative_eq!(sign_test(8, 2), (45.0 + 10.0 + 1.0) / 1024.0, epsilon = 1e-12);
        assert_relative_eq!(sign_test(0, 0), 1.0);
        // The lady tasting tea, with all four cups right, and with three.
        assert_relative_eq!(fisher_test((0, 4), (4, 4)), 1.0 / 70.0, epsilon = 1e-12);
        assert_relative_eq!(fisher_test((1, 4), (3, 4)), 17.0 / 70.0, epsilon = 1e-12);
        let (low, high) = ([1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]);
        assert_relative_eq!(median_test(&low, &high), 1.0 / 70.0, epsilon = 1e-12);
        assert_relative_eq!(median_test(&high, &low), 1.0, epsilon = 1e-12);
    }
}

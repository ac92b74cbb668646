//! Things in the order of time, thinned so that a run of any length fits in the same memory.

use world::Tick;

/// What takes memory on a [`ThinnedSeries`].
pub trait MemorySize {
    /// Roughly how much.
    fn bytes(&self) -> usize;
}

pub struct ThinnedSeries<T> {
    items: Vec<(Tick, T)>,
    /// No two items but the last are closer in time than this many ticks.
    interval: u64,
    bytes: usize,
    budget: usize,
}

impl<T: MemorySize> ThinnedSeries<T> {
    pub fn with_budget(budget: usize) -> Self {
        Self { items: Vec::new(), interval: 1, bytes: 0, budget }
    }

    /// The latest item is always kept, so a live run stays smooth however long it is.
    pub fn push(&mut self, tick: Tick, item: T) {
        self.append(tick, item);
        while self.bytes > self.budget && self.items.len() > 2 {
            (self.interval, self.bytes) = (2 * self.interval, 0);
            std::mem::take(&mut self.items).into_iter().for_each(|(tick, item)| self.append(tick, item));
        }
    }

    fn append(&mut self, tick: Tick, item: T) {
        if matches!(&self.items[..], [.., (before, _), (last, _)] if last.0 < before.0 + self.interval) {
            self.bytes -= self.items.pop().map_or(0, |(_, last)| last.bytes());
        }
        self.bytes += item.bytes();
        self.items.push((tick, item));
    }

    /// The time that thinning may have put between two items, in seconds.
    pub fn interval(&self) -> f64 {
        Tick(self.interval).seconds()
    }

    /// The time of the latest item.
    pub fn end(&self) -> f64 {
        self.items.last().map_or(0.0, |(tick, _)| tick.seconds())
    }

    /// The last item up to a time and the one after it, each with its own time. At the end they are the same.
    pub fn around(&self, time: f64) -> Option<[(f64, &T); 2]> {
        let before = self.items.partition_point(|(tick, _)| tick.seconds() <= time).checked_sub(1)?;
        let indices = [before, (before + 1).min(self.items.len() - 1)];
        Some(indices.map(|index| (self.items[index].0.seconds(), &self.items[index].1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl MemorySize for u64 {
        fn bytes(&self) -> usize {
            8
        }
    }

    #[test]
    fn a_long_run_is_thinned_evenly_to_its_budget_and_keeps_both_ends() {
        let mut reel = ThinnedSeries::with_budget(800);
        (0..=100_000).step_by(10).for_each(|tick| reel.push(Tick(tick), tick));
        let kept: Vec<u64> = reel.items.iter().map(|(_, item)| *item).collect();
        assert!((50..=100).contains(&kept.len()) && (kept[0], kept[kept.len() - 1]) == (0, 100_000));
        assert!(kept.windows(2).all(|pair| pair[1] - pair[0] <= 2000));
        let [(before, _), (after, _)] = reel.around(123.4).unwrap();
        assert!(before <= 123.4 && 123.4 < after);
    }
}

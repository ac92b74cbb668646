//! Values against time.

/// Values in the order of their times, of which no two are equal.
#[derive(Clone, Debug)]
pub struct Series<T> {
    /// In seconds.
    pub times: Vec<f64>,
    /// One for each time.
    pub values: Vec<T>,
}

impl<T> Default for Series<T> {
    fn default() -> Self {
        Self { times: Vec::new(), values: Vec::new() }
    }
}

impl<T> FromIterator<(f64, T)> for Series<T> {
    fn from_iter<Pairs: IntoIterator<Item = (f64, T)>>(pairs: Pairs) -> Self {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.dedup_by(|later, earlier| later.0 - earlier.0 < 1e-6);
        let (times, values) = pairs.into_iter().unzip();
        Self { times, values }
    }
}

impl<T> Series<T> {
    /// Whether it has no values.
    pub fn is_empty(&self) -> bool {
        self.times.is_empty()
    }

    /// Each time with its value.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (f64, &T)> + Clone {
        self.times.iter().copied().zip(&self.values)
    }

    /// Other values at the same times.
    pub fn map<U>(&self, value: impl FnMut(&T) -> U) -> Series<U> {
        Series { times: self.times.clone(), values: self.values.iter().map(value).collect() }
    }

    /// The first time and the last.
    pub fn span(&self) -> Option<[f64; 2]> {
        Some([*self.times.first()?, *self.times.last()?])
    }

    /// The median time between two values.
    pub fn usual_step(&self) -> Option<f64> {
        median(self.times.windows(2).map(|pair| pair[1] - pair[0]))
    }

    /// The last value up to a time, unless it is older than `oldest`.
    pub fn latest(&self, time: f64, oldest: f64) -> Option<&T> {
        let index = self.times.partition_point(|own| *own <= time).checked_sub(1)?;
        (time - self.times[index] <= oldest).then(|| &self.values[index])
    }

    /// The values on either side of a time, and the share of the way from the first to the second. There are none
    /// outside its span, or in a gap that is longer than `longest_gap`.
    pub fn around(&self, time: f64, longest_gap: f64) -> Option<(&T, &T, f64)> {
        let index = self.times.partition_point(|own| *own <= time).checked_sub(1)?;
        let before = self.times[index];
        if time == before {
            return Some((&self.values[index], &self.values[index], 0.0));
        }
        let gap = self.times.get(index + 1)? - before;
        (gap <= longest_gap).then(|| (&self.values[index], &self.values[index + 1], (time - before) / gap))
    }

    /// The indices of the values within `reach` of the time of the value at an index.
    pub(crate) fn near(&self, index: usize, reach: f64) -> std::ops::Range<usize> {
        let time = self.times[index];
        self.times.partition_point(|own| *own < time - reach)
            ..self.times.partition_point(|own| *own <= time + reach)
    }

    /// The stretches without a value that are longer than this, each with its start and its end.
    pub fn gaps(&self, longest: f64) -> impl Iterator<Item = [f64; 2]> {
        self.times.windows(2).map(|pair| [pair[0], pair[1]]).filter(move |[from, to]| to - from > longest)
    }
}

impl<T: Clone> Series<T> {
    /// The part from one time to another, with both ends.
    pub fn between(&self, [from, to]: [f64; 2]) -> Self {
        let first = self.times.partition_point(|time| *time < from);
        let part = first..self.times.partition_point(|time| *time <= to).max(first);
        Self { times: self.times[part.clone()].into(), values: self.values[part].into() }
    }
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

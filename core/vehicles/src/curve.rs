//! A table of measured points, read with straight lines between them.

use std::marker::PhantomData;
use std::ops::Deref;

use serde::Deserialize;

/// `Y` against `X`, written as a list of `[x, y]` with `x` rising.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Vec<(X, Y)>")]
#[serde(bound = "X: Deserialize<'de> + Deref<Target = f64>, Y: Deserialize<'de> + Deref<Target = f64>")]
pub struct LookupTable<X, Y> {
    points: Vec<(f64, f64)>,
    /// Of the line that leads up to each point.
    slopes: Vec<f64>,
    peak: (f64, f64),
    quantities: PhantomData<(X, Y)>,
}

impl<X: Deref<Target = f64>, Y: Deref<Target = f64>> TryFrom<Vec<(X, Y)>> for LookupTable<X, Y> {
    type Error = &'static str;

    fn try_from(points: Vec<(X, Y)>) -> Result<Self, Self::Error> {
        let points: Vec<_> = points.iter().map(|(x, y)| (**x, **y)).collect();
        if points.last().is_none_or(|last| last.0 <= 0.0) || !points.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(
                "a curve is a list of `[x, y]` points whose x rises from each to the next, to above zero",
            );
        }
        let peak = points.iter().fold(points[0], |peak, &point| if point.1 > peak.1 { point } else { peak });
        let from = [(0.0, 0.0)].into_iter().chain(points.iter().copied());
        let slope = |(from, to): ((f64, f64), &(f64, f64))| {
            if to.0 == from.0 { 0.0 } else { (to.1 - from.1) / (to.0 - from.0) }
        };
        Ok(Self { slopes: from.zip(&points).map(slope).collect(), points, peak, quantities: PhantomData })
    }
}

impl<X, Y> LookupTable<X, Y> {
    /// The value at `x`, level beyond both ends.
    pub fn held(&self, x: f64) -> f64 {
        self.through_origin(x.clamp(self.points[0].0, self.end()))
    }

    /// The value at `x`, on a curve that starts at the origin and runs straight on past its end.
    pub fn through_origin(&self, x: f64) -> f64 {
        let next = self.points.iter().position(|point| point.0 > x).unwrap_or(self.points.len() - 1);
        let from = next.checked_sub(1).map_or((0.0, 0.0), |index| self.points[index]);
        from.1 + self.slopes[next] * (x - from.0)
    }

    /// As they were written.
    pub fn points(&self) -> &[(f64, f64)] {
        &self.points
    }

    /// The first of its highest points.
    pub fn peak(&self) -> (f64, f64) {
        self.peak
    }

    /// The greatest slope of [`Self::through_origin`].
    pub fn steepest(&self) -> f64 {
        self.slopes.iter().copied().fold(0.0, f64::max)
    }

    /// The last point's `x`.
    pub fn end(&self) -> f64 {
        self.points[self.points.len() - 1].0
    }
}

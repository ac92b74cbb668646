//! The curves that show where a model and a log differ.

use vehicle_trials::chart::{Chart, sheet};

use crate::Validation;
use crate::prediction::Prediction;
use crate::validation::misses;
use crate::window::{ROWS, STEP};

/// So many windows are drawn against time.
const SHOWN: usize = 20;

impl Validation {
    /// An SVG document.
    pub fn plots(&self, title: &str) -> String {
        let names = ["position, m", "yaw, rad", "yaw against the gyro, rad"];
        let errors = names.into_iter().enumerate().filter_map(|(kind, name)| self.spread(kind, name));
        let charts: Vec<_> = self
            .yaw_rates()
            .into_iter()
            .chain(self.distances())
            .chain(self.usual_path())
            .chain(errors)
            .collect();
        sheet(title, &charts)
    }

    /// A value of each row of the first windows in which something is asked.
    fn curve(&self, value: impl Fn(usize, usize) -> Option<f64>) -> Option<Vec<[f64; 2]>> {
        let shown = (0..self.windows.len()).filter(|index| self.windows[*index].is_driven()).take(SHOWN);
        let rows = shown.flat_map(|index| (0..ROWS).map(move |row| (index, row)));
        let points: Vec<_> = rows
            .filter_map(|(index, row)| {
                Some([self.windows[index].time + row as f64 * STEP, value(index, row)?])
            })
            .collect();
        (!points.is_empty()).then_some(points)
    }

    fn three_lines(
        &self,
        chart: Chart,
        logged: Vec<[f64; 2]>,
        value: impl Fn(&Prediction, usize) -> f64,
    ) -> Option<Chart> {
        let [model, ideal] = [&self.predictions, &self.ideals]
            .map(|all| self.curve(|index, row| Some(value(&all[index], row))));
        Some(chart.line("model", model?).line("ideal robot", ideal?).line("log", logged))
    }

    fn yaw_rates(&self) -> Option<Chart> {
        let logged = self.curve(|index, row| Some(self.windows[index].yaw_rates.as_ref()?[row]))?;
        self.three_lines(Chart::new("Yaw rate", "time in the log, s", "rad/s"), logged, |it, row| {
            it.yaw_rates[row]
        })
    }

    fn distances(&self) -> Option<Chart> {
        let logged = self.curve(|index, row| Some(self.windows[index].poses.as_ref()?[row].x))?;
        self.three_lines(
            Chart::new("Way ahead in each window", "time in the log, s", "m"),
            logged,
            |it, row| it.poses[row].x,
        )
    }

    fn usual_path(&self) -> Option<Chart> {
        let driven = (0..self.windows.len()).filter(|index| self.windows[*index].is_driven());
        let mut ranked: Vec<_> = driven
            .filter_map(|index| Some((misses(&self.windows[index], &self.predictions[index])[0]?, index)))
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (_, index) = *ranked.get(ranked.len() / 2)?;
        let [model, ideal, logged] =
            [&self.predictions[index].poses, &self.ideals[index].poses, self.windows[index].poses.as_ref()?]
                .map(|poses| poses.iter().map(|pose| [pose.x, pose.y]).collect());
        let chart = Chart::new("The window with the median error", "ahead, m", "to the left, m").isometric();
        Some(chart.line("model", model).line("ideal robot", ideal).line("log", logged))
    }

    fn spread(&self, kind: usize, name: &'static str) -> Option<Chart> {
        let [model, ideal] = [&self.predictions, &self.ideals].map(|all| {
            let mut sizes: Vec<_> = self
                .windows
                .iter()
                .zip(all)
                .filter_map(|(window, it)| Some(misses(window, it)[kind]?.abs()))
                .collect();
            sizes.sort_by(f64::total_cmp);
            (1..)
                .zip(&sizes)
                .map(|(rank, size)| [100.0 * f64::from(rank) / sizes.len() as f64, *size])
                .collect::<Vec<_>>()
        });
        let chart = Chart::new("Error after 2 s", "% of the windows that are better", name);
        (!model.is_empty()).then(|| chart.line("model", model).line("ideal robot", ideal))
    }
}

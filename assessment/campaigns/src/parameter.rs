//! What a campaign varies. A value of a parameter is held as a coordinate: its number, or its index in a list.

use serde::{Deserialize, Serialize};

/// A parameter of the mission, or with dots in its name, any key of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub name: String,
    #[serde(flatten)]
    pub values: ParameterValues,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ParameterValues {
    /// Each as YAML.
    OneOf(Vec<String>),
    Between(ParameterRange),
}

/// Numbers in the unit that the user wrote. Only the mission knows what that measures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ParameterRange {
    pub least: f64,
    pub most: f64,
    pub unit: String,
    /// How many values a grid takes.
    pub steps: u32,
    /// How closely to find where passing turns to failing, if at all.
    pub search: Option<f64>,
}

impl Parameter {
    pub fn range(&self) -> Option<&ParameterRange> {
        match &self.values {
            ParameterValues::Between(range) => Some(range),
            ParameterValues::OneOf(_) => None,
        }
    }

    /// Its range and resolution, if it is searched.
    pub fn search(&self) -> Option<(&ParameterRange, f64)> {
        self.range().and_then(|range| Some((range, range.search?)))
    }

    pub fn is_sound(&self) -> bool {
        match &self.values {
            ParameterValues::OneOf(values) => !values.is_empty(),
            ParameterValues::Between(range) => {
                range.least < range.most
                    && range.width().is_normal()
                    && (2..=ParameterRange::FINEST).contains(&range.steps)
                    && range.search.is_none_or(|step| range.can_be_searched_to(step))
            }
        }
    }

    /// The key of the mission that it sets.
    pub fn path(&self) -> String {
        if self.name.contains('.') { self.name.clone() } else { format!("parameters.{}", self.name) }
    }

    pub fn text(&self, coordinate: f64) -> String {
        match &self.values {
            ParameterValues::OneOf(values) => values[coordinate as usize].clone(),
            ParameterValues::Between(range) => amount(coordinate, &range.unit),
        }
    }

    /// Its coordinates on a grid.
    pub fn steps(&self) -> Vec<f64> {
        match &self.values {
            ParameterValues::OneOf(values) => (0..values.len()).map(|index| index as f64).collect(),
            ParameterValues::Between(range) => {
                (0..range.steps).map(|step| range.at(f64::from(step) / f64::from(range.steps - 1))).collect()
            }
        }
    }

    /// The coordinate at a share of the way through its values.
    pub fn at(&self, share: f64) -> f64 {
        match &self.values {
            ParameterValues::OneOf(values) => {
                (share * values.len() as f64).floor().min(values.len() as f64 - 1.0)
            }
            ParameterValues::Between(range) => range.at(share),
        }
    }

    /// The reverse. Each value of a list is in the middle of its part.
    pub fn share(&self, coordinate: f64) -> f64 {
        match &self.values {
            ParameterValues::OneOf(values) => (coordinate + 0.5) / values.len() as f64,
            ParameterValues::Between(range) => (coordinate - range.least) / range.width(),
        }
    }
}

impl ParameterRange {
    /// The most steps or bisections that fit into a range, whose numbers are rounded to a tenth of that at worst.
    pub const FINEST: u32 = 1000;

    pub fn width(&self) -> f64 {
        self.most - self.least
    }

    pub fn finest_step(&self) -> f64 {
        self.width() / f64::from(Self::FINEST)
    }

    pub fn can_be_searched_to(&self, step: f64) -> bool {
        (self.finest_step() * 0.999..self.width()).contains(&step)
    }

    fn at(&self, share: f64) -> f64 {
        match share {
            ..=0.0 => self.least,
            1.0.. => self.most,
            _ => self.rounded(self.least + share * self.width()),
        }
    }

    /// To a number that people can read and type again.
    pub fn rounded(&self, number: f64) -> f64 {
        let decimals = (4.0 - libm::log10(self.width()).floor()).max(0.0) as usize;
        let rounded: f64 = format!("{number:.decimals$}").parse().unwrap_or(number);
        // Adding 0 turns -0 into 0.
        rounded.clamp(self.least, self.most) + 0.0
    }
}

pub(crate) fn amount(number: f64, unit: &str) -> String {
    format!("{number} {unit}").trim_end().into()
}

#[cfg(test)]
impl Parameter {
    pub fn between(name: &str, [least, most]: [f64; 2], steps: u32, search: Option<f64>) -> Self {
        let range = ParameterRange { least, most, unit: String::new(), steps, search };
        Self { name: name.into(), values: ParameterValues::Between(range) }
    }
}

//! The units of GIS files.

use std::fmt;
use std::str::FromStr;

use config::units::{FOOT, US_SURVEY_FOOT};
use schemars::JsonSchema;
use serde::Deserialize;

/// The unit of a file's heights or of its grid, where the user must say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LengthUnit {
    /// The metre.
    M,
    /// The international foot.
    Ft,
    /// The US survey foot.
    UsFt,
}

impl LengthUnit {
    pub(crate) fn metres(self) -> f64 {
        match self {
            Self::M => 1.0,
            Self::Ft => FOOT,
            Self::UsFt => US_SURVEY_FOOT,
        }
    }
}

impl fmt::Display for LengthUnit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::M => "m",
            Self::Ft => "ft",
            Self::UsFt => "us-ft",
        })
    }
}

impl FromStr for LengthUnit {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named =
            [Self::M, Self::Ft, Self::UsFt].into_iter().find(|unit| unit_named(name) == Some(unit.metres()));
        named.ok_or("choose from: m, ft, us-ft")
    }
}

/// The metres in a unit, by the names that GIS files give it.
pub(crate) fn unit_named(name: &str) -> Option<f64> {
    let name = name.to_lowercase().replace([' ', '_', '-'], "");
    match name.as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => Some(1.0),
        "km" | "kilometre" | "kilometer" => Some(1000.0),
        "in" | "inch" | "inches" => Some(0.0254),
        "yd" | "yard" | "yards" => Some(3.0 * FOOT),
        "dm" | "decimetre" | "decimeter" => Some(0.1),
        "cm" | "centimetre" | "centimetres" | "centimeter" | "centimeters" => Some(0.01),
        "mm" | "millimetre" | "millimetres" | "millimeter" | "millimeters" => Some(0.001),
        "ft" | "foot" | "feet" | "internationalfoot" | "internationalfeet" => Some(FOOT),
        "usft" | "ftus" | "footus" | "usfoot" | "usfeet" | "ussurveyfoot" | "ussurveyfeet" => {
            Some(US_SURVEY_FOOT)
        }
        _ => None,
    }
}

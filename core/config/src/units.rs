//! Numbers with units. A bare number is SI, but an angle needs its unit.

use std::f64::consts::{PI, TAU};
use std::ops::RangeInclusive;

use serde::de::{Deserializer, Error, Visitor};

use crate::decode::HELP;
use crate::{InputError, closest};

/// A kind of quantity and the units it may be written in.
#[derive(Debug, PartialEq)]
pub struct Dimension {
    name: &'static str,
    /// Each unit and its size in SI. The SI unit comes first.
    units: &'static [(&'static str, f64)],
}

/// The international foot, in metres.
pub const FOOT: f64 = 0.3048;
/// The US survey foot, in metres.
pub const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;
const DEGREE: f64 = PI / 180.0;

macro_rules! dimensions {
    ($($constant:ident $name:literal [$($unit:literal $size:expr),+];)+) => {
        $(
            #[doc = concat!("Written in ", $("`", $unit, "` ",)+ "(", $name, ").")]
            pub const $constant: Dimension = Dimension { name: $name, units: &[$(($unit, $size)),+] };
        )+
        const ALL: &[Dimension] = &[$($constant),+];
    };
}

dimensions! {
    NUMBER "a plain number" ["" 1.0, "%" 0.01];
    LENGTH "a length" ["m" 1.0, "km" 1e3, "cm" 1e-2, "mm" 1e-3, "ft" FOOT, "in" 0.0254, "mi" 1609.344];
    AREA "an area" ["m2" 1.0, "cm2" 1e-4];
    DENSITY "a number per area" ["/m2" 1.0, "/ha" 1e-4, "/km2" 1e-6];
    TIME "a time" ["s" 1.0, "ms" 1e-3, "sec" 1.0, "min" 60.0, "h" 3600.0];
    FREQUENCY "a frequency" ["Hz" 1.0];
    SPEED "a speed" ["m/s" 1.0, "km/h" 1.0 / 3.6, "kph" 1.0 / 3.6, "mph" 0.44704, "kt" 1852.0 / 3600.0];
    RAINFALL "a rate of rain" ["m/s" 1.0, "mm/h" 1e-3 / 3600.0];
    ACCELERATION "an acceleration" ["m/s2" 1.0, "g" 9.806_65];
    ANGLE "an angle" ["rad" 1.0, "deg" DEGREE, "°" DEGREE];
    ANGULAR_SPEED "an angular speed" ["rad/s" 1.0, "deg/s" DEGREE, "rpm" TAU / 60.0];
    ANGULAR_ACCELERATION "an angular acceleration" ["rad/s2" 1.0, "deg/s2" DEGREE];
    MASS "a mass" ["kg" 1.0, "t" 1e3, "lb" 0.453_592_37];
    INERTIA "a moment of inertia" ["kg m2" 1.0];
    FORCE "a force" ["N" 1.0, "kN" 1e3, "lbf" 4.448_221_615_260_5];
    TORQUE "a torque" ["N m" 1.0, "kN m" 1e3];
    POWER "a power" ["W" 1.0, "kW" 1e3, "hp" 745.699_871_582_27];
    ENERGY "an energy" ["J" 1.0, "kJ" 1e3, "MJ" 1e6, "Wh" 3600.0, "kWh" 3.6e6];
    VOLUME "a volume" ["m3" 1.0, "L" 1e-3, "l" 1e-3];
    VOLTAGE "a voltage" ["V" 1.0];
    STIFFNESS "a stiffness" ["N/m" 1.0, "kN/m" 1e3];
    DAMPING "a damping rate" ["N s/m" 1.0, "kN s/m" 1e3];
    DATA_SIZE "a size of data" ["B" 1.0, "kB" 1e3, "MB" 1e6, "GB" 1e9, "MiB" 1_048_576.0, "GiB" 1_073_741_824.0];
    PRESSURE "a pressure" ["Pa" 1.0, "kPa" 1e3, "MPa" 1e6, "bar" 1e5, "psi" 6_894.757_293_168];
}

impl Dimension {
    /// Such as `m/s`.
    pub fn si_unit(&self) -> &'static str {
        self.units[0].0
    }

    /// The JSON Schema of such a quantity, whose title lists its units.
    pub fn schema(&self) -> schemars::Schema {
        let units: Vec<_> =
            self.units.iter().map(|(unit, _)| *unit).filter(|unit| !unit.is_empty()).collect();
        schemars::json_schema!({ "type": "string", "title": format!("{}: {}", self.name, units.join(", ")) })
    }

    /// The SI value of text such as `15 km/h`, which must lie in `range`.
    pub fn parse(&self, text: &str, range: RangeInclusive<f64>) -> Result<f64, InputError> {
        let (number, unit) = split(text.trim()).ok_or_else(|| self.not_a_number(text))?;
        let (unit, size) = match self.unit(unit) {
            Some(known) => known,
            None if unit.is_empty() && number != 0.0 && self.needs_unit() => {
                return Err(InputError::new(format!("the angle `{number}` has no unit")).help(format!(
                    "write `{number} deg`, or `{number} rad`, which is {} deg",
                    round_for_show((number.to_degrees() * 10.0).round() / 10.0)
                )));
            }
            None if unit.is_empty() => self.units[0],
            None => return Err(self.wrong_unit(text, unit)),
        };
        if range.contains(&(number * size)) {
            return Ok(number * size);
        }
        let show = |si: f64| format!("{} {unit}", round_for_show(si / size)).trim_end().to_owned();
        let mut help = format!("the range is {} to {}", show(*range.start()), show(*range.end()));
        if text.trim().parse::<f64>().is_ok() && !unit.is_empty() {
            help += &format!("; a bare number is in {unit}, so write any other unit after it");
        }
        Err(InputError::new(format!("`{text}` is out of range")).help(help))
    }

    /// What it is, in words such as "a speed".
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Degrees and radians are both common, and a number often makes sense in either.
    fn needs_unit(&self) -> bool {
        *self == ANGLE && !crate::store::recalls_version_1()
    }

    /// Letter case, spaces and the spelling of powers are free: `Nm`, `KM/H`, `kg m²`, `kg*m^2`.
    fn unit(&self, written: &str) -> Option<(&'static str, f64)> {
        let plain =
            |unit: &str| unit.replace([' ', '\u{a0}', '*', '·', '^'], "").replace('²', "2").to_lowercase();
        self.units.iter().copied().find(|(unit, _)| plain(unit) == plain(written))
    }

    fn unit_names(&self) -> impl Iterator<Item = &'static str> {
        self.units.iter().map(|(unit, _)| *unit).filter(|unit| !unit.is_empty())
    }

    fn not_a_number(&self, text: &str) -> InputError {
        let example = format!("2.5 {}", if *self == ANGLE { "deg" } else { self.units[0].0 });
        InputError::new(format!("expected {}, found `{text}`", self.name))
            .help(format!("write it like `{}`, with a decimal point and no commas", example.trim_end()))
    }

    fn wrong_unit(&self, text: &str, unit: &str) -> InputError {
        let choices = format!("use one of: {}", self.unit_names().collect::<Vec<_>>().join(", "));
        match ALL.iter().find(|other| other.unit(unit).is_some()) {
            Some(other) => {
                InputError::new(format!("`{text}` is {}, not {}", other.name, self.name)).help(choices)
            }
            None if unit.starts_with([',', '.']) => self.not_a_number(text),
            None => InputError::new(format!("unknown unit `{unit}` for {}", self.name)).help(
                closest(unit, self.unit_names()).map_or(choices, |unit| format!("did you mean `{unit}`?")),
            ),
        }
    }

    /// What [`crate::quantity!`] decodes with.
    #[doc(hidden)]
    pub fn deserialize<'de, D: Deserializer<'de>>(
        &self,
        range: RangeInclusive<f64>,
        deserializer: D,
    ) -> Result<f64, D::Error> {
        deserializer.deserialize_any(QuantityVisitor { dimension: self, range })
    }
}

struct QuantityVisitor<'a> {
    dimension: &'a Dimension,
    range: RangeInclusive<f64>,
}

impl Visitor<'_> for QuantityVisitor<'_> {
    type Value = f64;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.dimension.name)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<f64, E> {
        let parsed = self.dimension.parse(text, self.range);
        parsed
            .map_err(|error| E::custom(format!("{}{HELP}{}", error.message, error.help.unwrap_or_default())))
    }
}

/// The longest finite number that `text` starts with, and the rest.
pub fn split(text: &str) -> Option<(f64, &str)> {
    let numeric =
        text.find(|c: char| !matches!(c, '0'..='9' | '+' | '-' | '.' | 'e' | 'E')).unwrap_or(text.len());
    (1..=numeric.min(64)).rev().find_map(|end| {
        let number = text[..end].parse::<f64>().ok().filter(|number| number.is_finite())?;
        Some((number, text[end..].trim()))
    })
}

fn round_for_show(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// Declares a number that users type: `quantity!(pub Reach: LENGTH, 0.1..=100.0)`.
///
/// The new type holds an SI value within the range, and dereferences to it.
#[macro_export]
macro_rules! quantity {
    ($(#[$meta:meta])* $visibility:vis $name:ident: $dimension:ident, $range:expr) => {
        $(#[$meta])*
        #[doc = concat!("\n\nIn SI units, within `", stringify!($range), "`.")]
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
        $visibility struct $name(pub f64);

        impl std::ops::Deref for $name {
            type Target = f64;

            fn deref(&self) -> &f64 {
                &self.0
            }
        }

        impl $crate::schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut $crate::schemars::SchemaGenerator) -> $crate::schemars::Schema {
                $crate::units::$dimension.schema()
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::units::$dimension.deserialize($range, deserializer).map(Self)
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ANY: RangeInclusive<f64> = f64::MIN..=f64::MAX;

    #[test]
    fn units_convert_to_si() {
        for (dimension, text, si) in [
            (SPEED, "36 km/h", 10.0),
            (SPEED, "36KM/H", 10.0),
            (SPEED, "2.5", 2.5),
            (TIME, "5 min", 300.0),
            (LENGTH, "1e3 ft", 304.8),
            (ANGLE, "-90°", -PI / 2.0),
            (INERTIA, "3 kg·m²", 3.0),
            (TORQUE, "2 kNm", 2000.0),
            (NUMBER, "30 %", 0.3),
        ] {
            assert!((dimension.parse(text, ANY).unwrap() - si).abs() < 1e-12, "{text}");
        }
    }

    #[test]
    fn each_mistake_gets_its_own_message() {
        let said = |text| SPEED.parse(text, 0.0..=50.0).unwrap_err().to_string();
        assert!(said("15 kg").starts_with("`15 kg` is a mass, not a speed"));
        assert!(said("15 kmh").ends_with("did you mean `km/h`?"));
        assert!(said("1,5 km/h").contains("decimal point"));
        assert!(said("200 km/h").ends_with("the range is 0 km/h to 180 km/h"));
        assert!(said("80").contains("a bare number is in m/s"));
        assert!(said("NaN").starts_with("expected a speed"));
    }

    #[test]
    fn only_an_angle_of_zero_needs_no_unit() {
        let help = ANGLE.parse("5", ANY).unwrap_err().help.unwrap();
        assert_eq!(help, "write `5 deg`, or `5 rad`, which is 286.5 deg");
        assert_eq!(["0", "0.5 rad"].map(|text| ANGLE.parse(text, ANY)), [Ok(0.0), Ok(0.5)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn whatever_is_accepted_is_in_range(text in "[-+0-9.,eE°² km/h]{0,12}") {
            if let Ok(speed) = SPEED.parse(&text, 0.0..=50.0) {
                prop_assert!((0.0..=50.0).contains(&speed));
            }
        }
    }
}

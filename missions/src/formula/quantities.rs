//! The units in a formula, and what may be added to or compared with what.

use config::InputError;
use config::units::{ACCELERATION, ANGLE, ANGULAR_SPEED, Dimension, ENERGY, LENGTH, NUMBER, SPEED, TIME};

/// The powers of the metre, the second, the kilogram and the radian.
pub(super) type Powers = [i32; 4];

const DIMENSIONS: [(&Dimension, Powers); 8] = [
    (&NUMBER, [0; 4]),
    (&LENGTH, [1, 0, 0, 0]),
    (&TIME, [0, 1, 0, 0]),
    (&SPEED, [1, -1, 0, 0]),
    (&ACCELERATION, [1, -2, 0, 0]),
    (&ENERGY, [2, -2, 1, 0]),
    (&ANGLE, [0, 0, 0, 1]),
    (&ANGULAR_SPEED, [0, -1, 0, 1]),
];

/// What a part of a formula is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Condition,
    /// A number without a unit, which takes the SI unit of whatever it is set against.
    Bare(f64),
    Quantity(Powers),
}

impl Kind {
    pub fn of(dimension: &Dimension) -> Self {
        Self::Quantity(
            DIMENSIONS.iter().find(|(own, _)| *own == dimension).map_or([0; 4], |(_, powers)| *powers),
        )
    }

    /// The kind and the SI value of a number with a unit.
    pub fn with_unit(number: f64, unit: &str) -> Option<(Self, f64)> {
        let size = |dimension: &Dimension| dimension.parse(&format!("1 {unit}"), 0.0..=f64::MAX).ok();
        DIMENSIONS
            .iter()
            .find_map(|(dimension, powers)| Some((Self::Quantity(*powers), number * size(dimension)?)))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Condition => "a condition",
            Self::Bare(_) => "a number",
            Self::Quantity(powers) => DIMENSIONS
                .iter()
                .find(|(_, own)| *own == powers)
                .map_or("a quantity with a mixed unit", |it| it.0.name()),
        }
    }

    /// That of two things that are added or compared.
    pub fn common(self, other: Self) -> Result<Self, InputError> {
        match (self, other) {
            (Self::Bare(number), Self::Quantity(powers)) | (Self::Quantity(powers), Self::Bare(number)) => {
                if Self::Quantity(powers) == Self::of(&ANGLE) {
                    ANGLE.parse(&number.to_string(), f64::MIN..=f64::MAX)?;
                }
                Ok(Self::Quantity(powers))
            }
            (Self::Bare(_), Self::Bare(_)) => Ok(self),
            _ if self == other => Ok(self),
            _ => Err(InputError::new(format!("{} is set against {}", self.name(), other.name()))
                .help("give both sides units of one kind")),
        }
    }

    /// That of a product, or with a `sign` of -1, of a quotient.
    pub fn times(self, other: Self, sign: i32) -> Self {
        let powers = |kind| if let Self::Quantity(powers) = kind { powers } else { [0; 4] };
        if let (Self::Bare(first), Self::Bare(second)) = (self, other) {
            return Self::Bare(first * second.powi(sign));
        }
        let mut product: Powers = std::array::from_fn(|base| powers(self)[base] + sign * powers(other)[base]);
        // A speed times a turn rate is an acceleration.
        if product[0] != 0 {
            product[3] = 0;
        }
        Self::Quantity(product)
    }
}

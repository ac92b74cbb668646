//! What the columns of a table are, by their headings.

use config::units::{ANGLE, ANGULAR_SPEED, Dimension, LENGTH, NUMBER, SPEED, TIME};
use config::{InputError, did_you_mean};

macro_rules! columns {
    ($($column:ident $dimension:ident $names:literal)+) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum Column { $($column),+ }
        /// Each with the headings that mean it. The first is our own name for it.
        const COLUMNS: &[(Column, &Dimension, &str)] = &[$((Column::$column, &$dimension, $names)),+];
    };
}

columns! {
    Time TIME "t time timestamp stamp datetime utc seconds elapsed"
    Window NUMBER "window"
    Commanded NUMBER "commanded"
    X LENGTH "x tx east pos_x position_x"
    Y LENGTH "y ty north pos_y position_y"
    Z LENGTH "z tz pos_z position_z"
    Roll ANGLE "roll"
    Pitch ANGLE "pitch"
    Yaw ANGLE "yaw theta"
    Qx NUMBER "qx"
    Qy NUMBER "qy"
    Qz NUMBER "qz"
    Qw NUMBER "qw"
    Lat ANGLE "lat latitude"
    Lon ANGLE "lon longitude lng long"
    Sigma LENGTH "sigma accuracy"
    CommandedSpeed SPEED "cmd_v cmd_speed cmd_linear"
    CommandedYawRate ANGULAR_SPEED "cmd_w cmd_yaw_rate cmd_angular cmd_omega"
    LeftWheel ANGULAR_SPEED "wheel_left"
    RightWheel ANGULAR_SPEED "wheel_right"
    Gyro ANGULAR_SPEED "gyro_z yaw_rate"
}

/// Where a column is in a table.
#[derive(Clone)]
pub(super) struct Found {
    pub column: Column,
    pub index: usize,
    pub heading: String,
    /// The size of the unit in its heading, in SI units.
    pub unit: Option<f64>,
}

impl Column {
    pub const COUNT: usize = COLUMNS.len();

    pub fn name(self) -> &'static str {
        COLUMNS[self as usize].2.split(' ').next().unwrap_or_default()
    }
}

/// The name in a heading such as `Yaw (deg)`, `t [ms]` or `x_m`, and what may be its unit. Each way to read it is given.
fn readings(heading: &str) -> Vec<(String, &str)> {
    let plain =
        |name: &str| name.trim_matches(['#', '%', ' ', '_']).to_lowercase().replace([' ', '.', '-'], "_");
    if let Some((name, unit)) = heading.split_once(['(', '[']) {
        return vec![(plain(name), unit.trim_end_matches([')', ']', ' ']).trim())];
    }
    let splits = heading.match_indices(['_', ' ']).map(|(at, _)| (plain(&heading[..at]), &heading[at + 1..]));
    [(plain(heading), "")].into_iter().chain(splits).collect()
}

fn size_of(unit: &str, dimension: &Dimension) -> Option<f64> {
    let unit = unit.to_lowercase().replace('_', "/");
    let unit = match unit.as_str() {
        "us" | "µs" if *dimension == TIME => return Some(1e-6),
        "ns" if *dimension == TIME => return Some(1e-9),
        "utc" if *dimension == TIME => "s",
        "degrees" => "deg",
        "mps" => "m/s",
        "kmh" => "km/h",
        other => other,
    };
    dimension.parse(&format!("1 {unit}"), 0.0..=f64::MAX).ok()
}

/// `given` pairs our names with the table's headings.
pub(super) fn find(headings: &[&str], given: &[(String, String)]) -> Result<Vec<Found>, InputError> {
    let names = || COLUMNS.iter().map(|(column, ..)| column.name());
    for (name, heading) in given {
        if names().all(|known| known != name) {
            return Err(
                InputError::new(format!("a log has no column `{name}`")).help(did_you_mean(name, names()))
            );
        }
        if !headings.contains(&heading.as_str()) {
            let error = InputError::new(format!("this table has no heading `{heading}`"));
            return Err(error.help(did_you_mean(heading, headings.iter().copied())));
        }
    }
    let mut found = Vec::<Found>::new();
    for &(column, dimension, known) in COLUMNS {
        let own = given.iter().find(|(name, _)| name == column.name()).map(|(_, heading)| heading);
        for (index, heading) in headings.iter().enumerate() {
            let is_bracketed = heading.contains(['(', '[']);
            let mut readings = readings(heading);
            match own {
                Some(own) if own == heading => {
                    readings.sort_by_key(|(_, unit)| size_of(unit, dimension).is_none() || unit.is_empty())
                }
                None if given.iter().all(|(_, other)| other != heading) => {
                    readings.retain(|(name, _)| known.split(' ').any(|known| known == name))
                }
                _ => continue,
            }
            let fits = |(_, unit): &&(String, &str)| {
                unit.is_empty() || is_bracketed || size_of(unit, dimension).is_some()
            };
            let Some((_, unit)) = readings.iter().find(fits) else { continue };
            let size = size_of(unit, dimension).filter(|_| !unit.is_empty());
            if size.is_none() && !unit.is_empty() {
                let error = InputError::new(format!("the unit of the column `{heading}` is not known"));
                return Err(error.help("write it as in `t (ms)`, `x (m)` or `yaw (deg)`"));
            }
            if let Some(first) = found.iter().find(|it| it.column == column) {
                let (name, first) = (column.name(), &first.heading);
                let error =
                    InputError::new(format!("both `{first}` and `{heading}` may be the column `{name}`"));
                return Err(error.help(format!("choose one with --column '{name}={first}'")));
            }
            found.push(Found { column, index, heading: (*heading).into(), unit: size });
        }
    }
    Ok(found)
}

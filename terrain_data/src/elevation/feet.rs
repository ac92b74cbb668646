//! Heights that do not say their unit, on a grid in feet. Such files come in feet and in metres.

use std::path::Path;

use config::InputError;

use crate::crs::Crs;

/// The lowest and the highest ground of each state that has a grid in feet, in metres (US Geological Survey).
#[rustfmt::skip]
const STATES: [(&str, f64, f64); 50] = [
    ("alabama", 0., 735.), ("alaska", 0., 6190.), ("arizona", 22., 3852.), ("arkansas", 17., 839.),
    ("california", -86., 4421.), ("colorado", 1011., 4401.), ("connecticut", 0., 725.), ("delaware", 0., 137.),
    ("florida", 0., 105.), ("georgia", 0., 1458.), ("hawaii", 0., 4207.), ("idaho", 217., 3861.),
    ("illinois", 85., 376.), ("indiana", 98., 383.), ("iowa", 146., 509.), ("kansas", 207., 1232.),
    ("kentucky", 78., 1263.), ("louisiana", -2., 163.), ("maine", 0., 1606.), ("maryland", 0., 1024.),
    ("massachusetts", 0., 1063.), ("michigan", 174., 603.), ("minnesota", 183., 701.), ("mississippi", 0., 246.),
    ("missouri", 70., 540.), ("montana", 549., 3904.), ("nebraska", 256., 1654.), ("nevada", 147., 4007.),
    ("newhampshire", 0., 1917.), ("newjersey", 0., 550.), ("newmexico", 867., 4013.), ("newyork", 0., 1629.),
    ("northcarolina", 0., 2037.), ("northdakota", 229., 1069.), ("ohio", 139., 472.), ("oklahoma", 88., 1516.),
    ("oregon", 0., 3429.), ("pennsylvania", 0., 979.), ("rhodeisland", 0., 247.), ("southcarolina", 0., 1085.),
    ("southdakota", 295., 2208.), ("tennessee", 54., 2025.), ("texas", 0., 2667.), ("utah", 664., 4123.),
    ("vermont", 29., 1340.), ("virginia", 0., 1746.), ("washington", 0., 4392.), ("westvirginia", 73., 1482.),
    ("wisconsin", 176., 595.), ("wyoming", 945., 4210.),
];

/// The metres in the unit of a height, if only the metre or only the grid's foot puts it within its state's ground.
pub(super) fn only_possible_unit(crs: &Crs, height: f64) -> Option<f64> {
    /// In metres: for quarries and roofs.
    const ALLOWANCE: f64 = 50.0;
    let foot = crs.horizontal_unit().filter(|unit| *unit != 1.0)?;
    let name = crs.name().to_lowercase().replace([' ', '_'], "");
    let (_, low, high) =
        STATES.iter().filter(|(state, ..)| name.contains(state)).max_by_key(|(state, ..)| state.len())?;
    match [1.0, foot].map(|unit| (low - ALLOWANCE..=high + ALLOWANCE).contains(&(height * unit))) {
        [true, false] => Some(1.0),
        [false, true] => Some(foot),
        _ => None,
    }
}

pub(super) fn unstated(path: &Path, outcome: &str) -> InputError {
    InputError::new(format!("{} does not say its vertical unit; {outcome}", path.display()))
        .help("set `site.vertical_unit` or --vertical-unit to m, ft or us-ft")
}

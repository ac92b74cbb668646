//! A log as a table, with a row for each time.

mod columns;
mod rows;

use std::path::Path;

use config::{InputError, SourceLocation};
use nalgebra::{Quaternion, UnitQuaternion};

use self::columns::Column::{self, *};
use self::rows::{Row, Table};
use crate::drive::Samples;
use crate::series::median;
use crate::{Drive, FieldLog, Fix, Pose, Series, TopicSummary};

pub(crate) fn read(path: &Path, columns: &[(String, String)]) -> Result<FieldLog, InputError> {
    let (table, file) = (Table::read(path, columns)?, SourceLocation::file(path));
    if table.rows.len() < 2 {
        return Err(file.error("this table has fewer than two rows").help("check that it was saved whole"));
    }
    check_yaw_is_in_radians(&table, &file)?;
    check_positions_are_in_metres(&table, &file)?;
    let (times, pieces) = times(&table.rows, &file)?;
    fn series<T>(times: &[f64], table: &Table, value: impl Fn(&Row) -> Option<T>) -> Series<T> {
        times.iter().zip(&table.rows).filter_map(|(time, row)| Some((*time, value(row)?))).collect()
    }
    let fix = |row: &Row| {
        row.get([Lat, Lon]).and_then(|[lat, lon]| Fix::new(lat, lon, row.get([Sigma]).map(|[it]| it)))
    };
    let command = |row: &Row| {
        let command = row.get([CommandedSpeed, CommandedYawRate])?;
        Some(Some(command).filter(|_| row.get([Commanded]) != Some([0.0])))
    };
    let lacks_tilt = first_lack_of_tilt(&table, &times);
    let pose = |row: &Row| pose(row, lacks_tilt.is_none());
    let groups: [(_, &[Column], _); 3] = [
        (
            "command",
            &[CommandedSpeed, CommandedYawRate, Commanded],
            Samples::Commands(series(&times, &table, command)),
        ),
        ("fix", &[Lat, Lon, Sigma], Samples::Fixes(series(&times, &table, fix))),
        ("pose", &[X, Y, Z, Roll, Pitch, Yaw, Qx, Qy, Qz, Qw], Samples::Poses(series(&times, &table, pose))),
    ];
    let topic = |(name, columns, samples): (&str, &[Column], Samples)| {
        let own = table.columns.iter().filter(|found| columns.contains(&found.column));
        let mut summary = TopicSummary {
            name: name.into(),
            message_type: format!(
                "columns {}",
                own.map(|it| it.heading.as_str()).collect::<Vec<_>>().join(", ")
            ),
            count: samples.times().len() as u64,
            ..TopicSummary::default()
        }
        .with(&samples);
        if !pieces.is_empty() {
            (summary.path_length_m, summary.start_to_end_m) = (None, None);
        }
        (summary.count > 0).then_some((summary, samples))
    };
    let without_fix =
        table.rows.iter().filter(|row| row.get([Lat, Lon]).is_some() && fix(row).is_none()).count();
    let warnings = [
        lacks_tilt.map(|time| {
            format!("roll and pitch are missing at {time:.1} s of the log, so they are not used")
        }),
        doubt_that_z_is_up(&table),
        table.is_cut_off.then(|| format!("{} is cut off, so its last row is left out", path.display())),
        (without_fix > 0)
            .then(|| format!("{without_fix} rows are at 0, 0 or not on the Earth, and give no fix")),
    ];
    Ok(FieldLog {
        path: path.into(),
        format: "table",
        start_ns: None,
        duration: times[times.len() - 1],
        is_cut_off: table.is_cut_off,
        lacks_start: false,
        warnings: warnings.into_iter().flatten().collect(),
        topics: groups.into_iter().filter_map(topic).collect(),
        extras: Drive {
            yaw_rates: series(&times, &table, |row| row.get([Gyro]).map(|[rate]| rate)),
            wheel_spins: series(&times, &table, |row| row.get([LeftWheel, RightWheel])),
            pieces,
            ..Drive::default()
        },
    })
}

/// Visual odometry often gives the poses of a camera, whose z is forward.
fn doubt_that_z_is_up(table: &Table) -> Option<String> {
    /// In metres.
    const LEAST_CLIMB: f64 = 5.0;
    let [x, y, z] = [X, Y, Z].map(|column| {
        let values = || table.rows.iter().filter_map(|row| row.get([column])).map(|[value]| value);
        values().fold(f64::NAN, f64::max) - values().fold(f64::NAN, f64::min)
    });
    (z > LEAST_CLIMB && z > 2.0 * y && z > x / 2.0).then(|| {
        format!("the poses span {z:.0} m in z but only {y:.1} m in y; if they are a camera's, turn them so that z is up")
    })
}

/// When a table that has roll and pitch has first gone on without them. Its greatest tilt is then not known.
fn first_lack_of_tilt(table: &Table, times: &[f64]) -> Option<f64> {
    /// In seconds.
    const LONGEST_GAP: f64 = 0.5;
    let rows = || times.iter().copied().zip(&table.rows);
    let tilts: Series<_> = rows().filter_map(|(time, row)| Some((time, row.get([Roll, Pitch])?))).collect();
    let mut posed = rows().filter(|(time, row)| *time > LONGEST_GAP && row.get([X, Y]).is_some());
    posed
        .find(|(time, _)| !tilts.is_empty() && tilts.latest(*time, LONGEST_GAP).is_none())
        .map(|(time, _)| time)
}

fn pose(row: &Row, has_tilt: bool) -> Option<Pose> {
    let ([x, y], or_zero) = (row.get([X, Y])?, |column| row.get([column]).map_or(0.0, |[value]| value));
    let whole = row
        .get([Qw, Qx, Qy, Qz])
        .and_then(|[w, x, y, z]| UnitQuaternion::try_new(Quaternion::new(w, x, y, z), 1e-6));
    // One of the two alone does not tell the tilt.
    let [roll, pitch] = row.get([Roll, Pitch]).filter(|_| has_tilt).unwrap_or_default();
    let by_angles = || row.get([Yaw]).map(|[yaw]| UnitQuaternion::from_euler_angles(roll, pitch, yaw));
    Some(Pose {
        position: [x, y, or_zero(Z)].into(),
        attitude: whole.or_else(by_angles),
        velocity: None,
        yaw_rate: None,
    })
}

/// The time of each row from the first, and the spans of the pieces if it has several. Those are laid end to end.
fn times(rows: &[Row], file: &SourceLocation) -> Result<(Vec<f64>, Vec<[f64; 2]>), InputError> {
    let time = |row: &Row| row.get([Time]).map_or(0.0, |[time]| time);
    let steps = rows.windows(2).map(|pair| time(&pair[1]) - time(&pair[0])).filter(|step| *step > 0.0);
    let usual_step = median(steps).unwrap_or(0.0);
    let (mut times, mut pieces) = (Vec::<f64>::new(), Vec::new());
    for piece in rows.chunk_by(|a, b| a.get([Window]) == b.get([Window])) {
        if let Some(pair) = piece.windows(2).find(|pair| time(&pair[1]) < time(&pair[0])) {
            let error = file.at_line(pair[1].line, "").error("the time goes back in this row");
            return Err(error.help(
                "sort the rows by time; if they are separate pieces, number those in a column `window`",
            ));
        }
        let start = times.last().map_or(0.0, |end| end + usual_step);
        times.extend(piece.iter().map(|row| time(row) - time(&piece[0]) + start));
        pieces.push([start, times[times.len() - 1]]);
    }
    let repeats = times.windows(2).filter(|pair| pair[0] == pair[1]).count();
    if 3 * repeats > times.len() && usual_step >= 0.5 || usual_step == 0.0 {
        let error = file.error("many rows of this table have the same time");
        return Err(error.help("save the times with their decimals; a spreadsheet may have rounded them"));
    }
    let skips_to_next_minute = |pair: &[Row]| {
        let [before, after] = [&pair[0], &pair[1]].map(time);
        usual_step <= crate::Track::LONGEST_GAP
            && before % 100.0 < 60.0
            && after - before > 40.0
            && after % 100.0 + 60.0 - before % 100.0 < 1.5 * usual_step
    };
    if rows.windows(2).any(skips_to_next_minute) {
        let error = file.error("the times of this table seem to be hours, minutes and seconds in one number");
        return Err(error.help("give them in seconds, or write them like 12:30:59.5"));
    }
    if !(1e-4..=crate::Track::LONGEST_GAP).contains(&usual_step) {
        let error = file.error(format!("the rows of this table are {usual_step} s apart"));
        return Err(
            error.help("if the times are not in seconds, give their unit in the heading, as in `t (ms)`")
        );
    }
    Ok((times, if pieces.len() > 1 { pieces } else { Vec::new() }))
}

fn check_positions_are_in_metres(table: &Table, file: &SourceLocation) -> Result<(), InputError> {
    let positions: Vec<_> = table.rows.iter().filter_map(|row| row.get([X, Y])).collect();
    let (Some(first), Some(last)) = (positions.first(), positions.last()) else { return Ok(()) };
    let is_like_degrees = |axis: usize| {
        (1.0..=180.0).contains(&first[axis].abs())
            && positions.iter().all(|it| (it[axis] - first[axis]).abs() < 0.02)
    };
    let has_fixes = table.columns.iter().any(|it| it.column == Lat);
    match first != last && !has_fixes && is_like_degrees(0) && is_like_degrees(1) {
        true => Err(file
            .error("`x` and `y` change by less than 0.02, so they seem to be degrees and not metres")
            .help("name those columns `lon` and `lat`")),
        false => Ok(()),
    }
}

/// A yaw in radians may count its turns. One in degrees shows itself by fitting the direction of travel better.
fn check_yaw_is_in_radians(table: &Table, file: &SourceLocation) -> Result<(), InputError> {
    let Some(column) = table.columns.iter().find(|it| it.column == Yaw && it.unit.is_none()) else {
        return Ok(());
    };
    let poses: Vec<_> = table.rows.iter().filter_map(|row| row.get([X, Y, Yaw])).collect();
    let along = |unit: f64| {
        let step = |pair: &[[f64; 3]]| {
            let ([x, y, yaw], [next_x, next_y, _]) = (pair[0], pair[1]);
            ((next_x - x) * libm::cos(yaw * unit) + (next_y - y) * libm::sin(yaw * unit)).abs()
        };
        poses.windows(2).map(step).sum::<f64>()
    };
    match poses.iter().any(|[.., yaw]| yaw.abs() > 7.0) && along(1_f64.to_radians()) > along(1.0) {
        true => Err(file
            .error(format!("the column `{}` seems to be in degrees, and not in radians", column.heading))
            .help(format!("give its unit in the heading, as in `{} (deg)`", column.heading))),
        false => Ok(()),
    }
}

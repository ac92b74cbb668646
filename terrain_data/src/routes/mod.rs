//! Routes drawn in other tools.

mod bag;
mod line;
mod lines;
mod named_points;
mod plan;
mod spec;
#[cfg(test)]
pub(crate) mod tests;
mod tree;
mod write;

use std::path::{Path, PathBuf};

use config::{InputError, InputSummary, Located, SourceLocation};
pub use plan::{PatrolRequest, PlannedRoute};
pub use spec::{RouteFileDetails, RouteSpec, Waypoints};
use world::GeoPoint;
pub use write::{FORMATS, as_written, write};

use self::line::{FileLine, Waypoint};
use self::lines::RouteCandidates;
use crate::choice::{NameSelection, tell_apart};
use crate::crs::Crs;
use crate::georeference::Georeference;
use crate::{Columns, Geofence, geodesic, vector};

/// What the user says about a route's file.
#[derive(Clone, Debug, Default)]
pub struct RouteFileOptions {
    /// Which line, where there are several.
    pub name: Option<String>,
    /// What its coordinates are in, unless its format fixes that.
    pub crs: Option<String>,
    /// The table of named points that its paths refer to.
    pub points: Option<PathBuf>,
    /// What the columns of a table are.
    pub columns: Option<Columns>,
    /// Whether the first of several lines will do, if none is named.
    pub settles_for_first: bool,
}

/// One line of a file, placed on the Earth.
#[derive(Clone, Debug)]
pub struct ImportedRoute {
    /// Its own, or else its number.
    pub name: String,
    /// There are at least two. A plan's loiters and landings are not among them.
    pub points: Vec<GeoPoint>,
    /// The name and the number of points of every line in the file.
    pub lines: Vec<(String, usize)>,
    /// Those of a mission plan.
    pub fences: Vec<Geofence>,
}

/// The chosen line, with all that a mission takes from its file.
struct ChosenRoute {
    name: String,
    points: Vec<(GeoPoint, Waypoint)>,
    /// A satellite receiver logged it, so it wanders where the receiver stood still.
    wanders: bool,
    lines: Vec<(String, usize)>,
    home: Option<(GeoPoint, f64)>,
    fences: Vec<Geofence>,
    account: InputSummary,
}

impl ImportedRoute {
    /// Reads a line from a file of any known format.
    pub fn read(
        path: &Path,
        options: &RouteFileOptions,
        warnings: &mut Vec<InputError>,
    ) -> Result<Self, InputError> {
        let ChosenRoute { name, points, lines, fences, account, .. } =
            ChosenRoute::read(path, options, &Georeference::default(), warnings)?;
        vector::close(account, warnings);
        let waypoints = || points.iter().filter(|(_, point)| point.is_waypoint).map(|(place, _)| *place);
        let points = if waypoints().nth(1).is_some() {
            waypoints().collect()
        } else {
            points.iter().map(|(place, _)| *place).collect()
        };
        Ok(Self { name, points, lines, fences })
    }

    /// Horizontal, in metres on the WGS 84 ellipsoid.
    pub fn length(&self) -> f64 {
        geodesic::length(&self.points)
    }
}

impl ChosenRoute {
    fn read(
        path: &Path,
        options: &RouteFileOptions,
        site: &Georeference,
        warnings: &mut Vec<InputError>,
    ) -> Result<Self, InputError> {
        let crs = options.crs.as_deref().map(Crs::parse).transpose()?;
        let RouteCandidates { mut lines, home, fences, mut account } =
            RouteCandidates::read(path, options, crs.as_ref(), site, warnings)?;
        let too_short = |count: usize| {
            SourceLocation::file(path)
                .error(format!(
                    "this file holds {}",
                    if count > 0 { "only one point" } else { "no line and no points" }
                ))
                .help("a route is a line or path of at least two points; a polygon is not one")
        };
        // A lone row of a table may be a point of the route, whose line was misnamed. So the user must choose.
        let single: usize = lines
            .extract_if(.., |line| line.points.len() < 2 && !line.layer.is_table)
            .map(|line| line.points.len())
            .sum();
        account.leave_out(single, "in lines of one point", || None);
        if lines.is_empty() {
            return Err(too_short(single));
        }
        let names = tell_apart(lines.iter().map(|line| line.name.trim().to_owned()));
        let choice =
            NameSelection { name: options.name.as_deref(), settles_for_first: options.settles_for_first };
        let chosen =
            choice.among(&names, "line", path, warnings).map_err(|error| match error.help.clone() {
                Some(help) if lines.iter().all(|line| line.layer.is_table) => {
                    error.help(help + "; if they are one route, name the position's `columns` alone")
                }
                _ => error,
            })?;
        let counts: Vec<_> = names.iter().cloned().zip(lines.iter().map(FileLine::waypoint_count)).collect();
        for (index, line) in lines.iter().enumerate().filter(|(index, _)| *index != chosen) {
            account.leave_out(line.points.len(), "in other lines", || Some(format!("`{}`", names[index])));
        }
        let (points, wanders) =
            lines.swap_remove(chosen).on_earth(path, crs.as_ref(), site, &mut account, warnings)?;
        if points.len() < 2 {
            return Err(too_short(points.len()));
        }
        account.add_used(points.len());
        warnings.extend(stray_point(&points, path));
        Ok(Self { name: names[chosen].clone(), points, wanders, lines: counts, home, fences, account })
    }

    fn placed(&self, path: &Path) -> Vec<Located<GeoPoint>> {
        let file = SourceLocation::file(path);
        self.points
            .iter()
            .map(|(value, point)| Located { value: *value, place: file.at_line(point.line, "") })
            .collect()
    }
}

/// A slip in one coordinate makes a leg that no mission has. A mission refuses it, as off the terrain.
fn stray_point(points: &[(GeoPoint, Waypoint)], path: &Path) -> Option<InputError> {
    const LONGEST_LEG: f64 = 100e3;
    let length = |leg: &[(GeoPoint, Waypoint)]| geodesic::length(&[leg[0].0, leg[1].0]);
    let is_long = |leg: &&[(GeoPoint, Waypoint)]| {
        (leg[0].0.lat - leg[1].0.lat).abs() + (leg[0].0.lon - leg[1].0.lon).abs() > 0.5
    };
    let (number, leg) =
        (2..).zip(points.windows(2)).find(|(_, leg)| is_long(leg) && length(leg) > LONGEST_LEG)?;
    let warning = format!("point {number} is {:.0} km from the one before", length(leg) / 1e3);
    Some(
        SourceLocation::file(path)
            .at_line(leg[1].1.line, "")
            .error(warning)
            .help("check that both are points of the route"),
    )
}

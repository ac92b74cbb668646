//! All the lines of a file that could be a route.

use std::path::Path;
use std::rc::Rc;

use config::{InputError, InputSummary, SourceLocation};
use indexmap::IndexMap;
use world::GeoPoint;

use super::line::{FileLine, Waypoint};
use super::{RouteFileOptions, bag, named_points, tree};
use crate::Geofence;
use crate::crs::Crs;
use crate::georeference::Georeference;
use crate::vector::mavlink::MavlinkPlan;
use crate::vector::table::TableHints;
use crate::vector::{CoordinateAxes, Feature, FileContent, Layer, LineGroup, Shape, VectorFile, is_at_site};

const MOST_POINTS: usize = 2_000_000;

pub(super) struct RouteCandidates {
    pub lines: Vec<FileLine>,
    /// A plan's, with its height above the sea.
    pub home: Option<(GeoPoint, f64)>,
    pub fences: Vec<Geofence>,
    /// Of all that is in no line.
    pub account: InputSummary,
}

impl RouteCandidates {
    pub fn read(
        path: &Path,
        options: &RouteFileOptions,
        crs: Option<&Crs>,
        site: &Georeference,
        warnings: &mut Vec<InputError>,
    ) -> Result<Self, InputError> {
        let hints = TableHints {
            columns: options.columns.as_ref(),
            is_at_site: &|point| is_at_site(point, crs, site),
        };
        let mut account = InputSummary::new(path, "route", "points");
        if field_logs::is_bag(path) {
            return Ok(Self {
                lines: bag::lines(path, options.name.as_deref(), warnings)?,
                home: None,
                fences: Vec::new(),
                account,
            });
        }
        let content = match options.points {
            Some(_) => FileContent::Words(config::read_text(path)?),
            None => FileContent::open(path, &hints, warnings)?,
        };
        let lines = match content {
            FileContent::Plan(plan) => return Ok(Self::of_plan(plan, path)),
            FileContent::Features(file) => of_features(&file, &mut account, warnings)?,
            FileContent::Tree(root) => tree::lines(&root, &SourceLocation::file(path))?,
            FileContent::Words(text) => named_points::lines(&text, path, options.points.as_deref(), &hints)?,
        };
        Ok(Self { lines, home: None, fences: Vec::new(), account })
    }

    fn of_plan(
        MavlinkPlan { items, home, fences, account, not_followed, .. }: MavlinkPlan,
        path: &Path,
    ) -> Self {
        let points = items.iter().map(|it| Waypoint {
            at: it.at,
            frame: it.frame,
            line: it.line,
            is_waypoint: it.is_waypoint,
        });
        let mut line = FileLine::new("", points.collect(), Layer::new("", CoordinateAxes::Degrees));
        if !not_followed.is_empty() {
            let warning = format!(
                "only the places of {} make the route; left out: {}",
                path.display(),
                not_followed.join(", ")
            );
            line.warnings.push(
                InputError::new(warning).help(
                    "add a waypoint wherever the vehicle must pass, or give the mission phases for these",
                ),
            );
        }
        Self { lines: vec![line], home, fences, account }
    }
}

/// The points of one layer that are in no line, each with the index of its group.
#[derive(Default)]
struct UngroupedWaypoints {
    points: Vec<(usize, Waypoint)>,
    groups: IndexMap<LineGroup, usize>,
    is_logged: bool,
}

fn of_features(
    file: &VectorFile,
    account: &mut InputSummary,
    warnings: &mut Vec<InputError>,
) -> Result<Vec<FileLine>, InputError> {
    let place = SourceLocation::file(&file.path);
    let layers: Vec<Rc<Layer>> = file.layers.iter().cloned().map(Rc::new).collect();
    let (mut lines, mut count) = (Vec::<FileLine>::new(), 0);
    let mut loose: Vec<UngroupedWaypoints> = layers.iter().map(|_| UngroupedWaypoints::default()).collect();
    if layers.iter().all(|layer| layer.is_table) {
        account.items = file.items.into();
    }
    file.read(&file.whole(), account, warnings, |layer, feature, account| {
        count += feature.shapes.iter().flat_map(Shape::vertices).count();
        if count > MOST_POINTS {
            let error = place.error(format!("this file has over {} million points", MOST_POINTS / 1_000_000));
            return Err(error.help("save the route alone, or thin it with `ogr2ogr -simplify`"));
        }
        if let Some(flaw) = &feature.flaw {
            return Err(flaw.clone().or_at(&place));
        }
        account.leave_out(usize::from(feature.shapes.is_empty()), "with no shape", || Some(feature.label()));
        let first = lines.len();
        for shape in &feature.shapes {
            match shape {
                Shape::Point(at) => loose[layer].add(Waypoint::of(*at, &feature), &feature),
                Shape::Polygon(_) => {
                    account.leave_out(shape.vertices().count(), "in polygons", || Some(feature.label()))
                }
                Shape::Line(points) => {
                    let points = points.iter().map(|at| Waypoint::of(*at, &feature));
                    // Each part is a line, unless it starts where the one before ends.
                    let start = shape.vertices().next().map(|at| at.xy());
                    match lines[first..]
                        .last_mut()
                        .filter(|line| line.points.last().map(|end| end.at.xy()) == start)
                    {
                        Some(line) => line.points.extend(points.skip(1)),
                        None => lines.push(line_of(&feature, points.collect(), &layers[layer], &place)),
                    }
                }
            }
        }
        Ok(())
    })?;
    if lines.iter().any(|line| !line.points.is_empty()) {
        account.leave_out(loose.iter().map(|loose| loose.points.len()).sum(), "in no line", || None);
        return Ok(lines);
    }
    Ok(loose.iter().zip(&layers).flat_map(|(loose, layer)| loose.joined(layer, &place)).collect())
}

fn line_of(feature: &Feature, points: Vec<Waypoint>, layer: &Rc<Layer>, file: &SourceLocation) -> FileLine {
    let name = feature.name().unwrap_or(if layer.names_its_lines { &layer.name } else { "" });
    let segments =
        feature.attribute("segments").filter(|count| feature.is_logged && !["0", "1"].contains(count));
    let warning = |count| {
        let warning = format!("this track has {count} segments; they are joined by straight legs");
        file.at_line(feature.line, "").error(warning).help("split the track, if they are not one route")
    };
    FileLine {
        is_logged: feature.is_logged,
        warnings: segments.map(warning).into_iter().collect(),
        ..FileLine::new(name, points, layer.clone())
    }
}

impl UngroupedWaypoints {
    /// A row that names no line belongs to that of the row before.
    fn add(&mut self, point: Waypoint, feature: &Feature) {
        let group = match (&feature.group, self.points.last()) {
            (None, Some((before, _))) => *before,
            (group, _) => {
                let entry = self.groups.entry(group.clone().unwrap_or_default());
                let index = entry.index();
                entry.or_default();
                index
            }
        };
        self.groups[group] += 1;
        self.points.push((group, point));
        self.is_logged |= feature.is_logged;
    }

    /// One line, or one for each value of a column such as `route`.
    fn joined(&self, layer: &Rc<Layer>, file: &SourceLocation) -> Vec<FileLine> {
        // A column whose values mostly come once says something about each point, such as its name or its ground.
        let is_split = 2 * self.groups.values().filter(|count| **count == 1).count() <= self.groups.len();
        let usual = if layer.names_its_lines { layer.name.as_str() } else { "" };
        let line = |name: &str| {
            let warning = file.error("this file holds points but no line; they are joined in their order");
            let warnings = (!layer.is_table).then(|| warning.help("draw a line, if that is not the order"));
            let line = FileLine::new(if name.is_empty() { usual } else { name }, Vec::new(), layer.clone());
            FileLine { is_logged: self.is_logged, warnings: warnings.into_iter().collect(), ..line }
        };
        let mut lines: Vec<FileLine> = if is_split {
            self.groups.keys().map(|group| line(&group.name)).collect()
        } else {
            vec![line("")]
        };
        self.points
            .iter()
            .for_each(|&(group, point)| lines[if is_split { group } else { 0 }].points.push(point));
        lines
    }
}

//! The points that a mission's text writes out, which can be moved on the map, and the changes that the map makes.

use config::{EditableYaml, InputError, Located, ShortOrLong};
use nalgebra::Point2;
use scenario::Scenario;
use serde::{Deserialize, Serialize};
use terrain_data::{Coordinate, ListOrMap, Position};
use world::GeoPoint;

use super::SiteMapCacheKey;

/// Where points are written, with `*` for any name, and what they make.
const PATTERNS: [(&str, ShapeKind); 10] = [
    ("routes.*", ShapeKind::Line),
    ("vehicles.*.route", ShapeKind::Line),
    ("actors.*.route", ShapeKind::Line),
    ("zones.*.polygon", ShapeKind::Polygon),
    ("zones.*.rectangle", ShapeKind::Rectangle),
    ("zones.*.line", ShapeKind::Line),
    ("zones.*.points", ShapeKind::Line),
    ("places.*", ShapeKind::Point),
    ("vehicles.*.at", ShapeKind::Point),
    ("actors.*.at", ShapeKind::Point),
];

type YamlPath = Vec<String>;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ShapeKind {
    Point,
    Line,
    Polygon,
    Rectangle,
}

#[derive(Serialize)]
pub(super) struct EditableShape {
    path: YamlPath,
    kind: ShapeKind,
    /// Each is moved at its path, which for a place's name is that of the place.
    points: Vec<(YamlPath, [f64; 2])>,
}

pub(super) fn find(text: &str, mission: &Scenario) -> Vec<EditableShape> {
    let Ok(source) = EditableYaml::parse(text) else { return Vec::new() };
    let within = |path: &[String], key: &str| [path, &[key.to_owned()]].concat();
    let mut shapes = Vec::new();
    for (pattern, kind) in PATTERNS {
        let paths = pattern.split('.').fold(vec![YamlPath::new()], |paths, step| {
            let keys = |path| source.keys(path).into_iter().filter(|key| step == "*" || key == step);
            paths.iter().flat_map(|path| keys(path).map(|key| within(path, &key))).collect()
        });
        shapes.extend(
            paths.into_iter().filter(|path| kind == ShapeKind::Point || source.is_list(path)).filter_map(
                |path| {
                    let items = match kind {
                        ShapeKind::Point => vec![path.clone()],
                        _ => source.keys(&path).iter().map(|index| within(&path, index)).collect(),
                    };
                    let points =
                        items.into_iter().map(|item| point(&source, item, mission)).collect::<Option<_>>()?;
                    Some(EditableShape { path, kind, points })
                },
            ),
        );
    }
    shapes
}

fn point(source: &EditableYaml, path: YamlPath, mission: &Scenario) -> Option<(YamlPath, [f64; 2])> {
    let frame = mission.world.frame;
    let position = match source.decode::<ShortOrLong<String, ListOrMap<Coordinate, Position>>>(&path)? {
        ShortOrLong::Short(place) => {
            return Some((vec!["places".into(), place.clone()], *mission.script.places.get(&place)?));
        }
        ShortOrLong::Long(ListOrMap::List(pair)) => return Some((path, [**pair.first()?, **pair.get(1)?])),
        ShortOrLong::Long(ListOrMap::Keys(position)) => position,
    };
    Some((
        path,
        frame.to_local(Position::resolve(&Located::nowhere(position), Some(frame.origin)).ok()?).into(),
    ))
}

#[derive(Deserialize)]
pub(crate) struct ShapeChange {
    pub site: String,
    text: String,
    path: YamlPath,
    #[serde(flatten)]
    resolved: ShapeEdit,
}

#[derive(Deserialize)]
#[serde(tag = "deed", rename_all = "snake_case")]
enum ShapeEdit {
    /// Writes a shape, in place of any that is there.
    Set {
        kind: ShapeKind,
        points: Vec<[f64; 2]>,
    },
    /// Writes the name of a route or a place.
    Refer {
        name: String,
    },
    /// Adds a point to a list.
    Insert {
        point: [f64; 2],
    },
    Remove,
}

impl ShapeChange {
    pub(super) fn apply(&self, site: &SiteMapCacheKey) -> Result<String, InputError> {
        let source = EditableYaml::parse(&self.text)?;
        let written = |point: &[f64; 2]| self.written(&source, (*point).into(), site);
        let list =
            |points: &[[f64; 2]]| format!("[{}]", points.iter().map(written).collect::<Vec<_>>().join(", "));
        match &self.resolved {
            ShapeEdit::Set { kind: ShapeKind::Point, points } if points.len() == 1 => {
                source.set(&self.path, &written(&points[0]))
            }
            ShapeEdit::Set { kind: ShapeKind::Line, points } if points.len() >= 2 => {
                source.set(&self.path, &list(points))
            }
            ShapeEdit::Set { kind: ShapeKind::Polygon, points } if points.len() >= 3 => {
                source.set(&self.path, &format!("{{polygon: {}}}", list(points)))
            }
            ShapeEdit::Set { .. } => {
                Err(InputError::new("this shape has too few points")
                    .help("a route needs two, and a zone three"))
            }
            ShapeEdit::Refer { name } => source.set(&self.path, &EditableYaml::quoted(name)),
            ShapeEdit::Insert { point } => source.insert(&self.path, &written(point)),
            ShapeEdit::Remove => source.remove(&self.path),
        }
    }

    /// To a decimetre; in degrees if the point was so, or if metres would count from no stated origin.
    fn written(&self, source: &EditableYaml, point: Point2<f64>, site: &SiteMapCacheKey) -> String {
        if site.states_origin && !source.keys(&self.path).iter().any(|key| key.starts_with("lat")) {
            let [x, y] = to_decimetres(point);
            return format!("[{x}, {y}]");
        }
        let place = site.world.frame.to_geo(point);
        format!("{{lat: {:.6}, lon: {:.6}}}", place.lat, place.lon)
    }
}

fn to_decimetres(point: Point2<f64>) -> [f64; 2] {
    [point.x, point.y].map(|metres| (metres * 10.0).round() / 10.0 + 0.0)
}

impl SiteMapCacheKey {
    /// Where a point of a new shape will be, once [`ShapeChange::written`] has rounded it.
    pub(super) fn as_written(&self, place: GeoPoint) -> GeoPoint {
        let frame = self.world.frame;
        let [lat, lon] = [place.lat, place.lon].map(|degrees| (degrees * 1e6).round() / 1e6);
        if self.states_origin {
            frame.to_geo(to_decimetres(frame.to_local(place)).into())
        } else {
            GeoPoint { lat, lon }
        }
    }
}

//! The points that a mission's text writes out, which can be moved on the map, and the changes that the map makes.

use config::{Either, Fault, Placed, Source};
use nalgebra::Point2;
use scenario::Mission;
use serde::{Deserialize, Serialize};
use terrain_data::{Coordinate, ListOrKeys, Position};
use world::GeoPoint;

use super::Site;

/// Where points are written, with `*` for any name, and what they make.
const PATTERNS: [(&str, Kind); 10] = [
    ("routes.*", Kind::Line),
    ("vehicles.*.route", Kind::Line),
    ("actors.*.route", Kind::Line),
    ("zones.*.polygon", Kind::Polygon),
    ("zones.*.rectangle", Kind::Rectangle),
    ("zones.*.line", Kind::Line),
    ("zones.*.points", Kind::Line),
    ("places.*", Kind::Point),
    ("vehicles.*.at", Kind::Point),
    ("actors.*.at", Kind::Point),
];

type Path = Vec<String>;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Point,
    Line,
    Polygon,
    Rectangle,
}

#[derive(Serialize)]
pub(super) struct Shape {
    path: Path,
    kind: Kind,
    /// Each is moved at its path, which for a place's name is that of the place.
    points: Vec<(Path, [f64; 2])>,
}

pub(super) fn find(text: &str, mission: &Mission) -> Vec<Shape> {
    let Ok(source) = Source::parse(text) else { return Vec::new() };
    let within = |path: &[String], key: &str| [path, &[key.to_owned()]].concat();
    let mut shapes = Vec::new();
    for (pattern, kind) in PATTERNS {
        let paths = pattern.split('.').fold(vec![Path::new()], |paths, step| {
            let keys = |path| source.keys(path).into_iter().filter(|key| step == "*" || key == step);
            paths.iter().flat_map(|path| keys(path).map(|key| within(path, &key))).collect()
        });
        shapes.extend(
            paths.into_iter().filter(|path| kind == Kind::Point || source.is_list(path)).filter_map(|path| {
                let items = match kind {
                    Kind::Point => vec![path.clone()],
                    _ => source.keys(&path).iter().map(|index| within(&path, index)).collect(),
                };
                let points =
                    items.into_iter().map(|item| point(&source, item, mission)).collect::<Option<_>>()?;
                Some(Shape { path, kind, points })
            }),
        );
    }
    shapes
}

fn point(source: &Source, path: Path, mission: &Mission) -> Option<(Path, [f64; 2])> {
    let frame = mission.world.frame;
    let position = match source.decode::<Either<String, ListOrKeys<Coordinate, Position>>>(&path)? {
        Either::Short(place) => {
            return Some((vec!["places".into(), place.clone()], *mission.script.places.get(&place)?));
        }
        Either::Long(ListOrKeys::List(pair)) => return Some((path, [**pair.first()?, **pair.get(1)?])),
        Either::Long(ListOrKeys::Keys(position)) => position,
    };
    Some((
        path,
        frame.to_local(Position::resolve(&Placed::nowhere(position), Some(frame.origin)).ok()?).into(),
    ))
}

#[derive(Deserialize)]
pub(crate) struct Change {
    pub site: String,
    text: String,
    path: Path,
    #[serde(flatten)]
    deed: Deed,
}

#[derive(Deserialize)]
#[serde(tag = "deed", rename_all = "snake_case")]
enum Deed {
    /// Writes a shape, in place of any that is there.
    Set {
        kind: Kind,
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

impl Change {
    pub(super) fn apply(&self, site: &Site) -> Result<String, Fault> {
        let source = Source::parse(&self.text)?;
        let written = |point: &[f64; 2]| self.written(&source, (*point).into(), site);
        let list =
            |points: &[[f64; 2]]| format!("[{}]", points.iter().map(written).collect::<Vec<_>>().join(", "));
        match &self.deed {
            Deed::Set { kind: Kind::Point, points } if points.len() == 1 => {
                source.set(&self.path, &written(&points[0]))
            }
            Deed::Set { kind: Kind::Line, points } if points.len() >= 2 => {
                source.set(&self.path, &list(points))
            }
            Deed::Set { kind: Kind::Polygon, points } if points.len() >= 3 => {
                source.set(&self.path, &format!("{{polygon: {}}}", list(points)))
            }
            Deed::Set { .. } => {
                Err(Fault::new("this shape has too few points").help("a route needs two, and a zone three"))
            }
            Deed::Refer { name } => source.set(&self.path, &Source::quoted(name)),
            Deed::Insert { point } => source.insert(&self.path, &written(point)),
            Deed::Remove => source.remove(&self.path),
        }
    }

    /// To a decimetre; in degrees if the point was so, or if metres would count from no stated origin.
    fn written(&self, source: &Source, point: Point2<f64>, site: &Site) -> String {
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

impl Site {
    /// Where a point of a new shape will be, once [`Change::written`] has rounded it.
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

//! Shapes that are written in the mission.

use std::fmt;

use config::{InputError, Located, quantity};
use geo::{Coord, LineString, Point, Polygon, Rect};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{LayerContext, LocalFeature, ShapeFields};
use crate::Position;

quantity!(pub(super) Offset: LENGTH, -50e3..=50e3);

/// A position, or for short `[x, y]`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Vertex {
    Position(Position),
    Pair([Offset; 2]),
}

pub(super) fn read(keys: &ShapeFields, context: &LayerContext) -> Result<Vec<LocalFeature>, InputError> {
    let locate = |vertices: &[Located<Vertex>], least: usize| -> Result<Vec<Coord>, InputError> {
        if vertices.len() < least {
            return Err(InputError::new(format!("this shape needs at least {least} points")).help("add more"));
        }
        vertices.iter().map(|vertex| locate(vertex, context)).collect()
    };
    Ok(match keys {
        ShapeFields { line: Some(line), .. } => vec![LocalFeature::plain(LineString(locate(line, 2)?))],
        ShapeFields { polygon: Some(ring), .. } => {
            vec![LocalFeature::plain(Polygon::new(locate(ring, 3)?.into(), Vec::new()))]
        }
        ShapeFields { rectangle: Some(corners), .. } => {
            let corners = locate(corners, 2)?;
            vec![LocalFeature::plain(Rect::new(corners[0], corners[1]).to_polygon())]
        }
        ShapeFields { points, .. } => locate(points.as_deref().unwrap_or_default(), 1)?
            .into_iter()
            .map(Point)
            .map(LocalFeature::plain)
            .collect(),
    })
}

fn locate(vertex: &Located<Vertex>, context: &LayerContext) -> Result<Coord, InputError> {
    let origin = context.georeference.origin;
    let position = match vertex.value {
        Vertex::Pair([x, y]) if origin.is_some() => {
            Position::check_is_in_metres([*x, *y], origin).map_err(|error| error.or_at(&vertex.place))?;
            return Ok(Coord { x: *x, y: *y });
        }
        Vertex::Pair(_) => Err(vertex
            .error("`[x, y]` is in metres from the site's origin, which is not stated")
            .help("give `site.origin: {lat, lon}`, or write this point as `{lat, lon}`"))?,
        Vertex::Position(value) => Located { value, place: vertex.place.clone() },
    };
    let place = Position::resolve(&position, origin)?;
    let point = context.world.frame.to_local(place);
    if point.coords.norm() > 100e3 {
        let error = vertex.error(format!("{place} is {:.0} km from the site", point.coords.norm() / 1e3));
        return Err(error.help("check the signs, and that latitude and longitude are not swapped"));
    }
    Ok(Coord { x: point.x, y: point.y })
}

impl<'de> Deserialize<'de> for Vertex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(VertexVisitor)
    }
}

struct VertexVisitor;

impl<'de> Visitor<'de> for VertexVisitor {
    type Value = Vertex;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("`{lat, lon}`, `{x, y}` or `[x, y]`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, pair: A) -> Result<Vertex, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(pair)).map(Vertex::Pair)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Vertex, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(keys)).map(Vertex::Position)
    }
}

config::schema_as!([] Vertex => crate::ListOrMap<crate::Coordinate, Position>);

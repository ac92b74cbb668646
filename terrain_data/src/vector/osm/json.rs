//! The JSON of Overpass, and of OpenStreetMap's own API.

use config::{InputError, SourceLocation};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::element::{
    OsmElement, OsmElementKind, OsmLocation, ReadPurpose, RelationMember, check_remark, location,
};

#[derive(Deserialize)]
struct OverpassResponse<'a> {
    #[serde(borrow)]
    elements: Vec<&'a RawValue>,
    #[serde(default)]
    remark: String,
}

/// An element, or a member of a relation.
#[derive(Deserialize)]
struct OverpassElement {
    r#type: String,
    #[serde(alias = "ref")]
    id: i64,
    lat: Option<f64>,
    lon: Option<f64>,
    visible: Option<bool>,
    #[serde(default)]
    role: String,
    #[serde(default)]
    tags: IndexMap<String, String>,
    #[serde(default)]
    nodes: Vec<i64>,
    #[serde(default)]
    geometry: Vec<Option<Point>>,
    #[serde(default)]
    members: Vec<OverpassElement>,
}

#[derive(Deserialize)]
struct Point {
    lat: f64,
    lon: f64,
}

impl OverpassElement {
    fn places(&self) -> impl Iterator<Item = Option<OsmLocation>> {
        self.geometry
            .iter()
            .map(|point| point.as_ref().and_then(|point| location(Some(point.lon), Some(point.lat))))
    }
}

pub(super) fn scan(
    text: &str,
    file: &SourceLocation,
    pass: ReadPurpose,
    take: &mut dyn FnMut(OsmElement) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let damaged =
        |error| file.error(format!("this is not OpenStreetMap's JSON: {error}")).help("download it again");
    let download: OverpassResponse = serde_json::from_str(text).map_err(damaged)?;
    check_remark(&download.remark, file)?;
    for raw in download.elements {
        let entry: OverpassElement = serde_json::from_str(raw.get()).map_err(damaged)?;
        let Some(kind) = OsmElementKind::named(&entry.r#type).filter(|kind| pass.takes(*kind)) else {
            continue;
        };
        let member = |member: &OverpassElement| {
            let geometry = member.places().collect::<Option<_>>().unwrap_or_default();
            Some(RelationMember {
                kind: OsmElementKind::named(&member.r#type)?,
                id: member.id,
                role: member.role.clone(),
                geometry,
            })
        };
        let ids = entry.nodes.iter().copied().chain(std::iter::repeat(0));
        let nodes = ids.zip(entry.places().chain(std::iter::repeat(None)));
        take(OsmElement {
            kind,
            id: entry.id,
            is_deleted: entry.visible == Some(false),
            at: location(entry.lon, entry.lat),
            nodes: nodes.take(entry.nodes.len().max(entry.geometry.len())).collect(),
            members: entry.members.iter().filter_map(member).collect(),
            tags: entry.tags.into_iter().collect(),
        })?;
    }
    Ok(())
}

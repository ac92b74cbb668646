//! The JSON of Overpass, and of OpenStreetMap's own API.

use config::{Fault, Place};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::element::{Element, Kind, Location, Member, Pass, check_remark, location};

#[derive(Deserialize)]
struct Download<'a> {
    #[serde(borrow)]
    elements: Vec<&'a RawValue>,
    #[serde(default)]
    remark: String,
}

/// An element, or a member of a relation.
#[derive(Deserialize)]
struct Entry {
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
    members: Vec<Entry>,
}

#[derive(Deserialize)]
struct Point {
    lat: f64,
    lon: f64,
}

impl Entry {
    fn places(&self) -> impl Iterator<Item = Option<Location>> {
        self.geometry
            .iter()
            .map(|point| point.as_ref().and_then(|point| location(Some(point.lon), Some(point.lat))))
    }
}

pub(super) fn scan(
    text: &str,
    file: &Place,
    pass: Pass,
    take: &mut dyn FnMut(Element) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let damaged =
        |error| file.fault(format!("this is not OpenStreetMap's JSON: {error}")).help("download it again");
    let download: Download = serde_json::from_str(text).map_err(damaged)?;
    check_remark(&download.remark, file)?;
    for raw in download.elements {
        let entry: Entry = serde_json::from_str(raw.get()).map_err(damaged)?;
        let Some(kind) = Kind::named(&entry.r#type).filter(|kind| pass.takes(*kind)) else { continue };
        let member = |member: &Entry| {
            let geometry = member.places().collect::<Option<_>>().unwrap_or_default();
            Some(Member {
                kind: Kind::named(&member.r#type)?,
                id: member.id,
                role: member.role.clone(),
                geometry,
            })
        };
        let ids = entry.nodes.iter().copied().chain(std::iter::repeat(0));
        let nodes = ids.zip(entry.places().chain(std::iter::repeat(None)));
        take(Element {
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

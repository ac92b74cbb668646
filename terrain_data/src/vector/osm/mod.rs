//! OpenStreetMap, as Overpass, JOSM and osmium write it.
//!
//! Elements may come in any order, so the file is read twice: for the places of its nodes and for its relations, and
//! then for its ways. Only those places, and the ways that relations need, are kept in memory.

mod element;
mod json;
mod pbf;
mod rings;
pub(crate) mod tags;
#[cfg(test)]
mod tests;
mod xml;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use config::{InputError, SourceLocation};
use world::MapRectangle;

use self::element::{OsmElement, OsmElementKind, OsmLocation, ReadPurpose};
use super::{
    CoordinateAxes, Feature, FeatureReadPass, FeatureSource, Layer, Shape, VectorFile, Vertex, reasons,
};
use crate::archive;

/// As GDAL names them.
const LAYERS: [&str; 4] = ["points", "lines", "multilinestrings", "multipolygons"];
pub(crate) const POINTS: usize = 0;
pub(crate) const LINES: usize = 1;
const ROUTES: usize = 2;
pub(crate) const AREAS: usize = 3;
/// Their places take 1 GB.
const MOST_NODES: usize = 60_000_000;

enum OsmFormat {
    Xml,
    Pbf,
    Json(String),
}

struct OsmFile {
    path: PathBuf,
    format: OsmFormat,
}

/// `None` if the file, which starts with `head` or as text with `start`, is of another kind.
pub(super) fn open(path: &Path, head: &[u8], start: &str) -> Result<Option<VectorFile>, InputError> {
    let name = path.to_string_lossy().to_lowercase();
    let format = match config::xml::root_name(start).as_str() {
        _ if head.get(4..15).is_some_and(|kind| kind.ends_with(b"OSMHeader")) => OsmFormat::Pbf,
        "osm" => OsmFormat::Xml,
        _ if name.ends_with(".osm.gz") => archive::check_size(path).map(|()| OsmFormat::Xml)?,
        root if root == "osmChange" || [".osm.bz2", ".o5m", ".opl"].iter().any(|end| name.ends_with(end)) => {
            let error = SourceLocation::file(path).error("this form of OpenStreetMap data is not read");
            return Err(error.help(
                "give .osm or .osm.pbf; `osmium cat` converts, and `osmium apply-changes` applies changes",
            ));
        }
        _ => return Ok(None),
    };
    Ok(Some(file(path, format)))
}

pub(super) fn of_json(path: &Path, text: String) -> VectorFile {
    file(path, OsmFormat::Json(text))
}

fn file(path: &Path, format: OsmFormat) -> VectorFile {
    let layer = |name: &str| Layer {
        fields: tags::ALWAYS_KNOWN.map(String::from).into(),
        ..Layer::new(name, CoordinateAxes::Degrees)
    };
    let osm = OsmFile { path: path.into(), format };
    VectorFile { is_osm: true, ..VectorFile::new(path, "features", LAYERS.map(layer).into(), osm) }
}

impl OsmFile {
    fn scan(
        &self,
        pass: ReadPurpose,
        take: &mut dyn FnMut(OsmElement) -> Result<(), InputError>,
    ) -> Result<(), InputError> {
        match &self.format {
            OsmFormat::Xml => xml::scan(&self.path, pass, take),
            OsmFormat::Pbf => pbf::scan(&self.path, pass, take),
            OsmFormat::Json(text) => json::scan(text, &SourceLocation::file(&self.path), pass, take),
        }
    }
}

impl FeatureSource for OsmFile {
    fn read(&self, reading: &mut FeatureReadPass) -> Result<(), InputError> {
        let mut output = Output { reading, offered: HashSet::new() };
        let (mut places, mut relations, mut members) =
            (Vec::<(i64, OsmLocation)>::new(), Vec::new(), HashMap::new());
        self.scan(ReadPurpose::NodesAndRelations, &mut |element| match (element.kind, element.at) {
            _ if element.is_deleted => output.deleted(&element),
            _ if places.len() == MOST_NODES => Err(SourceLocation::file(&self.path)
                .error(format!("this file has over {} million nodes", MOST_NODES / 1_000_000))
                .help("cut it down to the site with `osmium extract`")),
            (OsmElementKind::Node, at) => {
                places.extend(at.map(|at| (element.id, at)));
                if !tags::has_meaningful_tags(&element.tags) {
                    return Ok(());
                }
                let flaw = at.is_none().then(|| incomplete("its position is"));
                output.offer(
                    element,
                    &[POINTS],
                    at.map(|at| Shape::Point(vertex(at))).into_iter().collect(),
                    flaw,
                )
            }
            _ => {
                let ways = element.members.iter().filter(|member| member.kind == OsmElementKind::Way);
                members.extend(ways.map(|member| (member.id, None)));
                relations.push(element);
                Ok(())
            }
        })?;
        places.sort_unstable_by_key(|(id, _)| *id);

        let mut untagged = Vec::new();
        self.scan(ReadPurpose::Ways, &mut |mut way| {
            if way.is_deleted {
                return output.deleted(&way);
            }
            for (id, at) in way.nodes.iter_mut().filter(|(_, at)| at.is_none()) {
                *at = places.binary_search_by_key(id, |(id, _)| *id).ok().map(|index| places[index].1);
            }
            let member = members
                .get_mut(&way.id)
                .map(|member| *member = way.nodes.iter().map(|(_, at)| *at).collect::<Option<Vec<_>>>());
            match (tags::has_meaningful_tags(&way.tags), member) {
                (true, _) => output.way(way),
                (false, Some(())) => Ok(()),
                // Overpass lists a way again, without its tags, for its nodes. So these wait for the end.
                (false, None) => {
                    untagged.push(way);
                    Ok(())
                }
            }
        })?;
        untagged.into_iter().try_for_each(|way| output.way(way))?;
        relations.into_iter().try_for_each(|relation| output.relation(relation, &members))
    }
}

fn vertex([lon, lat]: OsmLocation) -> Vertex {
    Vertex::new(f64::from(lon) / 1e7, f64::from(lat) / 1e7, f64::NAN)
}

fn line(places: &[OsmLocation]) -> Vec<Vertex> {
    places.iter().copied().map(vertex).collect()
}

fn incomplete(what: &str) -> InputError {
    InputError::new(format!("{what} not in the file")).help(
        "ask Overpass for `out geom;` or `(._;>;); out;`, or use `osmium extract --strategy smart`; or pick the others with `where`",
    )
}

/// Turns elements into features.
struct Output<'a, 'b> {
    reading: &'a mut FeatureReadPass<'b>,
    /// Joined downloads repeat elements.
    offered: HashSet<(OsmElementKind, i64)>,
}

impl Output<'_, '_> {
    fn deleted(&mut self, element: &OsmElement) -> Result<(), InputError> {
        let is_feature = element.kind != OsmElementKind::Node || tags::has_meaningful_tags(&element.tags);
        self.reading.account.leave_out(usize::from(is_feature), reasons::DELETED, || Some(element.label()));
        Ok(())
    }

    fn offer(
        &mut self,
        element: OsmElement,
        layers: &[usize],
        shapes: Vec<Shape>,
        flaw: Option<InputError>,
    ) -> Result<(), InputError> {
        let Some(wanted) = self.reading.wanted(layers) else {
            self.reading.account.leave_out(1, reasons::OTHER_LAYERS, || None);
            return Ok(());
        };
        let bounds = MapRectangle::around(shapes.iter().flat_map(Shape::vertices).map(|vertex| vertex.xy()));
        if wanted.window.zip(bounds).is_some_and(|(window, bounds)| window.intersection(bounds).is_none()) {
            self.reading.account.leave_out(1, reasons::OFF_SITE, || None);
            return Ok(());
        }
        if !self.offered.insert((element.kind, element.id)) {
            return Ok(());
        }
        let id = element.label();
        self.reading.offer(
            layers,
            Feature { shapes, attributes: tags::attributes(element), id, flaw, ..Feature::default() },
        )
    }

    fn way(&mut self, way: OsmElement) -> Result<(), InputError> {
        let known: Vec<OsmLocation> = way.nodes.iter().filter_map(|(_, at)| *at).collect();
        let is_whole = known.len() == way.nodes.len() && !known.is_empty();
        let is_closed = way.nodes.len() > 3 && way.nodes.first() == way.nodes.last();
        let (is_area, layers) = tags::form_of_way(&way.tags, is_closed);
        let shape =
            if is_area && is_whole { Shape::Polygon(vec![line(&known)]) } else { Shape::Line(line(&known)) };
        self.offer(way, layers, vec![shape], (!is_whole).then(|| incomplete("some of its nodes are")))
    }

    fn relation(
        &mut self,
        relation: OsmElement,
        ways: &HashMap<i64, Option<Vec<OsmLocation>>>,
    ) -> Result<(), InputError> {
        let members = relation.members.iter().filter(|member| member.kind == OsmElementKind::Way);
        let members: Vec<_> = members
            .map(|member| {
                let own = Some(&member.geometry).filter(|own| !own.is_empty());
                (member.role == "inner", own.or_else(|| ways.get(&member.id)?.as_ref()))
            })
            .collect();
        let known = || members.iter().filter_map(|(is_inner, way)| Some((*is_inner, (*way)?.as_slice())));
        let lines = || known().map(|(_, way)| Shape::Line(line(way))).collect();
        let kind = super::attribute_among(&relation.tags, "type").filter(|_| relation.tags.len() > 1);
        let is_area =
            matches!(kind, None | Some("site")) && tags::is_of_an_area(&relation.tags) && !members.is_empty();
        let (layer, shapes, flaw) = match if is_area { Some("multipolygon") } else { kind } {
            Some("route" | "multilinestring") => (ROUTES, lines(), None),
            Some("multipolygon" | "boundary") => match rings::polygons(known()) {
                _ if members.is_empty() || known().count() < members.len() => {
                    (AREAS, lines(), Some(incomplete("some of its ways are")))
                }
                Some(polygons) => (AREAS, polygons, None),
                None => (
                    AREAS,
                    lines(),
                    Some(
                        InputError::new("its ways do not close")
                            .help("mend it in JOSM, or pick the others with `where`"),
                    ),
                ),
            },
            _ => {
                self.reading.account.leave_out(1, "relations with no shape of their own", || None);
                return Ok(());
            }
        };
        self.offer(relation, &[layer], shapes, flaw)
    }
}

//! OpenStreetMap's binary format, read a block at a time.

use std::path::Path;

use config::{InputError, SourceLocation};
use osmpbf::{BlobDecode, BlobReader, PrimitiveGroup, RelMemberType};

use super::element::{OsmElement, OsmElementKind, ReadPurpose, RelationMember, location};
use crate::panics;

pub(super) fn scan(
    path: &Path,
    pass: ReadPurpose,
    take: &mut dyn FnMut(OsmElement) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let file = SourceLocation::file(path);
    let damaged = |cause: &dyn std::fmt::Display| {
        file.error(format!("this is not a whole .osm.pbf: {cause}"))
            .help("download it again, or rewrite it with `osmium cat`")
    };
    let read = || {
        for blob in BlobReader::from_path(path).map_err(|error| damaged(&error))? {
            let blob = blob.map_err(|error| damaged(&error))?;
            match blob.decode().map_err(|error| damaged(&error))? {
                BlobDecode::OsmHeader(header)
                    if header.required_features().iter().any(|it| it == "HistoricalInformation") =>
                {
                    return Err(file
                        .error("this file holds every past version of its elements")
                        .help("take one moment with `osmium time-filter`"));
                }
                BlobDecode::OsmData(block) => {
                    block.groups().try_for_each(|group| scan_group(&group, pass, take))?
                }
                _ => {}
            }
        }
        Ok(())
    };
    panics::contain(read).unwrap_or_else(|| Err(damaged(&"it is damaged")))
}

fn tagged<'a>(kind: OsmElementKind, id: i64, tags: impl Iterator<Item = (&'a str, &'a str)>) -> OsmElement {
    OsmElement {
        kind,
        id,
        tags: tags.map(|(key, value)| (key.into(), value.into())).collect(),
        ..OsmElement::default()
    }
}

fn scan_group(
    group: &PrimitiveGroup,
    pass: ReadPurpose,
    take: &mut dyn FnMut(OsmElement) -> Result<(), InputError>,
) -> Result<(), InputError> {
    if pass == ReadPurpose::Ways {
        return group.ways().try_for_each(|way| {
            let places = way.node_locations().map(|at| location(Some(at.lon()), Some(at.lat())));
            let nodes = way.refs().zip(places.chain(std::iter::repeat(None))).collect();
            take(OsmElement {
                nodes,
                is_deleted: way.info().deleted(),
                ..tagged(OsmElementKind::Way, way.id(), way.tags())
            })
        });
    }
    for node in group.nodes() {
        let at = location(Some(node.lon()), Some(node.lat()));
        take(OsmElement {
            at,
            is_deleted: node.info().deleted(),
            ..tagged(OsmElementKind::Node, node.id(), node.tags())
        })?;
    }
    for node in group.dense_nodes() {
        let (at, is_deleted) =
            (location(Some(node.lon()), Some(node.lat())), node.info().is_some_and(|it| it.deleted()));
        take(OsmElement { at, is_deleted, ..tagged(OsmElementKind::Node, node.id(), node.tags()) })?;
    }
    group.relations().try_for_each(|relation| {
        let members = relation.members().map(|member| RelationMember {
            kind: match member.member_type {
                RelMemberType::Node => OsmElementKind::Node,
                RelMemberType::Way => OsmElementKind::Way,
                RelMemberType::Relation => OsmElementKind::Relation,
            },
            id: member.member_id,
            role: member.role().unwrap_or_default().into(),
            geometry: Vec::new(),
        });
        let element = tagged(OsmElementKind::Relation, relation.id(), relation.tags());
        take(OsmElement { members: members.collect(), is_deleted: relation.info().deleted(), ..element })
    })
}

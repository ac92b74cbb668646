//! OpenStreetMap's binary format, read a block at a time.

use std::path::Path;

use config::{Fault, Place};
use osmpbf::{BlobDecode, BlobReader, PrimitiveGroup, RelMemberType};

use super::element::{Element, Kind, Member, Pass, location};
use crate::panics;

pub(super) fn scan(
    path: &Path,
    pass: Pass,
    take: &mut dyn FnMut(Element) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let file = Place::file(path);
    let damaged = |cause: &dyn std::fmt::Display| {
        file.fault(format!("this is not a whole .osm.pbf: {cause}"))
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
                        .fault("this file holds every past version of its elements")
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

fn tagged<'a>(kind: Kind, id: i64, tags: impl Iterator<Item = (&'a str, &'a str)>) -> Element {
    Element {
        kind,
        id,
        tags: tags.map(|(key, value)| (key.into(), value.into())).collect(),
        ..Element::default()
    }
}

fn scan_group(
    group: &PrimitiveGroup,
    pass: Pass,
    take: &mut dyn FnMut(Element) -> Result<(), Fault>,
) -> Result<(), Fault> {
    if pass == Pass::Ways {
        return group.ways().try_for_each(|way| {
            let places = way.node_locations().map(|at| location(Some(at.lon()), Some(at.lat())));
            let nodes = way.refs().zip(places.chain(std::iter::repeat(None))).collect();
            take(Element {
                nodes,
                is_deleted: way.info().deleted(),
                ..tagged(Kind::Way, way.id(), way.tags())
            })
        });
    }
    for node in group.nodes() {
        let at = location(Some(node.lon()), Some(node.lat()));
        take(Element {
            at,
            is_deleted: node.info().deleted(),
            ..tagged(Kind::Node, node.id(), node.tags())
        })?;
    }
    for node in group.dense_nodes() {
        let (at, is_deleted) =
            (location(Some(node.lon()), Some(node.lat())), node.info().is_some_and(|it| it.deleted()));
        take(Element { at, is_deleted, ..tagged(Kind::Node, node.id(), node.tags()) })?;
    }
    group.relations().try_for_each(|relation| {
        let members = relation.members().map(|member| Member {
            kind: match member.member_type {
                RelMemberType::Node => Kind::Node,
                RelMemberType::Way => Kind::Way,
                RelMemberType::Relation => Kind::Relation,
            },
            id: member.member_id,
            role: member.role().unwrap_or_default().into(),
            geometry: Vec::new(),
        });
        let element = tagged(Kind::Relation, relation.id(), relation.tags());
        take(Element { members: members.collect(), is_deleted: relation.info().deleted(), ..element })
    })
}

//! What OpenStreetMap's tags mean: which ways are areas, and which features a kind of layer takes.

use super::element::{OsmElement, OsmElementKind};
use super::{AREAS, LINES};
use crate::number;
use crate::vector::attribute_among;

type Tags = [(String, String)];

/// A layer may name these, whether or not any feature of this download has them.
pub(super) const ALWAYS_KNOWN: [&str; 5] = ["name", "height", "width", "maxspeed", "surface"];
/// A layer that gives no `height` or `width` takes these tags, whose units are fixed.
pub(crate) const MEASURES: [&str; 2] = ["height", "width"];
/// The keys that make a closed way an area.
const AREA_KEYS: &str = "aeroway amenity boundary building building:part craft geological historic landuse leisure \
    man_made military natural office place shop sport tourism water";
/// The keys of lines, which stay lines where they close.
const LINE_KEYS: &str = "barrier highway power railway waterway";
/// The keys that do not say what a feature is.
const PLAIN_KEYS: &str = "area description height name note osm_id osm_way_id source width";
/// In metres, as the convention for simple 3-D buildings has it.
const STOREY: f64 = 3.0;

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

fn has_key(tags: &Tags, keys: &str) -> bool {
    tags.iter().any(|(key, value)| is_among(keys, key) && value != "no")
}

fn has_tag(tags: &Tags, key: &str, values: &str) -> bool {
    attribute_among(tags, key)
        .is_some_and(|own| own.to_lowercase().split(';').any(|own| is_among(values, own.trim())))
}

/// Most nodes are only the corners of ways.
pub(super) fn has_meaningful_tags(tags: &Tags) -> bool {
    tags.iter().any(|(key, _)| !is_among("created_by source", key))
}

pub(super) fn is_of_an_area(tags: &Tags) -> bool {
    has_key(tags, AREA_KEYS)
}

/// Whether a way is an area, and the layers that it is in.
pub(super) fn form_of_way(tags: &Tags, is_closed: bool) -> (bool, &'static [usize]) {
    let is_line = has_key(tags, LINE_KEYS) && !has_tag(tags, "waterway", "riverbank")
        || has_tag(tags, "natural", "cliff coastline tree_row");
    let is_area = has_tag(tags, "area", "yes")
        || has_key(tags, AREA_KEYS) && !has_tag(tags, "natural", "cliff coastline tree_row");
    match (is_closed && !has_tag(tags, "area", "no"), is_area, is_line) {
        // A building that does not close must not be missing from the areas unnoticed.
        (false, ..) if has_key(tags, "building landuse") => (false, &[LINES, AREAS]),
        (false, ..) | (true, false, true) => (false, &[LINES]),
        (true, true, false) => (true, &[AREAS]),
        (true, ..) => (true, &[AREAS, LINES]),
    }
}

/// Its tags and its id. A building with no `height` gets one from its storeys, and a speed limit gets its unit.
pub(super) fn attributes(OsmElement { kind, id, mut tags, .. }: OsmElement) -> Vec<(String, String)> {
    let storeys = |key: &str| attribute_among(&tags, key).and_then(number::parse);
    if let Some(levels) = storeys("building:levels")
        .filter(|levels| *levels > 0.0 && attribute_among(&tags, "height").is_none())
    {
        tags.push((
            "height".into(),
            format!("{} m", STOREY * (levels + storeys("roof:levels").unwrap_or(0.0))),
        ));
    }
    for (_, limit) in
        tags.iter_mut().filter(|(key, value)| key == "maxspeed" && number::parse(value).is_some())
    {
        *limit += " km/h";
    }
    tags.push(("osm_id".into(), id.to_string()));
    tags.extend((kind == OsmElementKind::Way).then(|| ("osm_way_id".into(), id.to_string())));
    tags
}

/// The features that a kind of layer takes where no `where` says: a map holds fields and car parks too.
#[derive(Clone, Copy)]
pub(crate) enum DefaultTagFilter {
    Buildings,
    Roads,
    Walls,
    Fences,
    Lakes,
    /// Lakes, and the lines of streams.
    Waters,
    Trees,
}

impl DefaultTagFilter {
    /// What its tags are, for messages.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Buildings => "`building`",
            Self::Roads => "`highway`",
            Self::Walls => "`barrier=wall`",
            Self::Fences => "`barrier=fence`",
            Self::Lakes => "`natural=water`",
            Self::Waters => "`natural=water` or `waterway`",
            Self::Trees => "`natural=tree`, `natural=wood` or `landuse=forest`",
        }
    }

    /// A shape that someone drew without saying what it is, is taken for whatever the layer lays.
    pub fn takes(self, tags: &Tags) -> bool {
        let has = |key, values| has_tag(tags, key, values);
        let is_lake =
            || has("natural", "water") || has("waterway", "riverbank") || has("landuse", "basin reservoir");
        tags.iter().all(|(key, _)| is_among(PLAIN_KEYS, key))
            || match self {
                Self::Buildings => {
                    has_key(tags, "building building:part") && !has("building", "entrance")
                        || has(
                            "man_made",
                            "chimney gasometer lighthouse silo storage_tank tower water_tower windmill",
                        )
                }
                Self::Roads => has_key(tags, "highway") && !has("highway", "abandoned proposed razed"),
                Self::Walls => has("barrier", "city_wall dry_stone_wall jersey_barrier retaining_wall wall"),
                Self::Fences => has(
                    "barrier",
                    "cable_barrier chain fence guard_rail handrail hedge railing wire_fence wood_fence",
                ),
                Self::Lakes => is_lake(),
                Self::Waters => is_lake() || has("waterway", "canal ditch drain river stream"),
                Self::Trees => has("natural", "tree tree_row wood") || has("landuse", "forest orchard"),
            }
    }
}

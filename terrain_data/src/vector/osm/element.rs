//! A node, way or relation, as all of OpenStreetMap's formats have it.

/// Longitude and latitude, in the format's own steps of 1e-7 degrees.
pub(super) type OsmLocation = [i32; 2];

/// `None` unless it is on the Earth.
pub(super) fn location(lon: Option<f64>, lat: Option<f64>) -> Option<OsmLocation> {
    let (lon, lat) = (lon?, lat?);
    (lon.abs() <= 180.0 && lat.abs() <= 90.0)
        .then(|| [lon, lat].map(|degrees| (degrees * 1e7).round() as i32))
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum OsmElementKind {
    #[default]
    Node,
    Way,
    Relation,
}

impl OsmElementKind {
    const NAMES: [(Self, &str); 3] = [(Self::Node, "node"), (Self::Way, "way"), (Self::Relation, "relation")];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find(|(_, own)| *own == name).map(|(kind, _)| kind)
    }
}

/// Which elements a reading of the file is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReadPurpose {
    NodesAndRelations,
    Ways,
}

impl ReadPurpose {
    pub fn takes(self, kind: OsmElementKind) -> bool {
        (self == Self::Ways) == (kind == OsmElementKind::Way)
    }
}

#[derive(Default)]
pub(super) struct OsmElement {
    pub kind: OsmElementKind,
    pub id: i64,
    pub is_deleted: bool,
    pub tags: Vec<(String, String)>,
    /// A node's.
    pub at: Option<OsmLocation>,
    /// A way's, each with its place if the file gives that here.
    pub nodes: Vec<(i64, Option<OsmLocation>)>,
    /// A relation's.
    pub members: Vec<RelationMember>,
}

impl OsmElement {
    pub fn label(&self) -> String {
        format!("{} {}", OsmElementKind::NAMES[self.kind as usize].1, self.id)
    }
}

pub(super) struct RelationMember {
    pub kind: OsmElementKind,
    pub id: i64,
    pub role: String,
    /// Overpass can give a way's places here.
    pub geometry: Vec<OsmLocation>,
}

/// Overpass ends with a remark, and no other sign, when it has run out of time or memory.
pub(super) fn check_remark(remark: &str, file: &config::SourceLocation) -> Result<(), config::InputError> {
    match remark.contains("error") {
        true => Err(file
            .error(format!("Overpass did not finish this download: {:.200}", remark.trim()))
            .help("ask for a smaller area, or raise the query's `timeout`")),
        false => Ok(()),
    }
}

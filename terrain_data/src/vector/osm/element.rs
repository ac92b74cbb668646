//! A node, way or relation, as all of OpenStreetMap's formats have it.

/// Longitude and latitude, in the format's own steps of 1e-7 degrees.
pub(super) type Location = [i32; 2];

/// `None` unless it is on the Earth.
pub(super) fn location(lon: Option<f64>, lat: Option<f64>) -> Option<Location> {
    let (lon, lat) = (lon?, lat?);
    (lon.abs() <= 180.0 && lat.abs() <= 90.0)
        .then(|| [lon, lat].map(|degrees| (degrees * 1e7).round() as i32))
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    #[default]
    Node,
    Way,
    Relation,
}

impl Kind {
    const NAMES: [(Self, &str); 3] = [(Self::Node, "node"), (Self::Way, "way"), (Self::Relation, "relation")];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find(|(_, own)| *own == name).map(|(kind, _)| kind)
    }
}

/// Which elements a reading of the file is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    NodesAndRelations,
    Ways,
}

impl Pass {
    pub fn takes(self, kind: Kind) -> bool {
        (self == Self::Ways) == (kind == Kind::Way)
    }
}

#[derive(Default)]
pub(super) struct Element {
    pub kind: Kind,
    pub id: i64,
    pub is_deleted: bool,
    pub tags: Vec<(String, String)>,
    /// A node's.
    pub at: Option<Location>,
    /// A way's, each with its place if the file gives that here.
    pub nodes: Vec<(i64, Option<Location>)>,
    /// A relation's.
    pub members: Vec<Member>,
}

impl Element {
    pub fn label(&self) -> String {
        format!("{} {}", Kind::NAMES[self.kind as usize].1, self.id)
    }
}

pub(super) struct Member {
    pub kind: Kind,
    pub id: i64,
    pub role: String,
    /// Overpass can give a way's places here.
    pub geometry: Vec<Location>,
}

/// Overpass ends with a remark, and no other sign, when it has run out of time or memory.
pub(super) fn check_remark(remark: &str, file: &config::Place) -> Result<(), config::Fault> {
    match remark.contains("error") {
        true => Err(file
            .fault(format!("Overpass did not finish this download: {:.200}", remark.trim()))
            .help("ask for a smaller area, or raise the query's `timeout`")),
        false => Ok(()),
    }
}

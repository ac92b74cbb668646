//! The shapes that vehicles drive in.

use config::{InputError, quantity};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use tasks::FormationSlot;

use crate::names::{Name, NameList, NameLookup, find};

/// A trail is kept for a little longer than the furthest slot.
const FURTHEST: f64 = 500.0;

quantity!(Gap: LENGTH, 0.5..=200.0);
quantity!(Behind: LENGTH, 0.0..=FURTHEST);
quantity!(Left: LENGTH, -200.0..=200.0);

const BUILT_IN: [&str; 3] = ["column", "diamond", "side_by_side"];

/// The mission's own, with a slot for each follower.
pub(crate) type Formations = IndexMap<String, Vec<SlotSpec>>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SlotSpec {
    behind: Option<Behind>,
    left: Option<Left>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FormationSpec {
    pub shape: Name,
    leader: Name,
    followers: NameList,
    /// From one rank to the next.
    spacing: Option<Gap>,
    /// From one file to the next.
    width: Option<Gap>,
}

impl FormationSpec {
    /// Each follower and its slot.
    pub fn slots(
        &self,
        own: &Formations,
        names: NameLookup,
    ) -> Result<Vec<(usize, FormationSlot)>, InputError> {
        find(&self.shape, "formation", own.keys().map(String::as_str).chain(BUILT_IN))?;
        let (leader, followers) = (names.vehicle(&self.leader)?, names.vehicles(&self.followers)?);
        if followers.contains(&leader) {
            return Err(self
                .followers
                .error("a vehicle cannot follow itself")
                .help("take the leader off this list"));
        }
        if own.contains_key(self.shape.as_str()) && self.spacing.or(self.width).is_some() {
            let error = self.shape.error("a formation of the mission's own has its distances in its slots");
            return Err(error.help("remove `spacing` and `width`"));
        }
        let (spacing, width) = (self.spacing.map_or(15.0, |gap| *gap), self.width.map_or(5.0, |gap| *gap));
        let slot = |(index, vehicle): (usize, usize)| {
            let rank = index as f64 + 1.0;
            let (behind, left) = match (own.get(self.shape.as_str()), self.shape.as_str(), index) {
                (Some(slots), ..) => slots.get(index).map(|slot| {
                    (slot.behind.map_or(0.0, |behind| *behind), slot.left.map_or(0.0, |left| *left))
                })?,
                (_, "diamond", 0) => (spacing, width),
                (_, "diamond", 1) => (spacing, -width),
                (_, "diamond", _) => (spacing * (rank - 1.0), 0.0),
                (_, "side_by_side", _) => (0.0, -width * rank),
                _ => (spacing * rank, 0.0),
            };
            let slot = FormationSlot { formation: self.shape.value.clone(), leader, behind, left };
            (behind <= FURTHEST).then_some((vehicle, slot))
        };
        followers.into_iter().enumerate().map(slot).collect::<Option<_>>().ok_or_else(|| {
            self.followers
                .error(format!("`{}` has too few slots within 500 m for these followers", self.shape.value))
                .help("add slots, lower `spacing`, or have some follow another leader")
        })
    }
}

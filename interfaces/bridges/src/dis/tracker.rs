//! Following the entities of other simulators, and reckoning where they are between their PDUs.

use nalgebra::{Point3, Vector3};

use super::TIMEOUT;
use super::pdu::{self, EntityId, ReceivedEntityState};
use crate::{DropCounts, EarthFrame};

/// How an entity is known.
#[derive(Clone, Debug, PartialEq)]
pub enum EntitySelector {
    /// Whichever has this [`super::marking`] first, for as long as it is heard.
    Marked(String),
    /// The one with this id.
    Numbered(EntityId),
}

/// Follows some entities of one exercise, which are counted as in `wanted`.
pub struct DisEntityTracker {
    exercise: u8,
    globe: EarthFrame,
    wanted: Vec<EntitySelector>,
    /// With when it came.
    latest: Vec<Option<(ReceivedEntityState, f64)>>,
}

impl DisEntityTracker {
    /// It has heard nothing yet.
    pub fn new(exercise: u8, wanted: Vec<EntitySelector>, globe: EarthFrame) -> Self {
        Self { exercise, globe, latest: wanted.iter().map(|_| None).collect(), wanted }
    }

    /// Takes a datagram that has come now.
    pub fn receive_datagram(&mut self, datagram: &[u8], time: f64, tally: &mut DropCounts) {
        for heard in pdu::decode(datagram, self.exercise, tally) {
            let find = |key: EntitySelector| self.wanted.iter().position(|wanted| *wanted == key);
            let found = find(EntitySelector::Numbered(heard.id))
                .or_else(|| find(EntitySelector::Marked(heard.marking.clone())));
            let Some(latest) = found.map(|index| &mut self.latest[index]) else { continue };
            match latest {
                Some((other, then))
                    if other.id != heard.id && !other.state.is_gone && (0.0..TIMEOUT).contains(&(time - *then)) =>
                {
                    tally.count("a second entity with an actor's marking was passed over; choose one with --dis-actor")
                }
                _ => *latest = Some((heard, time)),
            }
        }
    }

    /// The point in the world and the yaw of one that has been heard. If it falls silent, it comes to stand.
    pub fn pose(&self, index: usize, time: f64) -> Option<(Point3<f64>, f64)> {
        let (heard, then) = self.latest[index].as_ref()?;
        let (position, earth_from_body) = heard.state.dead_reckon((time - then).clamp(0.0, TIMEOUT));
        Some(self.globe.in_world(position, earth_from_body * Vector3::x()))
    }
}

//! Deciding when others need to be told of an entity.

use std::time::Instant;

use world::Motion;

use super::pdu::{self, LocalEntity};
use super::state::EntityMotion;
use super::{HEARTBEAT, ORIENTATION_THRESHOLD, POSITION_THRESHOLD};
use crate::EarthFrame;

/// Tells of one entity.
pub struct EntityPublisher {
    exercise: u8,
    entity: LocalEntity,
    globe: EarthFrame,
    /// With when, by both clocks.
    told: Option<(EntityMotion, f64, Instant)>,
}

impl EntityPublisher {
    /// For an entity that has not been told of yet.
    pub fn new(exercise: u8, entity: LocalEntity, globe: EarthFrame) -> Self {
        Self { exercise, entity, globe, told: None }
    }

    /// A PDU, if one is due. With no motion, the entity is not there.
    pub fn update(&mut self, motion: Option<Motion>, is_frozen: bool, time: f64) -> Option<Vec<u8>> {
        let Some(motion) = motion else {
            let (told, then, _) = self.told.take()?;
            let (position, earth_from_body) = told.dead_reckon(time - then);
            let last = EntityMotion { position, earth_from_body, is_gone: true, ..EntityMotion::default() };
            return Some(pdu::encode(self.exercise, &self.entity, &last, time));
        };
        let state = EntityMotion { is_frozen, ..EntityMotion::of(&self.globe.fix(&motion), &self.globe) };
        let is_known = self.told.is_some_and(|(told, then, sent)| {
            let (position, earth_from_body) = told.dead_reckon(time - then);
            (0.0..HEARTBEAT).contains(&(time - then))
                && sent.elapsed().as_secs_f64() < HEARTBEAT
                && told.is_frozen == is_frozen
                && (position - state.position).norm() < POSITION_THRESHOLD
                && earth_from_body.angle_to(&state.earth_from_body) < ORIENTATION_THRESHOLD
        });
        (!is_known).then(|| {
            self.told = Some((state, time, Instant::now()));
            pdu::encode(self.exercise, &self.entity, &state, time)
        })
    }
}

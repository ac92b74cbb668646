//! The layer `gnss_zone`: where satellite receivers are jammed or deceived.

use std::sync::Arc;

use config::{InputError, quantity};
use schemars::JsonSchema;
use serde::Deserialize;
use world::{GnssInterference, GnssZone, WorldEdit};

use super::LayerContext;
use super::shapes::{ShapePurpose, ShapeSource};

quantity!(Shift: LENGTH, -100e3..=100e3);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GnssZoneSpec {
    from: ShapeSource,
    #[serde(default)]
    jam: bool,
    /// To the east and the north.
    shift: Option<[Shift; 2]>,
}

impl GnssZoneSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let interference = match (self.jam, self.shift) {
            (true, None) => GnssInterference::Jamming,
            (false, Some(shift)) => GnssInterference::Shift(shift.map(|it| *it).into()),
            _ => Err(InputError::new("this does not say what happens to a receiver")
                .help("give either `jam: true` or `shift: [east, north]`"))?,
        };
        let polygons = self.from.read_polygons(ShapePurpose::new("gnss_zone"), [], context)?;
        let zones: Vec<_> =
            polygons.into_iter().map(|(polygon, _)| GnssZone { polygon, interference }).collect();
        Ok(WorldEdit::new(move |world| Arc::make_mut(&mut world.gnss_zones).extend(zones.iter().cloned())))
    }
}

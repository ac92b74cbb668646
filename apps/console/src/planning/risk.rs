//! Planning a route over a raster of risk, between two points of the map.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use config::InputErrors;
use config::units::LENGTH;
use nalgebra::Vector2;
use serde::Deserialize;
use serde_json::{Value, json};
use terrain_data::RiskMap;
use terrain_data::routes::PatrolRequest;
use world::{GeoPoint, MapRectangle};

use super::MissionEditor;

/// Someone is waiting at the page.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// In metres. A vehicle needs room to turn at the site's edge.
const MARGIN: f64 = 10.0;

#[derive(Deserialize)]
pub(crate) struct RiskRouteRequest {
    site: String,
    raster: PathBuf,
    ends: [[f64; 2]; 2],
    /// As typed.
    range: String,
    /// Likewise, or empty.
    cell: String,
    nodes: usize,
}

impl MissionEditor {
    /// The route and the cells that it was chosen among, in the map's metres.
    pub fn plan(&self, wish: &RiskRouteRequest) -> Result<Value, InputErrors> {
        let (site, started) = (self.site(&wish.site)?, Instant::now());
        let (frame, ground) = (site.world.frame, &site.world.ground);
        let cell = Some(wish.cell.trim()).filter(|text| !text.is_empty());
        let cell = cell.map(|text| LENGTH.parse(text, PatrolRequest::CELLS)).transpose()?;
        let patrol = PatrolRequest {
            map: RiskMap { file: wish.raster.clone(), band: 1, crs: None, cell },
            ends: wish.ends.map(|point| frame.to_geo(point.into())),
            range: LENGTH.parse(&wish.range, PatrolRequest::RANGES)?,
            nodes: wish.nodes,
        };
        let on_site = |place| {
            let mut around =
                MapRectangle::centred(frame.to_local(place), Vector2::repeat(2.0 * MARGIN)).outline(1);
            around.all(|corner| ground.at(corner).is_some()).then(|| site.as_written(place))
        };
        let mut warnings = Vec::new();
        let plan = patrol.plan(on_site, &|| started.elapsed() < TIME_LIMIT, &mut warnings)?;
        let on_map = |place: GeoPoint| <[f64; 2]>::from(frame.to_local(place));
        let cells = plan.nodes.iter().map(|cell| json!({ "point": on_map(cell.place), "risk": cell.risk }));
        Ok(json!({
            "points": plan.points.iter().copied().map(on_map).collect::<Vec<_>>(),
            "cells": cells.collect::<Vec<_>>(),
            "cell_m": plan.cell_m,
            "summary": plan.summary(),
            "warnings": warnings,
        }))
    }
}

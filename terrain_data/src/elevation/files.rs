//! The elevation files of a site, as one source of heights.

use input::{Fault, Placed};
use world::{Area, GeoPoint, LocalFrame};

use super::tiles::Tiles;
use super::{ElevationSpec, Smoothing, Source, Surface, smoothing};
use crate::georeference::Georeference;
use crate::length_unit::LengthUnit;
use crate::raster::Raster;

pub(crate) struct Files {
    tiles: Tiles,
    smoothing: Option<Smoothing>,
}

impl Files {
    /// `vertical_unit` overrides what the files say.
    pub fn open(
        spec: &Placed<ElevationSpec>,
        georeference: &Georeference,
        vertical_unit: Option<LengthUnit>,
        smoothing: Option<Smoothing>,
        warnings: &mut Vec<Fault>,
    ) -> Result<Self, Fault> {
        let mut open = || {
            let mut rasters = Vec::new();
            for path in spec.paths(&spec.place)? {
                rasters.push(Raster::open(&path, |stated, extent| {
                    georeference.crs_of(&path, None, georeference.crs.clone().or(stated), extent, warnings)
                })?);
            }
            Tiles::new(rasters, vertical_unit.map(LengthUnit::metres), warnings)
        };
        Ok(Self { tiles: open().map_err(|fault| fault.or_at(&spec.place))?, smoothing })
    }
}

impl Source for Files {
    fn outline(&self) -> Vec<GeoPoint> {
        self.tiles.outline()
    }

    fn covers(&self, point: GeoPoint) -> bool {
        self.tiles.covers(point)
    }

    fn cell_size(&self, near: GeoPoint) -> f64 {
        self.tiles.cell_size(near)
    }

    fn read(
        &self,
        frame: &LocalFrame,
        area: Area,
        resolution: f64,
        warnings: &mut Vec<Fault>,
    ) -> Result<Box<dyn Surface>, Fault> {
        self.tiles.read(frame, area, resolution, warnings)
    }

    fn mend(&self, heights: &mut [f32], columns: usize, spacing: f64) {
        if let Some(radius) = self.smoothing {
            smoothing::smooth(heights, columns, *radius / spacing);
        }
    }
}

//! GIS files and generated sites into a [`world::World`]. This is the only crate that links GDAL.

mod crs;
mod elevation;
#[cfg(test)]
mod fixtures;
mod georeference;
mod gis;
mod length_unit;
mod position;
mod raster;
pub mod routes;
mod site;
mod warp;

pub use position::Position;
pub use site::{Site, SiteSpec};

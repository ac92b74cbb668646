//! GIS files and generated sites into a [`world::World`]. This is the only crate that links GDAL.

mod choice;
mod crs;
mod elevation;
#[cfg(test)]
mod fixtures;
mod geodesic;
mod geokeys;
mod georeference;
mod gis;
mod length_unit;
mod list_or_keys;
mod offline;
mod position;
mod raster;
pub mod routes;
mod site;
mod stated;
mod survey;
mod warp;
mod xml;

pub use elevation::{Content, Description};
pub use length_unit::LengthUnit;
pub use position::Position;
pub use site::{Site, SiteSpec};
pub use survey::{Summary, Survey, SurveyOptions};

//! GIS files and generated sites into a [`world::World`]. This is the only crate that links GDAL.

mod archive;
mod choice;
mod crs;
mod elevation;
mod export;
#[cfg(test)]
mod fixtures;
mod geodesic;
mod geokeys;
mod georeference;
mod gis;
mod layers;
mod length_unit;
mod list_or_keys;
mod meshes;
mod offline;
mod packing;
mod panics;
mod position;
mod raster;
mod risk;
pub mod routes;
mod ruts;
mod site;
mod stated;
mod survey;
mod warp;
mod xml;

pub use elevation::{Content, Description};
pub use export::FILES as EXPORTED_FILES;
pub use layers::library::{Paint, soils};
pub use layers::{Edit, LayerSpec, ShapeSpec};
pub use length_unit::LengthUnit;
pub use list_or_keys::ListOrKeys;
pub use meshes::{Look, ModelSpec};
pub use position::{Coordinate, Position};
pub use risk::{Cell, RiskMap};
pub use ruts::save_ruts;
pub use site::{Site, SiteSpec};
pub use survey::{Summary, Survey, SurveyOptions};

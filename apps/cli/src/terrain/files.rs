//! The arguments that name elevation files and say how to read them.

use config::InputError;
use config::units::LENGTH;
use terrain_data::{InspectionOptions, LengthUnit, Nodata};

#[derive(clap::Args)]
pub struct ElevationFlags {
    /// Rasters, LAS or LAZ clouds, or TINs; a folder or a wildcard stands for its tiles
    #[arg(required = true, value_name = "ELEVATION")]
    files: Vec<String>,
    /// An EPSG code, WKT or a PROJ string [default: the file's]
    #[arg(long, value_name = "C", allow_hyphen_values = true)]
    crs: Option<String>,
    /// The unit of the heights [default: the file's, or m]
    #[arg(long, value_name = "m|ft|us-ft")]
    vertical_unit: Option<LengthUnit>,
    /// Which surface or grid, where a file has several
    #[arg(long, value_name = "N")]
    name: Option<String>,
    /// Which returns of a cloud are ground [default: 2]
    #[arg(long, value_name = "2,8", value_delimiter = ',')]
    ground_classes: Option<Vec<u8>>,
    /// Average the heights within this distance, such as 10m
    #[arg(long, value_name = "D", value_parser = distance)]
    smoothing: Option<f64>,
    /// Which band of a raster holds the heights, where it has several
    #[arg(long, value_name = "N")]
    band: Option<u32>,
    /// The values that stand for no data, in addition to the one that the file declares [default: found from the cells]
    #[arg(long, value_name = "V,V|none", allow_hyphen_values = true)]
    nodata: Option<Nodata>,
}

impl ElevationFlags {
    pub fn options(&self) -> InspectionOptions {
        InspectionOptions {
            files: self.files.clone(),
            crs: self.crs.clone(),
            vertical_unit: self.vertical_unit,
            name: self.name.clone(),
            ground_classes: self.ground_classes.clone(),
            smoothing: self.smoothing,
            band: self.band,
            nodata: self.nodata.clone(),
        }
    }
}

fn distance(text: &str) -> Result<f64, InputError> {
    LENGTH.parse(text, 0.0..=1000.0)
}

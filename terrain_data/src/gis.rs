//! Opening files with GDAL, and turning its errors into ours.

use std::path::Path;
use std::sync::Once;

use gdal::errors::GdalError;
use gdal::{Dataset, DatasetOptions, GdalOpenFlags, config};
use input::Fault;

/// Sets GDAL up. Whatever uses it calls this first.
pub(crate) fn init() {
    static INIT: Once = Once::new();
    INIT.call_once(|| {
        // Errors come back as results; printed as well, they would only alarm.
        config::set_error_handler(|_, _, _| {});
        // Without the first, a GeoTIFF's vertical CRS is dropped. The second keeps the block cache to 64 MB.
        for (key, value) in [("GTIFF_REPORT_COMPD_CS", "YES"), ("GDAL_CACHEMAX", "64")] {
            config::set_config_option(key, value).expect("the option holds no NUL");
        }
    });
}

/// Opens a local file as a raster.
pub(crate) fn open_raster(path: &Path) -> Result<Dataset, Fault> {
    open(path, GdalOpenFlags::GDAL_OF_RASTER)
}

/// Opens a local file as layers of features. A layer's CRS is `layer.spatial_ref().and_then(Crs::new)`.
pub(crate) fn open_vector(path: &Path) -> Result<Dataset, Fault> {
    open(path, GdalOpenFlags::GDAL_OF_VECTOR)
}

fn open(path: &Path, kind: GdalOpenFlags) -> Result<Dataset, Fault> {
    init();
    if !path.exists() {
        return Err(input::missing_file(path));
    }
    let open_flags = kind | GdalOpenFlags::GDAL_OF_VERBOSE_ERROR;
    Dataset::open_ex(path, DatasetOptions { open_flags, ..Default::default() })
        .map_err(|error| unreadable(path, &error))
}

/// The fault for a file that GDAL gave up on.
pub(crate) fn unreadable(path: &Path, error: &GdalError) -> Fault {
    Fault::new(format!("cannot read {}: {}", path.display(), cause(error)))
        .help("check that the file is whole, and that it opens in QGIS")
}

/// GDAL's own words, without the name of the function that failed.
pub(crate) fn cause(error: &GdalError) -> String {
    match error {
        GdalError::CplError { msg, .. } | GdalError::NullPointer { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

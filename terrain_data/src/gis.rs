//! Opening files with GDAL, and turning its errors into ours.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Once;

use gdal::errors::GdalError;
use gdal::{Dataset, DatasetOptions, GdalOpenFlags, config};
use input::Fault;

use crate::{archive, offline};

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
        offline::configure();
    });
}

/// Opens a local file as a raster.
pub(crate) fn open_raster(path: &Path) -> Result<Dataset, Fault> {
    check(path)?;
    open(path, GdalOpenFlags::GDAL_OF_RASTER)
}

/// Opens a local file as layers of features. A layer's CRS is `layer.spatial_ref().and_then(Crs::new)`.
pub(crate) fn open_vector(path: &Path) -> Result<Dataset, Fault> {
    check(path)?;
    open(path, GdalOpenFlags::GDAL_OF_VECTOR).or_else(|fault| {
        // Shapefiles travel zipped.
        let options = DatasetOptions { allowed_drivers: Some(&["ESRI Shapefile"]), ..Default::default() };
        let is_zip = extension(path) == "zip" && path.is_file();
        is_zip
            .then(|| Dataset::open_ex(format!("/vsizip/{}", path.display()), options).ok())
            .flatten()
            .ok_or(fault)
    })
}

/// Refuses what GDAL is not to be given.
fn check(path: &Path) -> Result<(), Fault> {
    input::check_is_stored(path)?;
    if !path.exists() {
        return Err(input::missing_file(path));
    }
    input::store::note_file(path);
    archive::check_size(path)?;
    offline::check_sources(path)
}

fn open(path: &Path, kind: GdalOpenFlags) -> Result<Dataset, Fault> {
    init();
    let open_flags = kind | GdalOpenFlags::GDAL_OF_VERBOSE_ERROR;
    // The GML driver would leave a file beside the one that it reads. With `@`, other drivers pass the option over.
    let open_options = Some(&["@WRITE_GFS=NO"][..]);
    Dataset::open_ex(path, DatasetOptions { open_flags, open_options, ..Default::default() })
        .map_err(|error| unreadable(path, &error))
}

/// The first bytes of a file, by which to tell its format. There are none if it cannot be read.
pub(crate) fn head(path: &Path) -> Vec<u8> {
    input::store::note_file(path);
    let mut head = Vec::new();
    if input::check_is_stored(path).is_ok() {
        _ = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head));
    }
    head
}

/// In lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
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

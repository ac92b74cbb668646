//! Opening rasters and vector files with GDAL, after the checks that they must pass.

use std::path::Path;

use config::InputError;
use gdal::{Dataset, DatasetOptions, GdalOpenFlags};

use crate::gis::{self, extension, init, unreadable};
use crate::{archive, linked_files, xyz};

/// Opens a local file as a raster.
pub(crate) fn open_raster(path: &Path) -> Result<Dataset, InputError> {
    check(path)?;
    if xyz::is_named_so(path) { xyz::open(path) } else { open(path, GdalOpenFlags::GDAL_OF_RASTER) }
}

/// Opens a local file as layers of features. A layer's CRS is `layer.spatial_ref().and_then(Crs::new)`.
pub(crate) fn open_vector(path: &Path) -> Result<Dataset, InputError> {
    check(path)?;
    open(path, GdalOpenFlags::GDAL_OF_VECTOR).or_else(|error| {
        // Shapefiles travel zipped.
        let options = DatasetOptions { allowed_drivers: Some(&["ESRI Shapefile"]), ..Default::default() };
        let is_shapefile = |name: &std::path::PathBuf| extension(name) == "shp" && extension(path) == "zip";
        let Some(first) = archive::members(path).into_iter().find(is_shapefile) else { return Err(error) };
        let folder = format!("/vsizip/{}/{}", path.display(), first.with_file_name("").display());
        Dataset::open_ex(folder.trim_end_matches('/'), options)
            .inspect_err(|_| gis::forget_messages())
            .or(Err(error))
    })
}

/// Refuses what GDAL is not to be given.
fn check(path: &Path) -> Result<(), InputError> {
    config::check_is_stored(path)?;
    if !path.exists() {
        return Err(config::missing_file(path));
    }
    config::store::note_file(path);
    archive::check_size(path)?;
    linked_files::check_sources(path)
}

fn open(path: &Path, kind: GdalOpenFlags) -> Result<Dataset, InputError> {
    init();
    let open_flags = kind | GdalOpenFlags::GDAL_OF_VERBOSE_ERROR;
    // The GML driver would leave a file beside the one that it reads. With `@`, other drivers pass the option over.
    let open_options = Some(&["@WRITE_GFS=NO"][..]);
    gis::forget_messages();
    let opened = Dataset::open_ex(path, DatasetOptions { open_flags, open_options, ..Default::default() });
    // The errors of a driver that could not open the file do not belong to the next.
    opened.inspect_err(|_| gis::forget_messages()).map_err(|error| unreadable(path, &error))
}

//! Saving ruts as a GeoTIFF of their depths, which a `ruts` layer can lay down again.

use std::path::Path;

use config::InputError;
use gdal::raster::{Buffer, RasterCreationOptions};
use gdal::spatial_ref::SpatialRef;
use gdal::{DriverManager, Metadata};
use nalgebra::{Point2, Vector2};
use world::{Ground, MapRectangle, World};

use crate::crs::Crs;
use crate::gis;

/// Writes the depth of a world's ruts, in metres. Does nothing if it has none.
///
/// The file is on the world's own plane and lattice, so nothing is resampled, and it stores only what is rutted.
pub fn save_ruts(world: &World, path: &Path) -> Result<(), InputError> {
    let Some(extent) = world.ground.rutted_areas().reduce(MapRectangle::union) else { return Ok(()) };
    let crs = Crs::local(world.frame.origin, Point2::origin(), 1.0)?;
    let partial = path.with_extension("partial");
    let cannot_write = |cause: String| InputError::new(format!("cannot write {}: {cause}", path.display()));
    // It may be a link, which GDAL would write through.
    _ = std::fs::remove_file(&partial);
    write(&world.ground, extent, crs.definition(), &partial)
        .inspect_err(|_| _ = std::fs::remove_file(&partial))
        .map_err(|error| cannot_write(gis::cause(&error)))?;
    std::fs::File::open(&partial)
        .and_then(|file| file.sync_data())
        .and_then(|()| std::fs::rename(&partial, path))
        .map_err(|error| cannot_write(error.to_string()))
}

fn write(
    ground: &Ground,
    extent: MapRectangle,
    reference: &SpatialRef,
    path: &Path,
) -> gdal::errors::Result<()> {
    const CELL: f64 = Ground::RUT_SPACING;
    let pixels = |length: f64| (length / CELL).round() as usize;
    let options = RasterCreationOptions::from_iter([
        "TILED=YES",
        "SPARSE_OK=TRUE",
        "COMPRESS=DEFLATE",
        "BIGTIFF=IF_SAFER",
    ]);
    let [columns, rows] = extent.size().map(pixels).into();
    let mut dataset = DriverManager::get_driver_by_name("GTiff")?
        .create_with_band_type_with_options::<f32, _>(path, columns, rows, 1, &options)?;
    dataset.set_spatial_ref(reference)?;
    // An area's pixels have their centres on its west and north edges, and stop short of the other two.
    dataset.set_geo_transform(&[
        extent.min.x - CELL / 2.0,
        CELL,
        0.0,
        extent.max.y + CELL / 2.0,
        0.0,
        -CELL,
    ])?;
    let mut band = dataset.rasterband(1)?;
    band.set_description("Rut depth, m")?;
    band.set_no_data_value(Some(0.0))?;
    for area in ground.rutted_areas() {
        let (north_west, side) = (Point2::new(area.min.x, area.max.y), pixels(area.size().x));
        let depth = |index: usize| {
            let offset = Vector2::new((index % side) as f64, -((index / side) as f64)) * CELL;
            // Rounding the ground's heights leaves differences that are no rut.
            Some(ground.rut_depth(north_west + offset)).filter(|depth| *depth > 2e-4).unwrap_or(0.0) as f32
        };
        let first = (pixels(area.min.x - extent.min.x) as isize, pixels(extent.max.y - area.max.y) as isize);
        band.write(
            first,
            (side, side),
            &mut Buffer::new((side, side), (0..side * side).map(depth).collect()),
        )?;
    }
    dataset.close()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::Folder;

    #[test]
    fn links_that_are_named_like_the_file_are_not_written_through() {
        let folder = Folder::new();
        let (mut world, _) =
            folder.build("{origin: {lat: 35.1, lon: -79.1}, generate: {size: [40, 40]}}").unwrap();
        world.ground.press(MapRectangle::centred(Point2::origin(), Vector2::repeat(1.0)), |_| 0.1);
        std::fs::write(folder.path("mine"), "mine").unwrap();
        for name in ["ruts.partial", "ruts.tif"] {
            std::os::unix::fs::symlink("mine", folder.path(name)).unwrap();
        }
        save_ruts(&world, &folder.path("ruts.tif")).unwrap();
        assert_eq!(std::fs::read(folder.path("mine")).unwrap(), b"mine");
        assert!(crate::datasets::open_raster(&folder.path("ruts.tif")).is_ok());
    }
}

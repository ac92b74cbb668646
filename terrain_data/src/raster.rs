//! A raster placed on the Earth, and the window of it that a site needs.

use std::path::{Path, PathBuf};

use config::{InputError, InputSummary};
use gdal::raster::{GdalType, RasterBand};
use gdal::{Dataset, Metadata};
use nalgebra::{Matrix2, Point2, Vector2};
use world::{GeoPoint, LocalFrame, MapRectangle};

use crate::crs::Crs;
use crate::geokeys::GeoKeys;
use crate::packing::pair;
use crate::stated::DeclaredCrs;
use crate::warp::InterpolatedTransform;
use crate::{geodesic, gis};

/// Pixel coordinates run from (0, 0) at the first pixel's outer corner, so its centre is at (0.5, 0.5).
pub(crate) struct Raster {
    pub path: PathBuf,
    pub crs: Crs,
    dataset: Dataset,
    corner: Point2<f64>,
    map_from_pixel: Matrix2<f64>,
    pixel_from_map: Matrix2<f64>,
}

/// A rectangle of pixels, in blocks of `stride`, each of which gives one value.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct RasterWindow {
    #[serde(with = "pair")]
    first: Vector2<usize>,
    #[serde(with = "pair")]
    stride: Vector2<usize>,
    #[serde(with = "pair")]
    pub size: Vector2<usize>,
    pixel_from_local: InterpolatedTransform,
}

impl Raster {
    /// `place` is given the CRS that the file states, if any, and its extent; it answers with the CRS to use.
    pub fn open(
        path: &Path,
        place: impl FnOnce(Option<Crs>, MapRectangle) -> Result<Crs, InputError>,
    ) -> Result<Self, InputError> {
        Self::place(path, crate::datasets::open_raster(path)?, |stated, extent| place(stated.crs, extent))
    }

    /// The same for a dataset that is open, with all that it states.
    pub fn place(
        path: &Path,
        dataset: Dataset,
        place: impl FnOnce(DeclaredCrs, MapRectangle) -> Result<Crs, InputError>,
    ) -> Result<Self, InputError> {
        let unplaced = || {
            InputError::new(format!("{} does not say where its pixels are or how large", path.display()))
                .help("give it a world file, or geo-reference it with `gdal_translate -a_ullr`")
        };
        let [x, x_by_column, x_by_row, y, y_by_column, y_by_row] =
            dataset.geo_transform().map_err(|_| unplaced())?;
        let (corner, map_from_pixel) =
            (Point2::new(x, y), Matrix2::new(x_by_column, x_by_row, y_by_column, y_by_row));
        let pixel_from_map = map_from_pixel.try_inverse().ok_or_else(unplaced)?;
        let corners = pixel_area(&dataset).outline(1).map(|pixel| corner + map_from_pixel * pixel.coords);
        let extent = MapRectangle::around(corners).ok_or_else(unplaced)?;
        let stated =
            gis::quietly(|| DeclaredCrs::new(dataset.spatial_ref().ok(), &GeoKeys::of_tiff(path), extent));
        let crs = place(stated, extent)?;
        crs.check_reaches(extent.centre(), path)?;
        Ok(Self { path: path.to_owned(), crs, dataset, corner, map_from_pixel, pixel_from_map })
    }

    /// Its columns and rows.
    pub fn size(&self) -> Vector2<usize> {
        <[usize; 2]>::from(self.dataset.raster_size()).into()
    }

    /// Its true width and height, through its centre.
    pub fn ground_size(&self) -> [f64; 2] {
        geodesic::size(pixel_area(&self.dataset), |pixels| self.geo_of(pixels))
    }

    /// Counted from 1.
    pub fn band(&self, number: usize) -> Result<RasterBand<'_>, InputError> {
        self.dataset.rasterband(number).map_err(|error| gis::unreadable(&self.path, &error))
    }

    pub fn band_count(&self) -> usize {
        self.dataset.raster_count()
    }

    pub fn centre(&self) -> GeoPoint {
        self.geo_of(&[pixel_area(&self.dataset).centre()])[0]
    }

    pub fn outline(&self) -> Vec<GeoPoint> {
        self.geo_of(&pixel_area(&self.dataset).outline(16).collect::<Vec<_>>())
    }

    /// The corners of each block of a band, but for those that a sparse GeoTIFF leaves out.
    pub fn stored_blocks(&self, band: usize) -> Result<Vec<Vec<GeoPoint>>, InputError> {
        let (band, is_tiff) = (self.band(band)?, self.dataset.driver().short_name() == "GTiff");
        let block = Vector2::from(<[usize; 2]>::from(band.block_size()));
        let counts = self.size().zip_map(&block, usize::div_ceil);
        let all = (0..counts.product()).map(|index| Vector2::new(index % counts.x, index / counts.x));
        let stored = all.filter(|at| {
            !is_tiff || band.metadata_item(&format!("BLOCK_OFFSET_{}_{}", at.x, at.y), "TIFF").is_some()
        });
        let corners = |at: Vector2<usize>| {
            let corner = |at: Vector2<usize>| at.component_mul(&block).inf(&self.size()).cast().into();
            self.geo_of(
                &MapRectangle { min: corner(at), max: corner(at.add_scalar(1)) }
                    .outline(1)
                    .collect::<Vec<_>>(),
            )
        };
        Ok(stored.map(corners).collect())
    }

    pub fn covers(&self, point: GeoPoint) -> bool {
        pixel_area(&self.dataset).contains(self.pixels_of([point])[0])
    }

    /// The true width and height of a pixel near a place.
    pub fn cell_size(&self, near: GeoPoint) -> Vector2<f64> {
        let whole = pixel_area(&self.dataset);
        let pixel = self.pixels_of([near])[0].inf(&(whole.max - Vector2::repeat(1.0))).sup(&whole.min);
        let corners = self.geo_of(&[pixel, pixel + Vector2::x(), pixel + Vector2::y()]);
        Vector2::from_fn(|axis, _| LocalFrame::about(corners[0]).to_local(corners[axis + 1]).coords.norm())
    }

    /// The pixels under an area, thinned to no finer than `resolution` needs. `None` if there are none.
    pub fn window(&self, frame: &LocalFrame, area: MapRectangle, resolution: f64) -> Option<RasterWindow> {
        self.blocks(frame, area, resolution, false)
    }

    /// The same in blocks to be averaged, of which those at the raster's edge may be only partly filled.
    pub fn window_to_average(
        &self,
        frame: &LocalFrame,
        area: MapRectangle,
        resolution: f64,
    ) -> Option<RasterWindow> {
        self.blocks(frame, area, resolution, true)
    }

    fn blocks(
        &self,
        frame: &LocalFrame,
        area: MapRectangle,
        resolution: f64,
        is_averaged: bool,
    ) -> Option<RasterWindow> {
        let whole = pixel_area(&self.dataset);
        // Most of a folder of tiles is far away, and a glance at the edge shows it.
        let edge = self.pixels_of(area.outline(4).map(|point| frame.to_geo(point)));
        if let Some(near) =
            MapRectangle::around(edge.iter().copied()).filter(|_| edge.iter().all(|pixel| !pixel.x.is_nan()))
        {
            near.grown(0.1 * near.size().max() + 2.0).intersection(whole)?;
        }
        let pixel_from_local = InterpolatedTransform::new(area, |points| {
            self.pixels_of(points.iter().map(|&point| frame.to_geo(point)))
        });
        // With an odd stride, the pixel that is picked is exactly in the middle of those it stands for.
        // A grid's metres differ from true ones by up to a hundredth.
        let below = |ratio: f64| match ((ratio * 1.01) as usize).max(1) {
            whole if is_averaged => whole,
            whole => (whole - 1) / 2 * 2 + 1,
        };
        let stride = self
            .cell_size(frame.to_geo(area.centre()))
            .zip_map(&whole.size(), |cell, pixels| below((resolution / cell).min(pixels)));
        let wanted = pixel_from_local.image_area()?.grown(2.0 * stride.max() as f64).intersection(whole)?;
        let first = wanted.min.coords.zip_map(&stride, |pixel, stride| pixel as usize / stride * stride);
        let span = wanted.max.coords.map(|pixel| pixel.ceil() as usize) - first;
        let size = span
            .zip_map(&stride, |span, stride| if is_averaged { span.div_ceil(stride) } else { span / stride });
        (size.min() > 0).then_some(RasterWindow { first, stride, size, pixel_from_local })
    }

    /// A band's values in a window, row by row, with NaN where the file says there are none.
    pub fn read(&self, band: usize, window: &RasterWindow) -> Result<Vec<f32>, InputError> {
        if window.stride.max() == 1 {
            return self.read_part(band, window.first, window.size);
        }
        // Asked to thin them, GDAL would take an overview, whose values may be blends of classes or of nodata.
        let (start, mut values) = (window.first + window.stride / 2, Vec::new());
        for row in 0..window.size.y {
            let size = Vector2::new((window.size.x - 1) * window.stride.x + 1, 1);
            let pixels = self.read_part(band, start + Vector2::new(0, row * window.stride.y), size)?;
            values.extend(pixels.into_iter().step_by(window.stride.x));
        }
        Ok(values)
    }

    /// The same, from an overview if the file has one.
    pub fn read_for_picture(&self, band: usize, window: &RasterWindow) -> Result<Vec<f32>, InputError> {
        self.read_block(band, &PixelBlock { first: window.first, stride: window.stride, size: window.size })
    }

    /// A few thousand values from all over it.
    pub fn sample(&self, band: usize) -> Result<Vec<f32>, InputError> {
        let stride = self.size().map(|pixels| pixels.div_ceil(64));
        self.read_block(
            band,
            &PixelBlock { first: Vector2::zeros(), stride, size: self.size().component_div(&stride) },
        )
    }

    /// Submits the account of a window of which `empty` values were missing, and hears what GDAL said as it read.
    pub fn account_for(
        &self,
        window: &RasterWindow,
        used_as: &str,
        empty: usize,
        warnings: &mut Vec<InputError>,
    ) -> Result<(), InputError> {
        let (mut account, read) = (InputSummary::new(&self.path, used_as, "pixels"), window.size.product());
        let under = read * window.stride.product();
        account.add_used(read - empty);
        account.leave_out(empty, "with no data", || None);
        account.leave_out(under - read, "finer than needed", || None);
        account.leave_out(self.size().product() - under, crate::vector::reasons::OFF_SITE, || None);
        account.submit();
        gis::check_messages(&self.path, warnings)
    }

    /// All its values in a rectangle of pixels.
    pub fn read_part(
        &self,
        band: usize,
        first: Vector2<usize>,
        size: Vector2<usize>,
    ) -> Result<Vec<f32>, InputError> {
        self.read_block(band, &PixelBlock { first, stride: Vector2::repeat(1), size })
    }

    fn read_block(&self, band: usize, block: &PixelBlock) -> Result<Vec<f32>, InputError> {
        let band = self.band(band)?;
        let unreadable = |error| gis::unreadable(&self.path, &error);
        let mut values: Vec<f32> = block.read(&band).map_err(unreadable)?;
        if !band.mask_flags().map_err(unreadable)?.is_all_valid() {
            let mask: Vec<u8> =
                band.open_mask_band().and_then(|mask| block.read(&mask)).map_err(unreadable)?;
            values
                .iter_mut()
                .zip(mask)
                .filter(|(_, valid)| *valid == 0)
                .for_each(|(value, _)| *value = f32::NAN);
        }
        Ok(values)
    }

    pub fn geo_of(&self, pixels: &[Point2<f64>]) -> Vec<GeoPoint> {
        self.crs.to_geo(
            &pixels.iter().map(|pixel| self.corner + self.map_from_pixel * pixel.coords).collect::<Vec<_>>(),
        )
    }

    fn pixels_of(&self, points: impl IntoIterator<Item = GeoPoint>) -> Vec<Point2<f64>> {
        let middle = self.corner + self.map_from_pixel * pixel_area(&self.dataset).centre().coords;
        let is_geographic = self.crs.is_geographic();
        let pixel = |mut point: Point2<f64>| {
            if is_geographic {
                // The file's longitudes may run past 180°.
                point.x += ((middle.x - point.x) / 360.0).round() * 360.0;
            }
            (self.pixel_from_map * (point - self.corner)).into()
        };
        self.crs.project(points).into_iter().map(pixel).collect()
    }
}

fn pixel_area(dataset: &Dataset) -> MapRectangle {
    let (columns, rows) = dataset.raster_size();
    MapRectangle { min: Point2::origin(), max: Point2::new(columns as f64, rows as f64) }
}

/// The pixels of a [`RasterWindow`], without their place on the site.
struct PixelBlock {
    first: Vector2<usize>,
    stride: Vector2<usize>,
    size: Vector2<usize>,
}

impl PixelBlock {
    fn read<T: Copy + GdalType>(&self, band: &RasterBand) -> gdal::errors::Result<Vec<T>> {
        let span = self.size.component_mul(&self.stride);
        let first = (self.first.x as isize, self.first.y as isize);
        Ok(band.read_as(first, (span.x, span.y), (self.size.x, self.size.y), None)?.into_shape_and_vec().1)
    }
}

impl RasterWindow {
    /// Its first column and row.
    pub fn first(&self) -> Vector2<usize> {
        self.first
    }

    /// How many pixels apart the values are.
    pub fn stride(&self) -> Vector2<usize> {
        self.stride
    }

    /// Where a point of the site is among the values read, counted as pixels are.
    #[inline]
    pub fn locate(&self, point: Point2<f64>) -> Vector2<f64> {
        (self.pixel_from_local.apply(point).coords - self.first.cast()).component_div(&self.stride.cast())
    }

    /// The index of the value that a located point falls on.
    #[inline]
    pub fn index(&self, at: Vector2<f64>) -> Option<usize> {
        let is_inside = at.x >= 0.0 && at.y >= 0.0 && at.x < self.size.x as f64 && at.y < self.size.y as f64;
        is_inside.then(|| at.y as usize * self.size.x + at.x as usize)
    }

    /// Bilinear between the four values round a located point. NaN at the edge, or if one of them is.
    #[inline]
    pub fn interpolate_inside(&self, values: &[f32], at: Vector2<f64>) -> f64 {
        let at = at.add_scalar(-0.5);
        let (column, row) = (at.x as u32, at.y as u32);
        if !(at.x >= 0.0
            && at.y >= 0.0
            && column as usize + 1 < self.size.x
            && row as usize + 1 < self.size.y)
        {
            return f64::NAN;
        }
        let (first, across) = (row as usize * self.size.x + column as usize, at.x - f64::from(column));
        let [upper, lower] = [first, first + self.size.x]
            .map(|first| f64::from(values[first]) * (1.0 - across) + f64::from(values[first + 1]) * across);
        upper + (lower - upper) * (at.y - f64::from(row))
    }

    /// The values round a located point that are in the window, each with its bilinear weight.
    #[inline]
    pub fn neighbours(&self, at: Vector2<f64>) -> impl Iterator<Item = (usize, f64)> {
        let first = at.map(|pixel| (pixel - 0.5).floor() + 0.5);
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].into_iter().filter_map(move |step| {
            let centre = first + Vector2::from(step);
            let weight = (1.0 - (at.x - centre.x).abs()) * (1.0 - (at.y - centre.y).abs());
            self.index(centre).filter(|_| weight > 1e-9).map(|index| (index, weight))
        })
    }
}

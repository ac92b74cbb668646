//! A look at elevation files, outside any mission.

use config::{InputError, Located};
use nalgebra::{Point2, Vector2};
use serde::Serialize;
use world::{GeoPoint, Ground, LocalFrame, MapRectangle, World};

use crate::crs::Crs;
use crate::elevation::{
    self, ElevationFileInfo, ElevationFileSpec, ElevationFiles, ElevationOptions, ElevationSpec,
    HeightSource, Smoothing,
};
use crate::georeference::Georeference;
use crate::position::on_earth;
use crate::{LengthUnit, geodesic};

/// The files, and what a site's keys of the same names would say about them.
#[derive(Clone, Debug, Default)]
pub struct InspectionOptions {
    /// Files, folders or wildcards.
    pub files: Vec<String>,
    /// Replaces the files' own.
    pub crs: Option<String>,
    /// Replaces the files' own.
    pub vertical_unit: Option<LengthUnit>,
    /// Which of a file's surfaces or grids. Without it, the first.
    pub name: Option<String>,
    /// Which returns of a point cloud are ground.
    pub ground_classes: Option<Vec<u8>>,
    /// In metres.
    pub smoothing: Option<f64>,
    /// Which band of a raster, counted from 1.
    pub band: Option<u32>,
    /// The values that stand for no data.
    pub nodata: Option<elevation::Nodata>,
}

/// Elevation files that have been opened as a mission opens them.
pub struct ElevationInspection(ElevationFiles);

/// What the files hold.
#[derive(Debug, Serialize)]
pub struct ElevationSummary {
    /// The true width and height of them all, along the axes of the first.
    pub ground_size_m: [f64; 2],
    /// `None` if they have no CRS.
    pub south_west: Option<GeoPoint>,
    /// `None` if they have no CRS.
    pub north_east: Option<GeoPoint>,
    /// Each of them.
    pub files: Vec<ElevationFileInfo>,
}

impl ElevationInspection {
    /// Opens the files. One that has no CRS is taken for a local grid that is nowhere on Earth.
    pub fn open(options: &InspectionOptions, warnings: &mut Vec<InputError>) -> Result<Self, InputError> {
        let keys = ElevationFileSpec {
            name: options.name.clone(),
            ground_classes: options.ground_classes.clone(),
            band: options.band,
            nodata: options.nodata.clone(),
            ..ElevationFileSpec::of(options.files.clone())
        };
        let crs = options.crs.as_deref().map(Crs::parse).transpose()?;
        let reading = ElevationOptions {
            georeference: Georeference { crs, ..Default::default() },
            vertical_unit: options.vertical_unit,
            smoothing: options.smoothing.map(Smoothing),
            is_a_look: true,
        };
        ElevationFiles::read_as(&Located::nowhere(ElevationSpec::from(keys)), reading, warnings).map(Self)
    }

    /// Reads the files through.
    pub fn summary(&self, warnings: &mut Vec<InputError>) -> Result<ElevationSummary, InputError> {
        let mut files = self.0.describe(warnings)?;
        let (crs, mut outline) = (self.0.crs(), self.0.outline());
        outline.retain(|point| point.is_valid());
        let whole = MapRectangle::around(crs.project(outline.iter().copied())).filter(|_| files.len() > 1);
        let ground_size_m =
            whole.map_or(files[0].ground_size_m, |whole| geodesic::size(whole, |points| crs.to_geo(points)));
        let bounds = MapRectangle::around(outline.iter().map(|point| Point2::new(point.lon, point.lat)));
        let corner =
            |corner: Point2<f64>| self.is_on_earth().then_some(GeoPoint { lat: corner.y, lon: corner.x });
        files.iter_mut().filter(|_| !self.is_on_earth()).for_each(|file| file.crs = None);
        Ok(ElevationSummary {
            ground_size_m,
            south_west: bounds.and_then(|bounds| corner(bounds.min)),
            north_east: bounds.and_then(|bounds| corner(bounds.max)),
            files,
        })
    }

    /// All of the ground, no finer than `vertices` along its longer side: for a picture.
    pub fn overview(&self, vertices: usize, warnings: &mut Vec<InputError>) -> Result<World, InputError> {
        let outline: Vec<_> = self.0.outline().into_iter().filter(|point| point.is_valid()).collect();
        let edge = LocalFrame::about(outline.first().copied().unwrap_or_default());
        let extent = MapRectangle::around(outline.iter().map(|&point| edge.to_local(point)));
        let centre = extent.map_or(edge.origin, |extent| edge.to_geo(extent.centre()));
        let resolution =
            extent.map(|extent| (extent.size().max() / vertices as f64).max(self.0.cell_size(centre)));
        let (frame, grid) = elevation::build(&self.0, centre, None, resolution, warnings)?;
        Ok(World::new(frame, Ground::new(grid)))
    }

    /// Whether the files have a CRS.
    fn is_on_earth(&self) -> bool {
        self.0.is_on_earth()
    }

    /// The elevation, in metres, of the ground that a mission would have at a place.
    pub fn elevation_at(&self, place: GeoPoint, warnings: &mut Vec<InputError>) -> Result<f64, InputError> {
        if !self.is_on_earth() {
            return Err(InputError::new("without a CRS, the file has no latitude and longitude").help(
                "give --crs EPSG:CODE, or give the point in the file's own coordinates with --x and --y",
            ));
        }
        if self.0.covers(on_earth(place)?) {
            return self.ground_at(place, &place.to_string(), warnings);
        }
        Err(InputError::new(format!("{place} is off the terrain"))
            .help(elevation::location_hint(&self.0, place)))
    }

    /// The same, at a point in the coordinates of the first file.
    pub fn elevation_at_xy(&self, x: f64, y: f64, warnings: &mut Vec<InputError>) -> Result<f64, InputError> {
        let (place, what) = (self.0.crs().to_geo(&[Point2::new(x, y)])[0], format!("x {x}, y {y}"));
        if place.is_valid() && self.0.covers(place) {
            return self.ground_at(place, &what, warnings);
        }
        let spans =
            MapRectangle::around(self.0.crs().project(self.0.outline())).map(|MapRectangle { min, max }| {
                format!("it spans x {:.3} to {:.3} and y {:.3} to {:.3}", min.x, max.x, min.y, max.y)
            });
        Err(InputError::new(format!("{what} is off the terrain")).help(spans.unwrap_or_default()))
    }

    /// Builds the ground of a mission that starts at `place`, and so has a vertex there.
    fn ground_at(
        &self,
        place: GeoPoint,
        what: &str,
        warnings: &mut Vec<InputError>,
    ) -> Result<f64, InputError> {
        let wanted =
            MapRectangle::centred(Point2::origin(), Vector2::repeat(2.0 * self.0.margin_for_a_look(place)));
        let (frame, grid) = elevation::build(&self.0, place, Some(wanted), None, warnings)?;
        let height =
            elevation::height_at_origin(grid.heights(), grid.size()[0], grid.area().min, grid.spacing());
        height.map(|height| frame.elevation_m + f64::from(height)).ok_or_else(|| {
            InputError::new(format!("there is no data at {what}")).help(
                "it is in a hole too large to fill or beyond the edge of the data, and so out of bounds",
            )
        })
    }
}

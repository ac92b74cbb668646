//! The elevation files of a site, of whatever kinds, as one source of heights.

use std::path::{Path, PathBuf};

use config::{InputError, Located};
use gdal::Dataset;
use nalgebra::Point2;
use world::{GeoPoint, LocalFrame, MapRectangle};

use super::cloud::{PointCloudFile, PointCloudSet};
use super::opening::ElevationOpenContext;
use super::tile::ElevationTile;
use super::tiles::ElevationTiles;
use super::tin::Tin;
use super::{
    ElevationFileInfo, ElevationOptions, ElevationSpec, HeightLattice, HeightSource, HeightSurface,
    Smoothing, holes, landxml, polygons, smoothing,
};
use crate::crs::Crs;
use crate::georeference::Georeference;
use crate::vertical::Datum;
use crate::warp::InterpolatedTransform;
use crate::{LengthUnit, gis, xyz};

/// Where files overlap, the first counts.
pub(crate) struct ElevationFiles {
    groups: Vec<FileGroup>,
    /// For each group, its first file and the datum that its files state.
    datums: Vec<(PathBuf, Option<Datum>)>,
    /// The first file's.
    crs: Crs,
    is_adrift: bool,
    smoothing: Option<Smoothing>,
    largest_hole: Option<f64>,
}

/// Files of one kind that follow each other, and are read together so that no seam shows.
enum FileGroup {
    Tiles(ElevationTiles),
    Clouds(PointCloudSet),
    Tin(Tin),
}

impl ElevationFiles {
    /// Opens the files of a mission. `vertical_unit` overrides what they say.
    pub fn open(
        spec: &Located<ElevationSpec>,
        georeference: &Georeference,
        vertical_unit: Option<LengthUnit>,
        smoothing: Option<Smoothing>,
        warnings: &mut Vec<InputError>,
    ) -> Result<Self, InputError> {
        let reading = ElevationOptions {
            georeference: georeference.clone(),
            vertical_unit,
            smoothing,
            is_a_look: false,
        };
        Self::read_as(spec, reading, warnings).map_err(|error| error.or_at(&spec.place))
    }

    pub fn read_as(
        spec: &Located<ElevationSpec>,
        reading: ElevationOptions,
        warnings: &mut Vec<InputError>,
    ) -> Result<Self, InputError> {
        let (keys, smoothing) = (spec.keys(), reading.smoothing);
        let mut opening =
            ElevationOpenContext { keys: &keys, reading, warnings, is_adrift: false, datum: None };
        let mut groups: Vec<FileGroup> = Vec::new();
        let (mut crs, mut datums) = (None, Vec::<(PathBuf, Option<Datum>)>::new());
        for paths in keys.paths(&spec.place)? {
            let open = |path: &PathBuf| Ok((FileGroup::open(path, &mut opening)?, opening.datum.take()));
            let (opened, stated): (Vec<_>, Vec<_>) =
                paths.iter().map(open).collect::<Result<_, InputError>>()?;
            check_side_by_side(&paths, &opened)?;
            for ((group, datum), path) in opened.into_iter().zip(stated).zip(paths) {
                crs.get_or_insert_with(|| group.crs().clone());
                let is_alike = match (datums.last().and_then(|(_, last)| last.as_ref()), &datum) {
                    (Some(last), Some(own)) => last.is_same_as(own),
                    (last, own) => last.is_none() && own.is_none(),
                };
                match (groups.last_mut().filter(|_| is_alike), group) {
                    (Some(FileGroup::Tiles(tiles)), FileGroup::Tiles(more)) => tiles.tiles.extend(more.tiles),
                    (Some(FileGroup::Clouds(clouds)), FileGroup::Clouds(more)) => {
                        clouds.clouds.extend(more.clouds)
                    }
                    (_, group) => {
                        groups.push(group);
                        datums.push((path, datum));
                    }
                }
            }
        }
        let crs = crs.expect("`paths` names at least one file");
        let largest_hole = keys.largest_hole.map(|size| *size);
        Ok(Self { groups, datums, crs, is_adrift: opening.is_adrift, smoothing, largest_hole })
    }

    /// The first file's.
    pub fn crs(&self) -> &Crs {
        &self.crs
    }

    pub fn is_on_earth(&self) -> bool {
        !self.is_adrift
    }

    pub fn describe(&self, warnings: &mut Vec<InputError>) -> Result<Vec<ElevationFileInfo>, InputError> {
        let mut descriptions = Vec::new();
        for group in &self.groups {
            match group {
                FileGroup::Tiles(tiles) => descriptions.extend(tiles.describe(warnings)?),
                FileGroup::Clouds(clouds) => descriptions.extend(clouds.describe(warnings)?),
                FileGroup::Tin(tin) => descriptions.push(tin.describe()),
            }
        }
        Ok(descriptions)
    }

    /// A mission's default margin, or less where the cells are tiny; but all that filling and smoothing draw on.
    pub fn margin_for_a_look(&self, near: GeoPoint) -> f64 {
        let (cell, smoothing) = (self.cell_size(near), self.smoothing.map_or(0.0, |radius| *radius));
        (600.0 * cell).min(300.0).max(self.widest_filled(near) + smoothing + 5.0 * cell)
    }

    /// A cloud bridges its own gaps, and those of a TIN are meant.
    fn widest_filled(&self, near: GeoPoint) -> f64 {
        const DEFAULT_METRES: f64 = 10.0;
        const DEFAULT_CELLS: f64 = 3.0;
        let cell = self.groups.iter().find_map(|group| match group {
            FileGroup::Tiles(tiles) => Some(tiles.widest_cell(near)),
            _ => None,
        });
        match cell {
            // The ground is missing up to the centres of the cells round a hole, so a cell wider than it.
            Some(cell) if self.largest_hole != Some(0.0) => {
                self.largest_hole.unwrap_or(DEFAULT_METRES.max(DEFAULT_CELLS * cell)) + cell
            }
            _ => self.largest_hole.unwrap_or(0.0),
        }
    }

    /// The first file that states a datum, and that datum. The other files' heights are converted to it.
    fn reference(&self) -> Option<(&Path, &Datum)> {
        self.datums.iter().find_map(|(path, datum)| Some((path.as_path(), datum.as_ref()?)))
    }

    /// What to add to the heights of a group over an area, as the x of a warp. `None` if nothing.
    fn shift(
        &self,
        group: usize,
        frame: &LocalFrame,
        area: MapRectangle,
    ) -> Result<Option<InterpolatedTransform>, InputError> {
        let (path, own) = &self.datums[group];
        let Some((first, datum)) = self.reference() else { return Ok(None) };
        // A file that states none counts from the sea, which is close to any datum but the ellipsoid.
        if own.as_ref().map_or(!datum.is_ellipsoid, |own| own.is_same_as(datum)) {
            return Ok(None);
        }
        let mut is_known = false;
        let shift = InterpolatedTransform::new(area, |points| {
            let places: Vec<GeoPoint> = points.iter().map(|point| frame.to_geo(*point)).collect();
            let heights = own.as_ref().and_then(|own| own.heights_above(datum, &places));
            is_known = heights.is_some();
            heights.into_iter().flatten().map(|height| Point2::new(height, 0.0)).collect()
        });
        let own = own.as_ref().map_or("a datum that it does not state", |own| &own.name);
        is_known.then_some(Some(shift)).ok_or_else(|| {
            InputError::new(format!("the heights of {} count from {}, and those of {} from {own}; PROJ cannot convert between them", first.display(), datum.name, path.display()))
                .help("convert one file, after `projsync` if PROJ lacks a grid; or give each file its datum with `gdal_edit -a_srs`. If they do agree, give a `site.crs` with a datum, such as `EPSG:32616+5703`")
        })
    }

    fn sources(&self) -> impl Iterator<Item = &dyn HeightSource> {
        self.groups.iter().map(FileGroup::source)
    }
}

impl FileGroup {
    /// A file's content tells its kind, whatever it is called.
    fn open(path: &Path, opening: &mut ElevationOpenContext) -> Result<Self, InputError> {
        let head = gis::head(path);
        if head.starts_with(b"LASF") {
            return Ok(Self::Clouds(PointCloudSet::of(PointCloudFile::open(path, opening)?, opening.keys)));
        }
        if config::decode_text(&head).contains("<LandXML") {
            return landxml::open(path, opening).map(Self::Tin);
        }
        let has_layers = |dataset: &Dataset| dataset.layer_count() > 0;
        let is_table = ["csv", "dat", "txt"].contains(&gis::extension(path).as_str());
        match crate::datasets::open_raster(path)
            .or_else(|error| if is_table { xyz::open(path) } else { Err(error) })
        {
            Ok(dataset) => {
                let (is_smoothed, is_a_look) =
                    (opening.reading.smoothing.is_some(), opening.reading.is_a_look);
                Ok(Self::Tiles(ElevationTiles {
                    tiles: vec![ElevationTile::open(path, dataset, opening)?],
                    is_smoothed,
                    is_a_look,
                }))
            }
            Err(error) => {
                let dataset = crate::datasets::open_vector(path).ok().filter(has_layers).ok_or(error)?;
                polygons::open(path, &dataset, opening).map(Self::Tin)
            }
        }
    }

    fn source(&self) -> &dyn HeightSource {
        match self {
            Self::Tiles(tiles) => tiles,
            Self::Clouds(clouds) => clouds,
            Self::Tin(tin) => tin,
        }
    }

    fn crs(&self) -> &Crs {
        match self {
            Self::Tiles(tiles) => &tiles.tiles[0].raster.crs,
            Self::Clouds(clouds) => &clouds.clouds[0].footprint.crs,
            Self::Tin(tin) => &tin.footprint.crs,
        }
    }
}

/// A folder may hold a surface model or a canopy beside the ground, and their names must not choose between them.
fn check_side_by_side(paths: &[PathBuf], files: &[FileGroup]) -> Result<(), InputError> {
    let is_raster = |file: &&FileGroup| matches!(file, FileGroup::Tiles(_));
    let rasters: Vec<_> = paths.iter().zip(files).filter(|(_, file)| is_raster(file)).collect();
    for (path, file) in paths.iter().zip(files) {
        let outline = file.crs().project(file.source().outline());
        let centre = MapRectangle::around(outline).map_or(Point2::origin(), MapRectangle::centre);
        let centre = file.crs().to_geo(&[centre])[0];
        if let Some((other, _)) =
            rasters.iter().find(|(other, raster)| *other != path && raster.source().covers(centre))
        {
            return Err(InputError::new(format!(
                "{} and {} cover the same ground",
                other.display(),
                path.display()
            ))
            .help("name the one that holds the ground's heights, or list both with the better first"));
        }
    }
    Ok(())
}

impl HeightSource for ElevationFiles {
    fn outline(&self) -> Vec<GeoPoint> {
        self.sources().flat_map(HeightSource::outline).collect()
    }

    fn covers(&self, point: GeoPoint) -> bool {
        self.sources().any(|source| source.covers(point))
    }

    fn cell_size(&self, near: GeoPoint) -> f64 {
        self.sources().map(|source| source.cell_size(near)).fold(f64::INFINITY, f64::min)
    }

    fn read(
        &self,
        frame: &LocalFrame,
        area: MapRectangle,
        resolution: f64,
        warnings: &mut Vec<InputError>,
    ) -> Result<Box<dyn HeightSurface>, InputError> {
        let read = |(group, source): (usize, &dyn HeightSource)| {
            let is_under = MapRectangle::around(
                source
                    .outline()
                    .into_iter()
                    .filter(|place| place.is_valid())
                    .map(|place| frame.to_local(place)),
            )
            .is_some_and(|own| own.intersection(area).is_some())
                || source.covers(frame.to_geo(area.centre()));
            let shift = if is_under { self.shift(group, frame, area)? } else { None };
            Ok((source.read(frame, area, resolution, warnings)?, shift))
        };
        Ok(Box::new(LayeredSurfaces(
            self.sources().enumerate().map(read).collect::<Result<_, InputError>>()?,
        )))
    }

    fn datum(&self) -> Option<&Datum> {
        self.reference().map(|(_, datum)| datum)
    }

    fn mend(&self, lattice: &mut HeightLattice, frame: &LocalFrame, warnings: &mut Vec<InputError>) {
        let widest = self.widest_filled(frame.to_geo(lattice.corner));
        let filled = holes::fill(&mut lattice.heights, lattice.columns, widest / lattice.spacing);
        if let Some(largest) = filled.iter().max_by_key(|hole| hole.vertices) {
            let area = filled.iter().map(|hole| hole.vertices).sum::<usize>() as f64
                * lattice.spacing
                * lattice.spacing;
            let holes = if filled.len() == 1 { "1 hole".into() } else { format!("{} holes", filled.len()) };
            let mut message = format!("filled {holes} in the elevation data, {area:.0} m² in all");
            if self.is_on_earth() {
                let place = frame.to_geo(lattice.corner + largest.centre * lattice.spacing);
                message += &format!("; the largest is at {place}");
            }
            warnings.push(
                InputError::new(message)
                    .help("to keep holes out of bounds, write `elevation: {file: FILE, largest_hole: 0}`"),
            );
        }
        if let Some(radius) = self.smoothing.filter(|radius| **radius > 0.0) {
            smoothing::smooth(&mut lattice.heights, lattice.columns, *radius / lattice.spacing);
        }
    }
}

/// Surfaces, each with the shift of its datum. The first that has a height counts.
struct LayeredSurfaces(Vec<(Box<dyn HeightSurface>, Option<InterpolatedTransform>)>);

impl HeightSurface for LayeredSurfaces {
    fn elevation(&self, point: Point2<f64>) -> f64 {
        self.0
            .iter()
            .map(|(surface, shift)| {
                surface.elevation(point) + shift.as_ref().map_or(0.0, |shift| shift.apply(point).x)
            })
            .find(|height| !height.is_nan())
            .unwrap_or(f64::NAN)
    }

    fn sharpest_crease(&self) -> f64 {
        self.0.iter().map(|(surface, _)| surface.sharpest_crease()).fold(0.0, f64::max)
    }
}

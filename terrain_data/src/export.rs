//! A world as ordinary GIS files, in the UTM zone of its origin.

use std::path::{Path, PathBuf};

use config::InputError;
use gdal::errors::Result as GdalResult;
use gdal::raster::{Buffer, ColorEntry, ColorTable, GdalType, RasterCreationOptions};
use gdal::spatial_ref::SpatialRef;
use gdal::vector::{
    Feature, FieldValue, LayerAccess, LayerOptions, OGRFieldType, OGRwkbGeometryType, ToGdal,
};
use gdal::{Dataset, DriverManager, Metadata};
use geo::{Geometry, MapCoords, coord};
use indexmap::IndexMap;
use nalgebra::{Point2, Vector2};
use world::cover::GroundCover;
use world::objects::{Object, ObjectClass};
use world::{GeoPoint, MapRectangle, World, ZoneRule};

use crate::crs::Crs;
use crate::gis;
use crate::layers::LayerOutline;
use crate::warp::InterpolatedTransform;

/// What is written, in order.
pub const FILES: [&str; 4] = ["elevation.tif", "surfaces.tif", "soils.tif", "features.gpkg"];

struct GisExport<'a> {
    world: &'a World,
    reference: SpatialRef,
    map_from_local: InterpolatedTransform,
    local_from_map: InterpolatedTransform,
    /// In the map's coordinates, in whole cells.
    extent: MapRectangle,
    cell: f64,
}

/// Writes [`FILES`] into a folder, with rasters of this `cell` size.
pub(crate) fn write(
    world: &World,
    outlines: &[LayerOutline],
    folder: &Path,
    cell: f64,
) -> Result<Vec<PathBuf>, InputError> {
    let export = GisExport::new(world, cell)?;
    let paths = FILES.map(|name| folder.join(name));
    let write = || -> GdalResult<()> {
        export.elevation(&paths[0])?;
        export.cover(&paths[1], &paths[2])?;
        export.features(&paths[3], outlines)
    };
    std::fs::create_dir_all(folder)
        .map_err(|error| InputError::new(format!("cannot make {}: {error}", folder.display())))?;
    write().map_err(|error| {
        InputError::new(format!("cannot write to {}: {}", folder.display(), gis::cause(&error)))
    })?;
    Ok(paths.into())
}

/// Writes a GeoTIFF with a band for each of the `names`. `value` gets the index of the band, and a local point.
pub fn write_bands(
    world: &World,
    path: &Path,
    cell: f64,
    names: &[&str],
    value: impl Fn(usize, Point2<f64>) -> Option<f32>,
) -> Result<(), InputError> {
    let mut descriptions = names.iter();
    let describe =
        |band: &mut gdal::raster::RasterBand| band.set_description(descriptions.next().unwrap_or(&""));
    let written = GisExport::new(world, cell)?.raster(path, names.len(), -9999.0, describe, value);
    written
        .map_err(|error| InputError::new(format!("cannot write {}: {}", path.display(), gis::cause(&error))))
}

fn utm_code(GeoPoint { lat, lon }: GeoPoint) -> u32 {
    /// The polar grids are numbered as a 61st zone.
    const POLAR: u32 = 61;
    let zone = if (-80.0..=84.0).contains(&lat) { ((lon + 180.0) / 6.0) as u32 % 60 + 1 } else { POLAR };
    zone + if lat >= 0.0 { 32_600 } else { 32_700 }
}

impl<'a> GisExport<'a> {
    fn new(world: &'a World, cell: f64) -> Result<Self, InputError> {
        const MOST_CELLS: f64 = 200e6;
        let (code, frame, area) = (utm_code(world.frame.origin), world.frame, world.ground.base().area());
        if area.size().product() / (cell * cell) > MOST_CELLS {
            return Err(InputError::new(format!(
                "at {cell} m the rasters would have over 200 million cells"
            ))
            .help("raise --resolution"));
        }
        let crs = Crs::parse(&code.to_string())?;
        let map_from_local = InterpolatedTransform::new(area, |points| {
            crs.project(points.iter().map(|&point| frame.to_geo(point)))
        });
        let bounds =
            MapRectangle::around(area.outline(4).map(|point| map_from_local.apply(point))).unwrap_or(area);
        let extent = MapRectangle {
            min: bounds.min.map(|at| (at / cell).floor() * cell),
            max: bounds.max.map(|at| (at / cell).ceil() * cell),
        };
        let local_from_map = InterpolatedTransform::new(extent, |points| {
            crs.to_geo(points).into_iter().map(|place| frame.to_local(place)).collect()
        });

        let reference = SpatialRef::from_epsg(code).map_err(|error| InputError::new(gis::cause(&error)))?;
        Ok(Self { world, reference, map_from_local, local_from_map, extent, cell })
    }

    fn raster<T: GdalType + Copy + Into<f64>>(
        &self,
        path: &Path,
        bands: usize,
        nodata: T,
        mut describe: impl FnMut(&mut gdal::raster::RasterBand) -> GdalResult<()>,
        value: impl Fn(usize, Point2<f64>) -> Option<T>,
    ) -> GdalResult<()> {
        let (MapRectangle { min, max }, cell) = (self.extent, self.cell);
        let [columns, rows] = self.extent.size().map(|side| (side / cell).round() as usize).into();
        let options = RasterCreationOptions::from_iter(["COMPRESS=DEFLATE", "INTERLEAVE=BAND"]);
        let driver = DriverManager::get_driver_by_name("GTiff")?;
        let mut dataset =
            driver.create_with_band_type_with_options::<T, _>(path, columns, rows, bands, &options)?;
        dataset.set_spatial_ref(&self.reference)?;
        dataset.set_geo_transform(&[min.x, cell, 0.0, max.y, 0.0, -cell])?;
        for index in 0..bands {
            let mut band = dataset.rasterband(index + 1)?;
            band.set_no_data_value(Some(nodata.into()))?;
            describe(&mut band)?;
            for row in 0..rows {
                let centre = |column| {
                    Point2::new(min.x, max.y) + Vector2::new(column as f64 + 0.5, -(row as f64) - 0.5) * cell
                };
                let values = (0..columns)
                    .map(|column| value(index, self.local_from_map.apply(centre(column))).unwrap_or(nodata));
                band.write(
                    (0, row as isize),
                    (columns, 1),
                    &mut Buffer::new((columns, 1), values.collect()),
                )?;
            }
        }
        dataset.close()
    }

    fn elevation(&self, path: &Path) -> GdalResult<()> {
        let World { ground, frame, .. } = self.world;
        self.raster(
            path,
            1,
            -9999.0,
            |_| Ok(()),
            |_, point| Some((ground.at(point)?.height + frame.elevation_m) as f32),
        )
    }

    /// Each value's name is in the band's metadata.
    fn cover(&self, surfaces: &Path, soils: &Path) -> GdalResult<()> {
        let World { ground, cover, .. } = self.world;
        let describe_surfaces = |band: &mut gdal::raster::RasterBand| {
            let mut palette = ColorTable::default();
            for (index, surface) in cover.surfaces.iter().enumerate() {
                let [red, green, blue] = surface.colours[0].map(|light| (light.sqrt() * 255.0) as i16).into();
                palette.set_color_entry(index as u16, &ColorEntry::rgba(red, green, blue, 255));
                band.set_metadata_item(&format!("CLASS_{index}"), &surface.name, "")?;
            }
            band.set_color_table(&palette);
            Ok(())
        };
        self.raster(surfaces, 1, u8::MAX, describe_surfaces, |_, point| {
            ground.at(point).map(|_| cover.surface_map.at(point))
        })?;
        let describe_soils = |band: &mut gdal::raster::RasterBand| {
            let mut soils = cover.soils.iter().enumerate();
            soils.try_for_each(|(index, soil)| {
                band.set_metadata_item(&format!("CLASS_{index}"), &soil.name, "")
            })
        };
        self.raster(soils, 1, GroundCover::RIGID, describe_soils, |_, point| {
            ground.at(point).map(|_| cover.soil_map.at(point))
        })
    }

    fn features(&self, path: &Path, outlines: &[LayerOutline]) -> GdalResult<()> {
        let mut dataset = DriverManager::get_driver_by_name("GPKG")?.create_vector_only(path)?;
        let mut transaction = dataset.start_transaction()?;
        let text = |text: &str| Some(FieldValue::StringValue(text.into()));

        let is_a_point = |object: &&Object| {
            !matches!(
                object.class,
                ObjectClass::Building | ObjectClass::Wall | ObjectClass::Fence | ObjectClass::Water
            )
        };
        let objects = self.world.scenery.all().into_iter().filter(is_a_point).map(|object| {
            let (foot, height) =
                (object.pose.translation, f64::from(object.mesh.bounds().max.z) * object.scale);
            let values = vec![
                text(&object.class.to_string()),
                object.name.as_deref().and_then(text),
                Some(FieldValue::RealValue(height)),
            ];
            (geo::Point::new(foot.x, foot.y).into(), values)
        });
        self.layer(&mut transaction, "objects", &["class", "name", "height_m"], objects.collect())?;

        let zones = self.world.zones.iter().map(|zone| {
            let limit = if let ZoneRule::SpeedLimit(limit) = zone.rule {
                Some(FieldValue::RealValue(limit))
            } else {
                None
            };
            let rule = text(if limit.is_some() { "speed_zone" } else { "no_go" });
            let [floor, ceiling] =
                [zone.scope.floor, zone.scope.ceiling].map(|it| it.map(FieldValue::RealValue));
            let binds = text(&zone.scope.binds.join(", "));
            (zone.polygon().clone().into(), vec![text(&zone.name), rule, limit, floor, ceiling, binds])
        });
        let fields = ["name", "rule", "limit_m_s", "floor_m", "ceiling_m", "binds"];
        self.layer(&mut transaction, "zones", &fields, zones.collect())?;

        let mut by_name: IndexMap<String, Vec<_>> = IndexMap::new();
        for (kind, geometry) in outlines {
            let shape = match geometry {
                Geometry::Polygon(_) => "areas",
                Geometry::LineString(_) => "lines",
                _ => continue,
            };
            by_name.entry(format!("{kind}_{shape}")).or_default().push((geometry.clone(), Vec::new()));
        }
        by_name.into_iter().try_for_each(|(name, rows)| self.layer(&mut transaction, &name, &[], rows))?;
        transaction.commit()?;
        dataset.close()
    }

    /// A field whose name ends in a unit holds numbers.
    fn layer(
        &self,
        dataset: &mut Dataset,
        name: &str,
        fields: &[&str],
        rows: Vec<(Geometry, Vec<Option<FieldValue>>)>,
    ) -> GdalResult<()> {
        let ty = match rows.first() {
            None => return Ok(()),
            Some((Geometry::Point(_), _)) => OGRwkbGeometryType::wkbPoint,
            Some((Geometry::LineString(_), _)) => OGRwkbGeometryType::wkbLineString,
            Some(_) => OGRwkbGeometryType::wkbPolygon,
        };
        let layer =
            dataset.create_layer(LayerOptions { name, srs: Some(&self.reference), ty, options: None })?;
        let kind =
            |field: &str| if field.contains("_m") { OGRFieldType::OFTReal } else { OGRFieldType::OFTString };
        layer.create_defn_fields(&fields.iter().map(|&field| (field, kind(field))).collect::<Vec<_>>())?;
        for (geometry, values) in rows {
            let mut feature = Feature::new(layer.defn())?;
            let on_map = geometry.map_coords(|at| {
                let point = self.map_from_local.apply(Point2::new(at.x, at.y));
                coord! { x: point.x, y: point.y }
            });
            feature.set_geometry(on_map.to_gdal()?)?;
            for (index, value) in values.iter().enumerate() {
                value.iter().try_for_each(|value| feature.set_field(index, value))?;
            }
            feature.create(&layer)?;
        }
        Ok(())
    }
}

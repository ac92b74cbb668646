//! GIS files for tests, made with GDAL.

use std::path::PathBuf;

use config::{InputError, Located, YamlDocument};
use gdal::raster::Buffer;
use gdal::spatial_ref::SpatialRef;
use gdal::{Dataset, DriverManager};
use nalgebra::Point2;
use rand::RngExt;
use world::{GeoPoint, LocalFrame, World};

use crate::crs::Crs;
use crate::{Site, SiteSpec};

pub const HILL_TOP: GeoPoint = GeoPoint { lat: 35.1, lon: -79.1 };

/// A lopsided hill, so that a turn, a mirror or a shift of half a cell shows.
pub fn hill(point: Point2<f64>) -> f64 {
    120.0 + 0.1 * point.x - 0.05 * point.y - (point.x * point.x + 2.0 * point.y * point.y) / 2000.0
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A north-up GeoTIFF of 200 x 200 square cells round [`HILL_TOP`], of `value` at local metres.
    pub fn raster(&self, name: &str, crs: &str, cell: f64, value: impl Fn(Point2<f64>) -> f64) -> Dataset {
        let centre = Crs::parse(crs).unwrap().project([HILL_TOP])[0];
        let transform = [centre.x - 100.3 * cell, cell, 0.0, centre.y + 99.6 * cell, 0.0, -cell];
        self.raster_at(name, crs, transform, HILL_TOP, value)
    }

    pub fn raster_at(
        &self,
        name: &str,
        crs: &str,
        transform: [f64; 6],
        about: GeoPoint,
        value: impl Fn(Point2<f64>) -> f64,
    ) -> Dataset {
        const SIDE: usize = 200;
        let centres = (0..SIDE * SIDE).map(|index| {
            let (column, row) = ((index % SIDE) as f64 + 0.5, (index / SIDE) as f64 + 0.5);
            Point2::from(
                [0, 3].map(|axis| transform[axis] + column * transform[axis + 1] + row * transform[axis + 2]),
            )
        });
        let places = Crs::parse(crs).unwrap().to_geo(&centres.collect::<Vec<_>>());
        let values =
            places.into_iter().map(|place| value(LocalFrame::about(about).to_local(place)) as f32).collect();
        let driver = DriverManager::get_driver_by_name("GTiff").unwrap();
        let mut dataset = driver.create_with_band_type::<f32, _>(self.path(name), SIDE, SIDE, 1).unwrap();
        dataset.set_geo_transform(&transform).unwrap();
        dataset.set_spatial_ref(&SpatialRef::from_definition(crs).unwrap()).unwrap();
        dataset
            .rasterband(1)
            .unwrap()
            .write((0, 0), (SIDE, SIDE), &mut Buffer::new((SIDE, SIDE), values))
            .unwrap();
        dataset
    }

    /// The world round [`HILL_TOP`] of a `site` block, and its warnings; or the errors.
    pub fn build(&self, site: &str) -> Result<(World, String), String> {
        self.build_at(site, HILL_TOP)
    }

    /// Builds on an elevation file with a few bytes changed, mostly near its ends, where the lengths and tables are.
    /// Some builds must succeed and some not, and none may panic. `FUZZ_ROUNDS=50` tries fifty times as many.
    pub fn build_on_damaged(&self, name: &str) {
        let rounds = std::env::var("FUZZ_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
        let (sound, mut random) = (std::fs::read(self.path(name)).unwrap(), world::random::stream(1, name));
        let mut below = |count: usize| random.random_range(0..count.min(sound.len()) as u32) as usize;
        let mut outcomes = std::collections::BTreeSet::new();
        for _ in 0..40 * rounds {
            let mut bytes = sound.clone();
            for _ in 0..=below(3) {
                let at = [below(600), below(600), sound.len() - 1 - below(400), below(sound.len())][below(4)];
                bytes[at] = [0, 0x7f, 0xff, below(256) as u8][below(4)];
            }
            std::fs::write(self.path(name), bytes).unwrap();
            outcomes.insert(self.build(&format!("{{elevation: {name}, margin: 10, resolution: 2}}")).is_ok());
        }
        assert_eq!(outcomes.len(), 2, "{name}");
    }

    pub fn build_at(&self, site: &str, about: GeoPoint) -> Result<(World, String), String> {
        let mut warnings = Vec::new();
        let spec =
            YamlDocument::parse(site, &self.path("mission.yaml")).unwrap().decode::<Located<SiteSpec>>();
        let world = spec.and_then(|spec| Site::open(&spec, &mut warnings)?.build(&[about], &mut warnings));
        Ok((
            world.map_err(|errors| errors.to_string())?,
            warnings.iter().map(InputError::to_string).collect(),
        ))
    }
}

//! The `site` block of a mission, and the world that it describes.

use input::{Fault, Faults, Place, Placed, quantity};
use serde::Deserialize;
use world::{Area, GeoPoint, Ground, LocalFrame, World};

use crate::Position;
use crate::elevation::{self, ElevationSpec, Files, Generated, ReliefSpec, Smoothing, Source};
use crate::georeference::{Georeference, LocalGrid};
use crate::length_unit::LengthUnit;

quantity!(Margin: LENGTH, 10.0..=50e3);
quantity!(Resolution: LENGTH, 0.02..=1000.0);

/// Beyond this distance from the origin, in metres, a flat world misplaces things by over half a metre.
const FLAT_EARTH_REACH: f64 = 50e3;

/// The `site` block of a mission.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SiteSpec {
    elevation: Option<Placed<ElevationSpec>>,
    generate: Option<Placed<ReliefSpec>>,
    crs: Option<Placed<String>>,
    local_grid: Option<Placed<LocalGrid>>,
    vertical_unit: Option<LengthUnit>,
    smoothing: Option<Smoothing>,
    origin: Option<Placed<Position>>,
    margin: Option<Margin>,
    resolution: Option<Resolution>,
}

/// A site whose files have been opened, but not yet read.
pub struct Site {
    spec: SiteSpec,
    place: Place,
    origin: Option<GeoPoint>,
    georeference: Georeference,
    source: Box<dyn Source>,
}

impl Site {
    /// Opens the site's files. What may be wrong but need not be is added to `warnings`.
    pub fn open(spec: &Placed<SiteSpec>, warnings: &mut Vec<Fault>) -> Result<Self, Faults> {
        let origin = spec.origin.as_ref().map(|origin| Position::resolve(origin, None)).transpose()?;
        let georeference = Georeference::new(spec.crs.as_ref(), origin, spec.local_grid.as_ref())?;
        let source: Box<dyn Source> = match (&spec.elevation, &spec.generate, origin) {
            (Some(files), None, _) => {
                Box::new(Files::open(files, &georeference, spec.vertical_unit, spec.smoothing, warnings)?)
            }
            (None, Some(relief), Some(centre)) => Box::new(Generated::new(relief, centre)),
            (None, Some(relief), None) => Err(relief
                .fault("generated ground needs a place on Earth")
                .help("give its centre as `site.origin: {lat, lon}`"))?,
            _ => Err(spec
                .fault("a site needs one source of heights")
                .help("give either `elevation: FILE` or `generate:`"))?,
        };
        Ok(Self { spec: spec.value.clone(), place: spec.place.clone(), origin, georeference, source })
    }

    /// The origin, if the site states one.
    pub fn origin(&self) -> Option<GeoPoint> {
        self.origin
    }

    pub(crate) fn georeference(&self) -> &Georeference {
        &self.georeference
    }

    /// Checks that a point is within the extent of the elevation data. `what` names it in the fault.
    pub fn check_covers(&self, point: &Placed<GeoPoint>, what: &str) -> Result<(), Fault> {
        if self.source.covers(**point) {
            return Ok(());
        }
        let help = elevation::whereabouts(self.source.as_ref(), **point);
        Err(point.fault(format!("{what}, at {}, is off the terrain", **point)).help(help))
    }

    /// Reads the part of the site that is within the margin of the `needed` points, or all of it if there are none.
    ///
    /// Unless the site states its origin, that is the first needed point.
    pub fn build(&self, needed: &[GeoPoint], warnings: &mut Vec<Fault>) -> Result<World, Faults> {
        const DEFAULT_MARGIN: f64 = 300.0;
        let origin = self.origin.or(needed.first().copied()).unwrap_or_else(|| self.source.outline()[0]);
        let needed = Area::around(needed.iter().map(|&point| LocalFrame::about(origin).to_local(point)));
        if needed.is_some_and(|area| area.outline(1).any(|corner| corner.coords.norm() > FLAT_EARTH_REACH)) {
            let fault = self
                .place
                .fault("the mission reaches more than 50 km from its origin, too far for a flat world");
            Err(fault.help("put `site.origin` in the middle of the routes, or split the mission"))?;
        }
        let wanted = needed.map(|area| area.grown(self.spec.margin.map_or(DEFAULT_MARGIN, |margin| *margin)));
        let resolution = self.spec.resolution.map(|resolution| *resolution);
        let built = elevation::build(self.source.as_ref(), origin, wanted, resolution, warnings);
        let (frame, grid) = built.map_err(|fault| fault.or_at(&self.place))?;
        Ok(World::new(frame, Ground::new(grid)))
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::Folder;

    #[test]
    fn generated_ground_depends_on_its_seed_alone() {
        let heights = |seed: u64| {
            let site = format!(
                "{{origin: {{lat: 35.1, lon: -79.1}}, generate: {{size: [90, 60], relief: 8, seed: {seed}}}}}"
            );
            let (world, _) = Folder::new().build(&site).unwrap();
            assert_eq!(world.ground.base().size(), [91, 61]);
            world.ground.base().heights().to_vec()
        };
        assert_eq!(heights(1), heights(1));
        assert_ne!(heights(1), heights(2));
    }
}

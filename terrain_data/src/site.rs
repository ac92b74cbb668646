//! The `site` block of a mission, and the world that it describes.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use config::{InputError, InputErrors, Located, SourceLocation, YamlDocument, did_you_mean, quantity, store};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use world::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle, VerticalDatum, World, WorldEdit};

use crate::elevation::{
    self, ElevationFiles, ElevationSpec, GeneratedTerrain, HeightSource, ReliefSpec, Smoothing,
};
use crate::georeference::{Georeference, LocalGrid};
use crate::layers::library::{self, SoilSpec, SurfaceSpec};
use crate::layers::{LayerBudget, LayerContext, LayerCosts, LayerOutline, LayerSpec, ShapeSpec};
use crate::length_unit::LengthUnit;
use crate::{Position, gazebo_site, packing, vertical};

quantity!(Margin: LENGTH, 10.0..=50e3);
quantity!(GeoidHeight: LENGTH, -120.0..=120.0);
quantity!(Resolution: LENGTH, 0.02..=1000.0);

/// Beyond this distance from the origin, in metres, a flat world misplaces things by over half a metre.
const FLAT_EARTH_REACH: f64 = 50e3;

const FORMAT_VERSION: u32 = 1;
const BUNDLED: &[(&str, &str)] = &[("krc", include_str!("../sites/krc.yaml"))];

/// The `site` block of a mission, or a site file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteSpec {
    /// A site file's, which is checked before decoding.
    #[serde(rename = "version")]
    _version: Option<f64>,
    /// A bundled site, a site file or a Gazebo world, which the other keys change and add to.
    base: Option<Located<String>>,
    elevation: Option<Located<ElevationSpec>>,
    generate: Option<Located<ReliefSpec>>,
    crs: Option<Located<String>>,
    local_grid: Option<Located<LocalGrid>>,
    vertical_unit: Option<LengthUnit>,
    geoid_height: Option<GeoidHeight>,
    smoothing: Option<Smoothing>,
    origin: Option<Located<Position>>,
    margin: Option<Margin>,
    resolution: Option<Resolution>,
    #[serde(default)]
    surfaces: IndexMap<String, SurfaceSpec>,
    #[serde(default)]
    soils: IndexMap<String, SoilSpec>,
    #[serde(default)]
    layers: Vec<Located<LayerSpec>>,
}

impl SiteSpec {
    /// The bundled site of this name, or else the site file at this path.
    pub fn named(name: Located<String>) -> Located<Self> {
        Located { place: name.place.clone(), value: Self { base: Some(name), ..Self::default() } }
    }

    /// The names of the bundled sites.
    pub fn bundled() -> impl Iterator<Item = &'static str> {
        BUNDLED.iter().map(|(name, _)| *name)
    }

    /// With its base, and that one's, taken in.
    pub fn flattened(mut self) -> Result<Self, InputErrors> {
        const MOST_BASES: usize = 8;
        for _ in 0..MOST_BASES {
            let Some(name) = self.base.take() else { return Ok(self) };
            let document = match store::find_bundled("site", &name, BUNDLED) {
                Some(text) => YamlDocument::parse(&text, Path::new(&name.value)),
                None if gazebo_site::is_world(&name.path()) => gazebo_site::site_file(&name.path()),
                None if name.contains(['.', '/', '\\']) => YamlDocument::read(&name.path()),
                None => Err(InputError::new(format!("unknown site `{}`", name.value))
                    .help(did_you_mean(&name, Self::bundled()) + " (or give a site file)")),
            };
            let document = document.map_err(|error| error.or_at(&name.place))?;
            document.expect_version(FORMAT_VERSION)?;
            self = self.over(document.decode()?);
        }
        Err(InputError::new("sites are based on each other in a circle").help("remove one `base`"))?
    }

    fn over(self, base: Self) -> Self {
        let has_heights = self.elevation.is_some() || self.generate.is_some();
        // What says how to read the base's heights does not hold for others.
        let kept = if has_heights { Self::default() } else { base.clone() };
        Self {
            _version: None,
            base: base.base,
            elevation: self.elevation.or(kept.elevation),
            generate: self.generate.or(kept.generate),
            vertical_unit: self.vertical_unit.or(kept.vertical_unit),
            geoid_height: self.geoid_height.or(base.geoid_height),
            smoothing: self.smoothing.or(kept.smoothing),
            crs: self.crs.or(kept.crs),
            local_grid: self.local_grid.or(base.local_grid),
            origin: self.origin.or(base.origin),
            margin: self.margin.or(base.margin),
            resolution: self.resolution.or(base.resolution),
            surfaces: base.surfaces.into_iter().chain(self.surfaces).collect(),
            soils: base.soils.into_iter().chain(self.soils).collect(),
            layers: [base.layers, self.layers].concat(),
        }
    }
}

/// A site whose files have been opened, but not yet read.
pub struct Site {
    spec: SiteSpec,
    place: SourceLocation,
    georeference: Georeference,
    /// `None` for files, while what was read from them is recalled.
    source: Option<Box<dyn HeightSource>>,
    budget: LayerBudget,
    /// How far beyond the ground a vehicle can get, in metres.
    range: Cell<f64>,
}

impl Site {
    /// Opens the site's files. What may be wrong but need not be is added to `warnings`.
    pub fn open(spec: &Located<SiteSpec>, warnings: &mut Vec<InputError>) -> Result<Self, InputErrors> {
        let flattened = spec.value.clone().flattened()?;
        let spec = Located { value: flattened, place: spec.place.clone() };
        let origin = spec.origin.as_ref().map(|origin| Position::resolve(origin, None)).transpose()?;
        let crs = spec.crs.as_ref().filter(|_| !store::is_recalling());
        let mut georeference = Georeference::new(crs, origin, spec.local_grid.as_ref())?;
        let source: Option<Box<dyn HeightSource>> = match (&spec.elevation, &spec.generate, origin) {
            (Some(_), None, _) if store::is_recalling() => None,
            (Some(files), None, _) => Some(Box::new(ElevationFiles::open(
                files,
                &georeference,
                spec.vertical_unit,
                spec.smoothing,
                warnings,
            )?)),
            (None, Some(relief), Some(centre)) => Some(Box::new(GeneratedTerrain::new(relief, centre))),
            (None, Some(relief), None) => Err(relief
                .error("generated ground needs a place on Earth")
                .help("give its centre as `site.origin: {lat, lon}`"))?,
            _ => Err(spec
                .error("a site needs one source of heights")
                .help("give either `elevation: FILE` or `generate:`"))?,
        };
        georeference.surround(source.iter().flat_map(|source| source.outline()));
        Ok(Self {
            spec: spec.value,
            place: spec.place,
            georeference,
            source,
            budget: LayerBudget::default(),
            range: Cell::new(0.0),
        })
    }

    /// Makes zones count up to this many metres beyond the ground, since a craft can fly there.
    pub fn keep_zones_within(&self, range: f64) {
        self.range.set(range.min(4.0 * FLAT_EARTH_REACH));
    }

    /// Where a zone counts, on a world built from this site.
    pub fn area_of_zones(&self, world: &World) -> MapRectangle {
        world.ground.base().area().grown(self.range.get())
    }

    /// Whether it gives its own geoid.
    pub fn states_geoid(&self) -> bool {
        self.spec.geoid_height.is_some()
    }

    fn context<'a>(&'a self, world: &'a World, warnings: &'a mut Vec<InputError>) -> LayerContext<'a> {
        LayerContext {
            world,
            georeference: &self.georeference,
            warnings,
            budget: &self.budget,
            reach: self.range.get(),
            outlines: None,
        }
    }

    /// The origin, if the site states one.
    pub fn origin(&self) -> Option<GeoPoint> {
        self.georeference.origin
    }

    pub(crate) fn georeference(&self) -> &Georeference {
        &self.georeference
    }

    /// Checks that a point is within the extent of the elevation data. `what` names it in the error.
    pub fn check_covers(&self, point: &Located<GeoPoint>, what: &str) -> Result<(), InputError> {
        let Some(source) = self.source.as_deref().filter(|source| !source.covers(**point)) else {
            return Ok(());
        };
        let help = elevation::location_hint(source, **point);
        Err(point.error(format!("{what}, at {}, is off the terrain", **point)).help(help))
    }

    /// Reads the part of the site that is within the margin of the `needed` points, or all of it if there are none.
    ///
    /// Unless the site states its origin, that is the first needed point.
    pub fn build(&self, needed: &[GeoPoint], warnings: &mut Vec<InputError>) -> Result<World, InputErrors> {
        self.lay_out(self.bare_ground(needed, warnings)?, None, warnings)
    }

    /// What its layers have used of the limits so far.
    pub fn costs(&self) -> LayerCosts {
        self.budget.spent()
    }

    /// Goes on from the [`Self::costs`] of an equal site, whose world is used in place of building one.
    pub fn restore_costs(&self, costs: LayerCosts) {
        self.budget.reset(costs);
    }

    /// All that [`Self::build`] depends on, beside the content of its files. Equal keys give equal worlds.
    pub fn cache_key(&self, needed: &[GeoPoint]) -> Option<String> {
        let source = self.source.as_deref()?;
        let (origin, wanted) = self.window(source, needed).ok()?;
        let area = elevation::known_area(source, &LocalFrame::about(origin), wanted)?;
        Some(format!("{:?}", (&self.spec, self.range.get(), origin, area)))
    }

    /// Builds the site, and writes it into a folder as GeoTIFF and GeoPackage, at `resolution` or the ground's own.
    pub fn export(
        &self,
        folder: &Path,
        resolution: Option<f64>,
        warnings: &mut Vec<InputError>,
    ) -> Result<Vec<PathBuf>, InputErrors> {
        let mut outlines = Vec::new();
        let world = self.lay_out(self.bare_ground(&[], warnings)?, Some(&mut outlines), warnings)?;
        Ok(crate::export::write(
            &world,
            &outlines,
            folder,
            resolution.unwrap_or(world.ground.base().spacing()),
        )?)
    }

    /// Reads a layer that is to be laid down later, on a world built from this site.
    pub fn prepare(
        &self,
        layer: &Located<LayerSpec>,
        world: &World,
        warnings: &mut Vec<InputError>,
    ) -> Result<WorldEdit, InputError> {
        LayerSpec::prepare(layer, &mut self.context(world, warnings))
    }

    /// Reads shapes into the local metres of a world built from this site: those on its ground.
    pub fn shapes(
        &self,
        shape: &ShapeSpec,
        world: &World,
        warnings: &mut Vec<InputError>,
    ) -> Result<Vec<geo::Geometry>, InputError> {
        shape.read("place", &mut LayerContext { reach: 0.0, ..self.context(world, warnings) })
    }

    /// The same for a zone, which counts wherever a vehicle can go.
    pub fn zone(
        &self,
        shape: &ShapeSpec,
        world: &World,
        warnings: &mut Vec<InputError>,
    ) -> Result<Vec<geo::Geometry>, InputError> {
        shape.read("zone", &mut self.context(world, warnings))
    }

    fn lay_out(
        &self,
        mut world: World,
        mut outlines: Option<&mut Vec<LayerOutline>>,
        warnings: &mut Vec<InputError>,
    ) -> Result<World, InputErrors> {
        library::stock(&mut world.cover, &self.spec.surfaces, &self.spec.soils)
            .map_err(|error| error.or_at(&self.place))?;
        let mut errors = InputErrors::default();
        self.budget.reset(LayerCosts::default());
        for layer in self.spec.layers.iter().take_while(|_| !self.budget.is_overdrawn()) {
            let mut context =
                LayerContext { outlines: outlines.as_deref_mut(), ..self.context(&world, warnings) };
            if let Some(edit) = errors.keep(LayerSpec::prepare(layer, &mut context)) {
                edit.apply(&mut world);
            }
        }
        std::sync::Arc::make_mut(&mut world.scenery).compact();
        errors.or_value(Some(world))
    }

    fn bare_ground(&self, needed: &[GeoPoint], warnings: &mut Vec<InputError>) -> Result<World, InputErrors> {
        let mut read = || self.heights(needed, warnings);
        let (frame, grid) = match self.spec.generate {
            Some(_) => read()?,
            None => store::packed("elevation", read, packing::pack_ground, packing::unpack_ground)?,
        };
        let read = || {
            let stated = self.source.as_deref().and_then(HeightSource::datum);
            vertical::of_site(stated, frame.origin, self.spec.geoid_height.map(|height| *height))
                .map_err(|error| error.or_at(&self.place))
        };
        // Version 1 knew no geoid.
        let datum = if store::recalls_version_1() {
            VerticalDatum::default()
        } else {
            store::value("vertical datum", read)?
        };
        Ok(World { datum, ..World::new(frame, Ground::new(grid)) })
    }

    fn heights(
        &self,
        needed: &[GeoPoint],
        warnings: &mut Vec<InputError>,
    ) -> Result<(LocalFrame, HeightGrid), InputError> {
        let source = self.source.as_deref().expect("heights that are recalled are not read");
        let (origin, wanted) = self.window(source, needed)?;
        let resolution = self.spec.resolution.map(|resolution| *resolution);
        elevation::build(source, origin, wanted, resolution, warnings)
            .map_err(|error| error.or_at(&self.place))
    }

    /// The origin, and the area to read if that is not the whole site.
    fn window(
        &self,
        source: &dyn HeightSource,
        needed: &[GeoPoint],
    ) -> Result<(GeoPoint, Option<MapRectangle>), InputError> {
        const DEFAULT_MARGIN: f64 = 300.0;
        let origin = self.origin().or(needed.first().copied()).unwrap_or_else(|| source.outline()[0]);
        let needed =
            MapRectangle::around(needed.iter().map(|&point| LocalFrame::about(origin).to_local(point)));
        if needed.is_some_and(|area| area.outline(1).any(|corner| corner.coords.norm() > FLAT_EARTH_REACH)) {
            let error = self
                .place
                .error("the mission reaches more than 50 km from its origin, too far for a flat world");
            Err(error.help("put `site.origin` in the middle of the routes, or split the mission"))?;
        }
        Ok((origin, needed.map(|area| area.grown(self.spec.margin.map_or(DEFAULT_MARGIN, |margin| *margin)))))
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

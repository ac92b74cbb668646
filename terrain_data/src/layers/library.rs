//! The surfaces and soils that layers can name: the bundled ones, and the site's own.

use std::path::Path;

use config::{InputError, Located, ShortOrLong, YamlDocument, did_you_mean, quantity};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use world::cover::{GroundCover, Soil, SoilMoisture, Surface};
use world::objects::{Colour, ObjectClass, linear};

quantity!(Friction: NUMBER, 0.02..=1.5);
quantity!(Share: NUMBER, 0.0..=1.0);
quantity!(Exponent: NUMBER, 0.05..=2.0);
quantity!(CohesiveModulus: FORCE, 0.0..=1e7);
// Tables give kN. The lower end is high enough to refuse one of their numbers copied without its unit.
quantity!(FrictionalModulus: FORCE, 1e4..=1e9);
quantity!(Cohesion: PRESSURE, 0.0..=1e6);
quantity!(FrictionAngle: ANGLE, 0.0..=1.0);
quantity!(ShearModulus: LENGTH, 1e-3..=0.2);
quantity!(SlipSinkage: NUMBER, 0.0..=5.0);
quantity!(YieldingTime: TIME, 1e-3..=2.0);
quantity!(Dustiness: NUMBER, 0.0..=10.0);
quantity!(WaterContent: NUMBER, 0.01..=1.0);
quantity!(MoistureExponent: NUMBER, -6.0..=1.0);

/// A colour, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Option<String>")]
pub struct HexColour(pub Colour);

config::schema_as!([] HexColour => String);

impl TryFrom<Option<String>> for HexColour {
    type Error = &'static str;

    fn try_from(text: Option<String>) -> Result<Self, Self::Error> {
        let digits = text.as_deref().unwrap_or_default().trim_start_matches('#');
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, red, green, blue]) if digits.len() == 6 => Ok(Self(linear([red, green, blue]))),
            _ => Err("a colour is written like \"#6b7a3f\", with the quotes"),
        }
    }
}

/// An entry of a site's `surfaces`. What it leaves out is as in the surface of that name, or as firm ground.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SurfaceSpec {
    class: Option<SurfaceClass>,
    /// One for all weathers, or dry and wet.
    friction: Option<ShortOrLong<Friction, [Friction; 2]>>,
    rolling_resistance: Option<Share>,
    slip_stiffness: Option<Share>,
    impassable: Option<bool>,
    colours: Option<[HexColour; 2]>,
    greenery: Option<Share>,
    dust: Option<Dustiness>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SurfaceClass {
    Ground,
    Grass,
    Road,
    Water,
}

impl SurfaceSpec {
    fn apply(&self, surface: &mut Surface) {
        surface.class = match self.class {
            None => surface.class,
            Some(SurfaceClass::Ground) => ObjectClass::Ground,
            Some(SurfaceClass::Grass) => ObjectClass::Grass,
            Some(SurfaceClass::Road) => ObjectClass::Road,
            Some(SurfaceClass::Water) => ObjectClass::Water,
        };
        surface.friction = match self.friction {
            None => surface.friction,
            Some(ShortOrLong::Short(friction)) => [*friction; 2],
            Some(ShortOrLong::Long(pair)) => pair.map(|friction| *friction),
        };
        surface.rolling_resistance =
            self.rolling_resistance.map_or(surface.rolling_resistance, |share| *share);
        surface.slip_stiffness = self.slip_stiffness.map_or(surface.slip_stiffness, |share| *share);
        let is_dustless =
            self.class.is_some() && matches!(surface.class, ObjectClass::Water | ObjectClass::Grass);
        surface.dust = self.dust.map_or(if is_dustless { 0.0 } else { surface.dust }, |dust| *dust);
        surface.is_impassable = self.impassable.unwrap_or(surface.is_impassable);
        if let Some(paints) = self.colours {
            (surface.colours, surface.greenery) = (paints.map(|paint| paint.0), 0.0);
        }
        surface.greenery = self.greenery.map_or(surface.greenery, |share| *share as f32);
    }
}

/// An entry of a site's `soils`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SoilSpec {
    n: Exponent,
    kc: CohesiveModulus,
    kphi: FrictionalModulus,
    cohesion: Cohesion,
    friction_angle: FrictionAngle,
    shear_modulus: ShearModulus,
    slip_sinkage: Option<SlipSinkage>,
    yielding_time: Option<YieldingTime>,
    /// The water content at which the other figures hold.
    moisture: Option<WaterContent>,
    saturation: Option<WaterContent>,
    moisture_exponent: Option<MoistureExponent>,
}

impl SoilSpec {
    fn named(&self, name: &str) -> Soil {
        Soil {
            name: name.into(),
            n: *self.n,
            kc: *self.kc,
            kphi: *self.kphi,
            cohesion: *self.cohesion,
            friction_angle: *self.friction_angle,
            shear_modulus: *self.shear_modulus,
            slip_sinkage: self.slip_sinkage.map_or(Soil::USUAL_SLIP_SINKAGE, |share| *share),
            yielding_time: self.yielding_time.map_or(Soil::USUAL_YIELDING_TIME, |time| *time),
            moisture: SoilMoisture {
                usual: self.moisture.map_or(SoilMoisture::LOAM.usual, |share| *share),
                saturated: self.saturation.map_or(SoilMoisture::LOAM.saturated, |share| *share),
                exponent: self.moisture_exponent.map_or(SoilMoisture::LOAM.exponent, |power| *power),
            },
            depth: None,
        }
    }
}

/// One file of the library. A stored run has its own copy.
fn bundled<T: DeserializeOwned>(name: &str, built_in: &str) -> Result<IndexMap<String, T>, InputError> {
    let text = config::store::bundled_text("library", name, Some(built_in)).unwrap_or_default();
    let decoded = YamlDocument::parse(&text, Path::new(name))?.decode();
    decoded.map_err(|errors| InputError::new(format!("cannot read the library of {name}: {errors}")))
}

/// The bundled soils.
pub fn soils() -> Result<Vec<Soil>, InputError> {
    let specs = bundled::<SoilSpec>("soils", include_str!("../../library/soils.yaml"))?;
    Ok(specs.iter().map(|(name, spec)| spec.named(name)).collect())
}

/// The bundled surfaces.
pub fn surfaces() -> Result<Vec<Surface>, InputError> {
    let mut cover = GroundCover::new(world::MapRectangle::centred([0.0; 2].into(), [1.0; 2].into()));
    stock(&mut cover, &IndexMap::new(), &IndexMap::new()).map(|()| cover.surfaces)
}

/// For each bundled legend, the surface of each class.
pub(super) fn legends() -> Result<IndexMap<String, IndexMap<String, Located<String>>>, InputError> {
    bundled("legends", include_str!("../../library/legends.yaml"))
}

/// Gives a cover the bundled surfaces and soils, and then the site's own.
pub(crate) fn stock(
    cover: &mut GroundCover,
    own_surfaces: &IndexMap<String, SurfaceSpec>,
    own_soils: &IndexMap<String, SoilSpec>,
) -> Result<(), InputError> {
    const MOST_OWN: usize = 200;
    if own_surfaces.len().max(own_soils.len()) > MOST_OWN {
        return Err(InputError::new(format!("a site can define {MOST_OWN} surfaces and {MOST_OWN} soils"))
            .help("let similar classes share one"));
    }
    for (name, spec) in
        bundled("surfaces", include_str!("../../library/surfaces.yaml"))?.iter().chain(own_surfaces)
    {
        let index = cover.surfaces.iter().position(|surface| surface.name == *name).unwrap_or_else(|| {
            cover.surfaces.push(Surface { name: name.clone(), ..Surface::firm_ground() });
            cover.surfaces.len() - 1
        });
        spec.apply(&mut cover.surfaces[index]);
    }
    cover.soils = soils()?;
    cover.soils.retain(|soil| !own_soils.contains_key(&soil.name));
    cover.soils.extend(own_soils.iter().map(|(name, spec)| spec.named(name)));
    Ok(())
}

/// One of a cover's two maps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CoverMap {
    Surface,
    Soil,
}

impl CoverMap {
    /// The value that stands for a name in this map.
    pub fn index_of(self, name: &Located<String>, cover: &GroundCover) -> Result<u8, InputError> {
        let (kind, names): (_, Vec<(&str, u8)>) = match self {
            Self::Surface => {
                ("surface", cover.surfaces.iter().map(|surface| surface.name.as_str()).zip(0..).collect())
            }
            Self::Soil => {
                let soils = cover.soils.iter().map(|soil| soil.name.as_str()).zip(0..);
                ("soil", soils.chain([("rigid", GroundCover::RIGID)]).collect())
            }
        };
        names.iter().find(|(known, _)| *known == name.value).map(|(_, index)| *index).ok_or_else(|| {
            let choices = did_you_mean(name, names.iter().map(|(known, _)| *known));
            name.error(format!("unknown {kind} `{}`", name.value))
                .help(format!("{choices} (or define it in `site.{kind}s`)"))
        })
    }

    pub fn of(self, cover: &mut GroundCover) -> &mut world::cover::CellGrid<u8> {
        match self {
            Self::Surface => &mut cover.surface_map,
            Self::Soil => &mut cover.soil_map,
        }
    }
}

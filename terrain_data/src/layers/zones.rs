//! No-go and speed zones.

use std::sync::Arc;

use config::{InputError, Located, ShortOrLong, quantity};
use nalgebra::{Isometry3, Vector3};
use schemars::JsonSchema;
use serde::Deserialize;
use world::objects::Object;
use world::objects::models::BuiltInModel;
use world::{Route, World, WorldEdit, Zone, ZoneRule, ZoneScope};

use super::LayerContext;
use super::fences::{Fence, FenceStyle};
use super::measure::FeatureValue;
use super::shapes::{LocalFeature, ShapePurpose, ShapeSource};

quantity!(Limit: SPEED, 0.05..=100.0);
quantity!(Altitude: LENGTH, 0.0..=20e3);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ZoneSpec {
    from: ShapeSource,
    name: Option<ShortOrLong<String, NameFromAttribute>>,
    limit: Option<FeatureValue<Limit>>,
    floor: Option<Located<Altitude>>,
    ceiling: Option<Altitude>,
    binds: Option<Located<ShortOrLong<String, Vec<String>>>>,
    /// Whether it can be seen: a fence round a no-go zone, and a sign at each corner of a speed zone.
    #[serde(default)]
    physical: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NameFromAttribute {
    attribute: Located<String>,
}

impl ZoneSpec {
    pub fn prepare_no_go(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        if self.limit.is_some() {
            return Err(
                InputError::new("a no-go zone has no `limit`").help("remove it, or make this a `speed_zone`")
            );
        }
        self.prepare("no_go", |_| Ok(ZoneRule::NoGo), context)
    }

    pub fn prepare_speed_zone(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let missing =
            || InputError::new("a speed zone needs a `limit`").help("add one, such as `limit: 15 km/h`");
        let limit = self.limit.as_ref().ok_or_else(missing)?;
        let rule = |feature: &LocalFeature| match limit.bare_attribute(feature) {
            Some(attribute) => Err(attribute
                .error(format!("the limits in `{}` do not say their unit", attribute.value))
                .help("add `unit: km/h`, `mph` or `m/s` beside the attribute")),
            None => Ok(ZoneRule::SpeedLimit(limit.range(feature)?[0])),
        };
        self.prepare("speed_zone", rule, context)
    }

    fn scope(&self) -> Result<ZoneScope, InputError> {
        let ceiling = self.ceiling.map(|ceiling| *ceiling);
        if let Some(floor) =
            self.floor.as_ref().filter(|floor| ceiling.is_some_and(|top| *floor.value >= top))
        {
            return Err(floor
                .error("the zone's floor is not below its ceiling")
                .help("lower it, or raise `ceiling`"));
        }
        let binds = match self.binds.as_ref().map(|binds| (binds, &binds.value)) {
            None => Vec::new(),
            Some((_, ShortOrLong::Short(name))) => vec![name.clone()],
            Some((binds, ShortOrLong::Long(names))) if names.is_empty() => Err(binds
                .error("this zone binds nobody")
                .help("name a vehicle, or remove `binds` to bind all"))?,
            Some((_, ShortOrLong::Long(names))) => names.clone(),
        };
        Ok(ZoneScope { floor: self.floor.as_ref().map(|floor| *floor.value), ceiling, binds })
    }

    fn prepare(
        &self,
        kind: &'static str,
        rule: impl Fn(&LocalFeature) -> Result<ZoneRule, InputError>,
        context: &mut LayerContext,
    ) -> Result<WorldEdit, InputError> {
        let (name, attribute) = match &self.name {
            Some(ShortOrLong::Short(name)) => (name.as_str(), None),
            Some(ShortOrLong::Long(from)) => (kind, Some(&from.attribute)),
            None => (kind, None),
        };
        let attributes = attribute.into_iter().chain(self.limit.as_ref().and_then(FeatureValue::attribute));
        let (mut zones, scope) = (Vec::new(), self.scope()?);
        for (polygon, feature) in self.from.read_polygons(ShapePurpose::new(kind), attributes, context)? {
            let name = attribute.and_then(|attribute| feature.attribute(attribute)).unwrap_or(name);
            let outline =
                if self.physical { LocalFeature::plain(polygon.clone()).lines() } else { Vec::new() };
            outline.iter().try_for_each(|ring| FenceStyle::Fence.charge(ring, context))?;
            zones.push((Zone::new(name.into(), rule(&feature)?, scope.clone(), polygon), outline));
        }
        Ok(WorldEdit::new(move |world| {
            let rings = zones.iter().flat_map(|(zone, outline)| outline.iter().map(move |ring| (zone, ring)));
            let marks: Vec<Object> = rings.flat_map(|(zone, ring)| marks(zone, ring, world)).collect();
            if !marks.is_empty() {
                Arc::make_mut(&mut world.scenery).add(marks);
            }
            world.zones.extend(zones.iter().map(|(zone, _)| zone.clone()));
        }))
    }
}

fn marks(zone: &Zone, ring: &Route, world: &World) -> Vec<Object> {
    /// The least distance between signs along the edge, in metres.
    const SIGN_SPACING: f64 = 10.0;
    if zone.rule == ZoneRule::NoGo {
        return vec![Fence::new(FenceStyle::Fence, None).along(ring, world)];
    }
    let model = BuiltInModel::named("sign").expect("it is built in");
    let (mesh, mut corners) = (model.mesh(0), ring.stations()[1..].to_vec());
    corners.dedup_by(|next, kept| *next - *kept < SIGN_SPACING);
    let sign = |station: f64| {
        let point = ring.point_at(station);
        let pose = Isometry3::new(
            point.coords.push(world.ground.at(point)?.height),
            Vector3::z() * ring.yaw_at(station),
        );
        Some(Object::new(model.class, mesh.clone(), pose))
    };
    corners.into_iter().filter_map(sign).collect()
}

//! The features of a file that a layer takes, and the account of all the others.

use std::path::Path;

use config::{InputError, InputSummary, Located, SourceLocation, did_you_mean};
use geo::{Coord, Geometry, LineString, Point, Polygon, Rect};
use indexmap::IndexSet;
use nalgebra::Point2;
use world::{GeoPoint, LocalFrame, MapRectangle};

use super::filter::AttributeFilter;
use super::{LayerContext, LocalFeature, ShapeFields, ShapePurpose};
use crate::crs::Crs;
use crate::vector::osm::{self, tags};
use crate::vector::table::TableHints;
use crate::vector::{
    self, EarthTransform, FileContent, LayerRequest, Shape, VectorFile, is_at_site, reasons,
};

/// What stands this far outside, in metres, can still reach in.
const OVERHANG: f64 = 50.0;
/// In metres. A few features that are so far away, in a file that is otherwise on the site, are likely mistyped.
const FAR: f64 = 100e3;

/// The side of a building that is mapped as a point, in metres.
const HUT: f64 = 3.0;

/// The name under which a feature keeps one of OpenStreetMap's tags. No file's attribute has it.
pub(super) fn kept_tag(key: &str) -> String {
    format!("\0{key}")
}

pub(super) fn read(
    name: &Located<String>,
    keys: &ShapeFields,
    purpose: ShapePurpose,
    attributes: &[Located<String>],
    context: &mut LayerContext,
) -> Result<Vec<LocalFeature>, InputError> {
    let (path, site, frame) = (name.path(), context.georeference, context.world.frame);
    let given = keys.crs.as_ref().map(Crs::given).transpose()?;
    let hints = TableHints {
        columns: keys.columns.as_ref(),
        is_at_site: &|point| is_at_site(point, given.as_ref(), site),
    };
    let file = FileContent::open(&path, &hints, context.warnings)?.features(&path)?;
    let area = context.area().grown(context.reach + OVERHANG + keys.width.map_or(0.0, |width| *width / 2.0));
    let (mut wanted, mut placements) = (choose_layers(&file, keys, purpose)?, Vec::new());
    placements.resize_with(file.layers.len(), || None);
    for LayerRequest { layer, window } in &mut wanted {
        let placement =
            EarthTransform::of(&file.layers[*layer], &path, given.as_ref(), site, context.warnings)?;
        *window = placement.bounds_of(
            area.grown(0.01 * area.size().max()).outline(8).map(|point| frame.to_geo(point)).collect(),
        );
        placements[*layer] = Some(placement);
    }

    let declared = wanted.iter().flat_map(|wanted| &file.layers[wanted.layer].fields);
    let mut picker = FeatureSelector {
        path: &path,
        frame,
        area,
        attributes,
        filter: AttributeFilter::new(&keys.r#where),
        theme: purpose.theme.filter(|_| file.is_osm && keys.r#where.is_empty()),
        is_osm: file.is_osm,
        builds_on_points: file.is_osm && matches!(purpose.theme, Some(tags::DefaultTagFilter::Buildings)),
        fields: declared.cloned().collect(),
        features: Vec::new(),
        nearest: None,
        far: Vec::new(),
        far_count: 0,
        passed_over: 0,
    };
    let mut account = InputSummary::new(&path, purpose.kind, file.items);
    file.read(&wanted, &mut account, context.warnings, |layer, feature, account| {
        placements[layer].as_ref().map_or(Ok(()), |placement| picker.take(feature, placement, account))
    })?;
    picker.check(&account, context)?;
    vector::close(account, context.warnings);
    Ok(picker.features)
}

fn choose_layers(
    file: &VectorFile,
    keys: &ShapeFields,
    purpose: ShapePurpose,
) -> Result<Vec<LayerRequest>, InputError> {
    let mut all = file.whole();
    match &keys.layer {
        Some(name) => file.chosen(name).map_err(|error| error.or_at(&name.place)),
        None if file.is_osm => {
            // A zone that `where` picks must not be lost because it is mapped as a point.
            let is_picked_zone = ["no_go", "speed_zone"].contains(&purpose.kind) && !keys.r#where.is_empty();
            let takes_points = purpose.takes_points || keys.width.is_some() || is_picked_zone;
            all.retain(|it| {
                [osm::LINES, osm::AREAS].contains(&it.layer) || takes_points && it.layer == osm::POINTS
            });
            Ok(all)
        }
        None if file.is_one_layer || all.is_empty() => Ok(all),
        None => {
            let names: Vec<&str> = file.layers.iter().map(|layer| layer.name.as_str()).take(50).collect();
            Err(InputError::new(format!("{} has {} layers", file.path.display(), all.len()))
                .help(format!("write `from: {{file, layer}}`, with `all` or one of: {}", names.join(", "))))
        }
    }
}

/// Sorts a file's features into those that are used and those that are not.
struct FeatureSelector<'a> {
    path: &'a Path,
    frame: LocalFrame,
    /// A feature must reach into this.
    area: MapRectangle,
    /// Those that the layer needs.
    attributes: &'a [Located<String>],
    filter: AttributeFilter<'a>,
    theme: Option<tags::DefaultTagFilter>,
    is_osm: bool,
    /// OpenStreetMap has huts and towers as points.
    builds_on_points: bool,
    /// The attributes that have been met.
    fields: IndexSet<String>,
    features: Vec<LocalFeature>,
    /// Of those off the site, with its distance.
    nearest: Option<(f64, GeoPoint)>,
    /// The first few that are [`FAR`] away, each with its label.
    far: Vec<(String, GeoPoint)>,
    far_count: u64,
    /// How many on the site are not of the theme.
    passed_over: usize,
}

impl FeatureSelector<'_> {
    fn take(
        &mut self,
        mut feature: vector::Feature,
        placement: &EarthTransform,
        account: &mut InputSummary,
    ) -> Result<(), InputError> {
        const MOST_FIELDS: usize = 2000;
        let unknown =
            feature.attributes.iter().map(|(name, _)| name).filter(|name| !self.fields.contains(*name));
        let unknown: Vec<String> =
            unknown.take(MOST_FIELDS.saturating_sub(self.fields.len())).cloned().collect();
        self.fields.extend(unknown);
        if let Some(rejection_reason) = self.filter.rejection_reason(&feature.attributes) {
            account.leave_out(1, "not picked by `where`", || Some(rejection_reason));
            return Ok(());
        }
        if let Some(theme) = self.theme.filter(|theme| !theme.takes(&feature.attributes)) {
            let example = feature
                .attributes
                .iter()
                .find(|(key, _)| key != "name")
                .map(|(key, value)| format!("{key}={value}"));
            account.leave_out(1, &format!("not tagged {}", theme.describe()), || example);
            self.passed_over += 1;
            return Ok(());
        }
        if feature.is_logged && placement.is_geographic() && !drop_missing_fixes(&mut feature.shapes) {
            account.leave_out(1, reasons::NO_FIX, || Some(feature.label()));
            return Ok(());
        }
        let at_fault = |error: InputError| {
            let message =
                format!("{} of {} cannot be used: {}", feature.label(), self.path.display(), error.message);
            InputError { message, ..error }.or_at(&SourceLocation::file(self.path).at_line(feature.line, ""))
        };
        let shapes = feature.shapes.iter().map(|shape| self.locate(shape, placement));
        let shapes = shapes.collect::<Result<Vec<Geometry>, InputError>>().map_err(at_fault)?;
        let bounds = shapes.iter().filter_map(MapRectangle::of).reduce(MapRectangle::union);
        if let Some(bounds) = bounds.filter(|bounds| bounds.intersection(self.area).is_none()) {
            let first = feature.shapes.iter().flat_map(Shape::vertices).take(1).map(|vertex| vertex.xy());
            let (distance, place) = (bounds.centre().coords.norm(), placement.to_geo(first)[0]);
            self.nearest = self.nearest.filter(|(least, _)| *least <= distance).or(Some((distance, place)));
            if distance > FAR + self.area.size().max() {
                self.far_count += 1;
                self.far.extend((self.far.len() < 100).then(|| (feature.label(), place)));
            }
            account.leave_out(1, reasons::OFF_SITE, || Some(feature.label()));
            return Ok(());
        }
        let is_broken = |shape: &Geometry| match shape {
            Geometry::Polygon(polygon) => polygon.exterior().0.len() < 4,
            Geometry::LineString(line) => line.0.len() < 2,
            _ => false,
        };
        let mend = "mend it or delete it, or pick the others with `where`";
        match feature.flaw.clone() {
            Some(flaw) => Err(at_fault(flaw))?,
            None if bounds.is_none() => Err(at_fault(InputError::new("it has no shape").help(mend)))?,
            None if shapes.iter().any(is_broken) => {
                Err(at_fault(InputError::new("its shape has too few points").help(mend)))?
            }
            None => account.add_used(1),
        }
        let asked = self.attributes.iter().map(|name| (name.value.clone(), feature.attribute(name)));
        let tagged =
            tags::MEASURES.iter().filter(|_| self.is_osm).map(|key| (kept_tag(key), feature.attribute(key)));
        let attributes: Vec<_> =
            asked.chain(tagged).filter_map(|(name, value)| Some((name, value?.to_owned()))).collect();
        let label = format!("{} of {}", feature.label(), self.path.display());
        let on_site = shapes
            .into_iter()
            .filter(|shape| MapRectangle::of(shape).and_then(|own| own.intersection(self.area)).is_some());
        self.features.extend(on_site.map(|geometry| LocalFeature {
            geometry,
            attributes: attributes.clone(),
            label: label.clone(),
        }));
        Ok(())
    }

    fn locate(&self, shape: &Shape, placement: &EarthTransform) -> Result<Geometry, InputError> {
        let line = |vertices: &[vector::Vertex]| {
            let places = placement.to_geo(vertices.iter().map(|vertex| vertex.xy()));
            let local = |(vertex, place): (&vector::Vertex, GeoPoint)| {
                Ok(Coord::from(<[f64; 2]>::from(self.frame.to_local(placement.check(vertex.xy(), place)?))))
            };
            vertices.iter().zip(places).map(local).collect::<Result<Vec<_>, InputError>>().map(LineString)
        };
        Ok(match shape {
            Shape::Point(vertex) if self.builds_on_points => {
                let (centre, half) = (line(&[*vertex])?[0], Coord::from([HUT / 2.0; 2]));
                Rect::new(centre - half, centre + half).to_polygon().into()
            }
            Shape::Point(vertex) => Point(line(&[*vertex])?[0]).into(),
            Shape::Line(vertices) => line(vertices)?.into(),
            Shape::Polygon(rings) => {
                let mut rings =
                    rings.iter().map(|ring| line(ring)).collect::<Result<Vec<_>, _>>()?.into_iter();
                Polygon::new(rings.next().unwrap_or_else(LineString::empty), rings.collect()).into()
            }
        })
    }

    fn check(&self, account: &InputSummary, context: &mut LayerContext) -> Result<(), InputError> {
        let path = self.path.display();
        let is_known =
            |name: &&Located<String>| self.fields.iter().any(|field| field.eq_ignore_ascii_case(name));
        let has_any = account
            .left_out
            .iter()
            .any(|it| it.reason != reasons::OFF_SITE && it.reason != reasons::OTHER_LAYERS);
        if let Some(name) = self
            .attributes
            .iter()
            .find(|name| !is_known(name))
            .filter(|_| account.used > 0 || has_any || self.nearest.is_some())
        {
            let error = name.error(format!("{path} has no attribute `{}`", name.value));
            return Err(error.help(
                did_you_mean(name, self.fields.iter().map(String::as_str).take(60))
                    + " (`fieldtrial layer info` lists them all)",
            ));
        }
        self.filter.check(context.warnings)?;
        self.check_outliers(account, context)?;
        let is_all_elsewhere = account.left_out.iter().any(|it| it.reason == reasons::OFF_SITE);
        match (self.theme.filter(|_| self.passed_over > 0), self.nearest) {
            _ if account.used > 0 => Ok(()),
            (Some(theme), None) => Err(InputError::new(format!(
                "nothing on the site is tagged {}: {account}",
                theme.describe()
            ))
            .help(
                "remove the layer, or pick features with `where`; `fieldtrial layer info` lists their tags",
            )),
            (_, Some((_, place))) => context.note_off_site(self.path, place),
            (_, None) if is_all_elsewhere => context.note_off_site(self.path, self.frame.origin),
            (_, None) => {
                Err(InputError::new(format!("this layer gets no points, lines or polygons: {account}"))
                    .help("check `layer`; `fieldtrial layer info` says what the file holds"))
            }
        }
    }

    /// A lost minus sign puts one obstacle on the other side of the Earth, and nobody would miss it.
    fn check_outliers(&self, account: &InputSummary, context: &mut LayerContext) -> Result<(), InputError> {
        if account.used == 0 || self.far_count > 3.max(account.read / 10) {
            return Ok(());
        }
        for (label, GeoPoint { lat, lon }) in &self.far {
            let slips = [(*lat, -lon), (-lat, *lon), (-lat, -lon), (*lon, *lat)]
                .map(|(lat, lon)| GeoPoint { lat, lon });
            let meant = slips
                .into_iter()
                .find(|place| place.is_valid() && context.area().contains(self.frame.to_local(*place)));
            let error = InputError::new(format!(
                "{label} of {} is at lat {lat}, lon {lon}, far from the others",
                self.path.display()
            ));
            match meant {
                Some(meant) => {
                    return Err(error.help(format!(
                        "it would be on the site at {meant}: check its signs and their order"
                    )));
                }
                None if lat.abs().min(lon.abs()) < 1e-9 => {
                    return Err(error.help("give it a position, or delete it"));
                }
                None => {
                    context.warnings.push(error.help("it is left out; check it, if it belongs on the site"))
                }
            }
        }
        Ok(())
    }
}

/// Takes out the points at 0, 0, and says whether any others are left.
fn drop_missing_fixes(shapes: &mut Vec<Shape>) -> bool {
    for shape in shapes.iter_mut() {
        if let Shape::Line(points) = shape {
            points.retain(|point| point.xy() != Point2::origin());
        }
    }
    shapes.retain(|shape| shape.vertices().any(|point| point.xy() != Point2::origin()));
    !shapes.is_empty()
}

//! The pixels of a raster that have certain values, as polygons.

use std::collections::{BTreeMap, BTreeSet};

use config::{InputError, InputSummary};
use geo::{Coord, LineString, Polygon, Rect, unary_union};
use nalgebra::{Point2, Vector2};

use super::{LayerContext, LocalFeature, ShapePurpose, listed};
use crate::layers::budget::LimitedResource;
use crate::raster::Raster;
use crate::vector::reasons;

/// The pixels of a rectangle, sorted.
#[derive(Default)]
struct ClassifiedPixels {
    /// In whole pixels, so that neighbours join exactly.
    picked: Vec<Polygon>,
    count: usize,
    /// The bits of the first few values that are not picked.
    others: BTreeSet<u32>,
}

/// With no `values`, it takes all but zero. No pixel is skipped, so a zone one pixel wide is kept.
pub(super) fn read(
    raster: &Raster,
    values: Option<&[f64]>,
    purpose: ShapePurpose,
    context: &mut LayerContext,
) -> Result<Vec<LocalFeature>, InputError> {
    /// A larger raster is not searched beyond the site.
    const MOST_SEARCHED: usize = 64 << 20;
    let (frame, all) = (context.world.frame, raster.size().product());
    let mut account = InputSummary::new(&raster.path, purpose.kind, "pixels");
    let Some(window) = raster.window(&frame, context.area().grown(context.reach), 0.0) else {
        account.leave_out(all, reasons::OFF_SITE, || None);
        account.submit();
        return context.note_off_site(&raster.path, raster.centre()).map(|()| Vec::new());
    };
    let found = scan(raster, [window.first(), window.size], values, context)?;
    if found.count == 0 {
        let whole = (all <= MOST_SEARCHED)
            .then(|| scan(raster, [Vector2::zeros(), raster.size()], values, context))
            .transpose()?;
        let others =
            whole.as_ref().unwrap_or(&found).others.iter().map(|bits| f32::from_bits(*bits).to_string());
        let error = InputError::new(format!("no pixel of {} on the site is picked", raster.path.display()));
        match whole.as_ref().is_some_and(|whole| whole.count > 0) {
            true => context
                .warnings
                .push(error.help("there are some elsewhere; check its `crs`, or raise `site.margin`")),
            false => {
                return Err(error
                    .help(format!("check `values`, or remove the layer: {}", listed("the raster", others))));
            }
        }
    }
    account.add_used(found.count);
    account.leave_out(window.size.product() - found.count, "with other values", || None);
    account.leave_out(all - window.size.product(), reasons::OFF_SITE, || None);
    account.submit();
    context.budget.spend(LimitedResource::Steps, 5000.0 * found.picked.len() as f64)?;
    let ring = |ring: &LineString| {
        let pixels: Vec<_> = ring.coords().map(|at| Point2::new(at.x, at.y)).collect();
        let places = raster.geo_of(&pixels).into_iter().filter(|place| place.is_valid());
        places.map(|place| Coord::from(<[f64; 2]>::from(frame.to_local(place)))).collect::<LineString>()
    };
    let located = |polygon: &Polygon| {
        Polygon::new(ring(polygon.exterior()), polygon.interiors().iter().map(ring).collect())
    };
    Ok(unary_union(&found.picked).iter().map(|polygon| LocalFeature::plain(located(polygon))).collect())
}

fn scan(
    raster: &Raster,
    [first, size]: [Vector2<usize>; 2],
    values: Option<&[f64]>,
    context: &mut LayerContext,
) -> Result<ClassifiedPixels, InputError> {
    const MOST_RECTANGLES: usize = 2_000_000;
    context.budget.spend(LimitedResource::Steps, 5.0 * size.product() as f64)?;
    let is_wanted = |value: &f32| {
        !value.is_nan()
            && values.map_or(*value != 0.0, |values| values.iter().any(|&wanted| wanted as f32 == *value))
    };
    // The runs of picked pixels in the row before, each with the row where it began.
    let (mut scan, mut open) = (ClassifiedPixels::default(), BTreeMap::<[usize; 2], usize>::new());
    for row in first.y..=first.y + size.y {
        let is_inside = row < first.y + size.y;
        let pixels = if is_inside {
            raster.read_part(1, Vector2::new(first.x, row), Vector2::new(size.x, 1))?
        } else {
            Vec::new()
        };
        let (mut west, mut runs) = (first.x, BTreeMap::new());
        for run in
            pixels.chunk_by(|one, next| one.to_bits() == next.to_bits() || is_wanted(one) && is_wanted(next))
        {
            let span = [west, west + run.len()];
            if is_wanted(&run[0]) {
                runs.insert(span, open.remove(&span).unwrap_or(row));
                scan.count += run.len();
            } else if scan.others.len() < 40 && !run[0].is_nan() {
                scan.others.insert(run[0].to_bits());
            }
            west = span[1];
        }
        let ended = std::mem::replace(&mut open, runs).into_iter();
        scan.picked.extend(ended.map(|([west, east], top)| {
            Rect::new((west as f64, top as f64), (east as f64, row as f64)).to_polygon()
        }));
        if scan.picked.len() > MOST_RECTANGLES {
            let error = InputError::new(format!(
                "the picked pixels of {} make over 2 million pieces",
                raster.path.display()
            ));
            return Err(error.help("make it coarser with `gdalwarp -r max -tr`, or lower `site.margin`"));
        }
    }
    crate::gis::check_messages(&raster.path, context.warnings).map(|()| scan)
}

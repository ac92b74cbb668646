//! Heights from the ground returns of LiDAR point clouds.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use config::{InputError, InputSummary};
use nalgebra::{Point2, Point3};
use spade::{DelaunayTriangulation, HasPosition, Triangulation};
use world::{GeoPoint, LocalFrame, MapRectangle};

use super::description::range;
use super::las_file::LasFile;
use super::mesh::{TriangleSurface, plan_area};
use super::opening::{ElevationOpenContext, FileExtent};
use super::{ElevationFileInfo, ElevationFileSpec, FormatDetails, HeightSource, HeightSurface};
use crate::vector::reasons::OFF_SITE;

/// This many returns take about 2 GB to triangulate.
const MOST_RETURNS: usize = 10_000_000;
/// In metres. Ground is hidden under every roof and thicket, so a cloud's gaps are wider than a raster's.
const DEFAULT_WIDEST_GAP: f64 = 50.0;
/// In metres. Returns that are closer than this add more noise than shape.
const FINEST_CELL: f64 = 0.5;

/// Clouds that are triangulated as one.
pub(super) struct PointCloudSet {
    pub clouds: Vec<PointCloudFile>,
    largest_hole: Option<f64>,
}

pub(super) struct PointCloudFile {
    pub footprint: FileExtent,
    file: LasFile,
    ground_classes: Vec<u8>,
    vertical_unit: f64,
}

impl PointCloudFile {
    pub fn open(path: &Path, opening: &mut ElevationOpenContext) -> Result<Self, InputError> {
        let file = LasFile::open(path)?;
        let (stated, extent) = (file.stated(), file.extent());
        if !(extent.size().min() > 0.0 && extent.size().sum().is_finite()) {
            return Err(InputError::new(format!(
                "the header of {} gives its points no extent",
                path.display()
            ))
            .help("mend it with `lasinfo -repair_bb`"));
        }
        let crs = opening.crs(path, &stated, extent)?;
        let vertical_unit =
            opening.vertical_unit_of_points(path, &crs, stated.vertical_unit, file.middle_height());
        let ground_classes =
            opening.keys.ground_classes.clone().unwrap_or_else(|| file.usual_ground_classes());
        Ok(Self { footprint: FileExtent::new(path, crs, extent)?, file, ground_classes, vertical_unit })
    }

    fn describe(&self, warnings: &mut Vec<InputError>) -> Result<ElevationFileInfo, InputError> {
        let (mut ground_points, mut min_m, mut max_m) = (0, None, None);
        let classes = self.file.scan(&self.ground_classes, warnings, |returns| {
            ground_points += returns.len() as u64;
            (min_m, max_m) =
                range(returns.iter().map(|point| point.z * self.vertical_unit).chain(min_m).chain(max_m));
            Ok(())
        })?;
        warnings.extend(self.check_has_ground(&classes).err());
        Ok(ElevationFileInfo {
            file: self.file.path.display().to_string(),
            content: FormatDetails::PointCloud { points: self.file.points(), ground_points },
            crs: Some(self.footprint.crs.name()),
            vertical_unit_m: self.vertical_unit,
            ground_size_m: self.footprint.ground_size(),
            min_m,
            max_m,
        })
    }

    /// Taking all returns instead would have vehicles drive over the treetops.
    fn check_has_ground(&self, classes: &BTreeSet<u8>) -> Result<(), InputError> {
        if self.ground_classes.iter().any(|class| classes.contains(class)) {
            return Ok(());
        }
        let (path, classes) = (self.file.path.display(), Vec::from_iter(classes));
        Err(InputError::new(format!(
            "{path} has no ground returns: its points are of the classes {classes:?}"
        ))
        .help(format!(
            "classify it, as with PDAL's `filters.smrf`; or, if it holds only ground, \
             write `elevation: {{file: FILE, ground_classes: {classes:?}}}` or give --ground-classes"
        )))
    }
}

impl PointCloudSet {
    pub fn of(cloud: PointCloudFile, keys: &ElevationFileSpec) -> Self {
        Self { clouds: vec![cloud], largest_hole: keys.largest_hole.map(|size| *size) }
    }

    pub fn describe(&self, warnings: &mut Vec<InputError>) -> Result<Vec<ElevationFileInfo>, InputError> {
        self.clouds.iter().map(|cloud| cloud.describe(warnings)).collect()
    }

    /// The ground returns in an area: of those round each vertex of a grid of `resolution`, the nearest.
    fn returns(
        &self,
        frame: &LocalFrame,
        area: MapRectangle,
        resolution: f64,
        warnings: &mut Vec<InputError>,
    ) -> Result<Vec<LidarReturn>, InputError> {
        let mut nearest = HashMap::<[i32; 2], Point3<f64>>::new();
        let mut groundless = Vec::new();
        for cloud in &self.clouds {
            let Some(under) = cloud.footprint.under(frame, area) else { continue };
            let (mut account, mut ground) = (InputSummary::new(&cloud.file.path, "elevation", "returns"), 0);
            let classes = cloud.file.scan(&cloud.ground_classes, warnings, |mut returns| {
                ground += returns.len();
                account.leave_out(
                    returns.extract_if(.., |point| !under.contains(point.xy())).count(),
                    OFF_SITE,
                    || None,
                );
                account.add_used(returns.len());
                let places =
                    cloud.footprint.crs.to_geo(&returns.iter().map(|point| point.xy()).collect::<Vec<_>>());
                for (place, point) in places.into_iter().zip(returns).filter(|(place, _)| place.is_valid()) {
                    let at = frame.to_local(place);
                    let vertex = (at / resolution).map(f64::round);
                    let offset = |at: Point2<f64>| (at - vertex * resolution).norm_squared();
                    let new = at.coords.push(point.z * cloud.vertical_unit).into();
                    let kept = nearest.entry([vertex.y as i32, vertex.x as i32]).or_insert(new);
                    if offset(at) < offset(kept.xy()) {
                        *kept = new;
                    }
                }
                check_count(nearest.len(), area)
            })?;
            account.leave_out(
                (cloud.file.points() as usize).saturating_sub(ground),
                "that are not ground",
                || None,
            );
            account.submit();
            groundless.extend(cloud.check_has_ground(&classes).err());
        }
        // One tile among many may be all water.
        if nearest.is_empty() && !groundless.is_empty() {
            return Err(groundless.swap_remove(0));
        }
        warnings.append(&mut groundless);
        let mut nearest: Vec<_> = nearest.into_iter().collect();
        nearest.sort_unstable_by_key(|(vertex, _)| *vertex);
        Ok(nearest.into_iter().map(|(_, point)| LidarReturn(point)).collect())
    }
}

fn check_count(returns: usize, area: MapRectangle) -> Result<(), InputError> {
    if returns <= MOST_RETURNS {
        return Ok(());
    }
    let fitting = ((area.size().product() / MOST_RETURNS as f64).sqrt() * 11.0).ceil() / 10.0;
    Err(InputError::new("there are too many ground returns round the routes: the limit is 10 million")
        .help(format!("set `site.resolution` to {fitting} m or more, or lower `site.margin`")))
}

struct LidarReturn(Point3<f64>);

impl HasPosition for LidarReturn {
    type Scalar = f64;

    fn position(&self) -> spade::Point2<f64> {
        spade::mitigate_underflow(spade::Point2::new(self.0.x, self.0.y))
    }
}

/// For each face, whether it is one of the long slivers that make a ragged edge convex. Their heights mean little.
fn fringe(triangulation: &DelaunayTriangulation<LidarReturn>, ordinary_edge: f64) -> Vec<bool> {
    let mut is_fringe = vec![false; triangulation.num_all_faces()];
    let mut exposed: Vec<_> = triangulation.convex_hull().map(|edge| edge.rev()).collect();
    while let Some(edge) = exposed.pop() {
        let (Some(face), others) = (edge.face().as_inner(), [edge.next(), edge.prev()]) else { continue };
        let length = edge.length_2().sqrt();
        let depth = 2.0 * plan_area(face.vertices().map(|vertex| vertex.data().0.xy())) / length;
        let is_sliver = length > ordinary_edge
            && depth < ordinary_edge / 2.0
            && others.iter().all(|other| other.length_2() < edge.length_2());
        if is_sliver && !std::mem::replace(&mut is_fringe[face.index()], true) {
            exposed.extend(others.map(|other| other.rev()));
        }
    }
    is_fringe
}

impl HeightSource for PointCloudSet {
    fn outline(&self) -> Vec<GeoPoint> {
        self.clouds.iter().flat_map(|cloud| cloud.footprint.outline()).collect()
    }

    fn covers(&self, point: GeoPoint) -> bool {
        self.clouds.iter().any(|cloud| cloud.footprint.covers(point))
    }

    fn cell_size(&self, _near: GeoPoint) -> f64 {
        let spacings = self.clouds.iter().map(|cloud| cloud.footprint.spacing_of(cloud.file.points() as f64));
        spacings.fold(f64::INFINITY, f64::min).max(FINEST_CELL)
    }

    fn read(
        &self,
        frame: &LocalFrame,
        area: MapRectangle,
        resolution: f64,
        warnings: &mut Vec<InputError>,
    ) -> Result<Box<dyn HeightSurface>, InputError> {
        // Returns fall at random, so edges of several times their spacing are no gap.
        let ordinary_edge = 10.0 * self.cell_size(frame.origin).max(resolution);
        let widest_gap = self.largest_hole.unwrap_or(DEFAULT_WIDEST_GAP).max(ordinary_edge);
        let returns = self.returns(frame, area.grown(widest_gap), resolution, warnings)?;
        let triangulation = DelaunayTriangulation::<LidarReturn>::bulk_load(returns).map_err(|error| {
            InputError::new(format!("cannot triangulate the ground returns: {error}")).help("check the `crs`")
        })?;

        let (mut triangles, mut bridged) = (Vec::new(), 0.0);
        let is_fringe = fringe(&triangulation, ordinary_edge);
        for face in triangulation.inner_faces().filter(|face| !is_fringe[face.index()]) {
            let longest = face.adjacent_edges().iter().map(|edge| edge.length_2()).fold(0.0, f64::max).sqrt();
            if longest <= widest_gap {
                triangles.push(face.vertices().map(|vertex| vertex.fix().index() as u32));
                if longest > ordinary_edge && area.contains([face.center().x, face.center().y].into()) {
                    bridged += plan_area(face.vertices().map(|vertex| vertex.data().0.xy()));
                }
            }
        }
        if bridged >= 1.0 {
            let message = format!(
                "bridged {bridged:.0} m² that have no ground returns, in gaps of {ordinary_edge:.0} to {widest_gap:.0} m"
            );
            warnings.push(InputError::new(message).help(
                "they are often roofs, thickets or water; to keep them out of bounds, write `elevation: {file: FILE, largest_hole: 0}`",
            ));
        }
        let vertices = triangulation.vertices().map(|vertex| vertex.data().0).collect();
        drop(triangulation);
        Ok(Box::new(TriangleSurface::new(vertices, triangles, area)))
    }
}

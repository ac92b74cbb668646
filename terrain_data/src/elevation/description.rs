//! What an elevation file holds, for `terrain info`.

use serde::Serialize;

/// One elevation file. What was not measured is `None`.
#[derive(Clone, Debug, Serialize)]
pub struct ElevationFileInfo {
    /// As the user named it.
    pub file: String,
    /// What kind of file it is.
    #[serde(flatten)]
    pub content: FormatDetails,
    /// The name of its CRS.
    pub crs: Option<String>,
    /// The metres that a unit of its heights is taken for.
    pub vertical_unit_m: f64,
    /// Its true width and height along its own axes, through its centre.
    pub ground_size_m: [f64; 2],
    /// Its lowest ground.
    pub min_m: Option<f64>,
    /// Its highest ground.
    pub max_m: Option<f64>,
}

/// What only one kind of file has.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FormatDetails {
    /// A grid of heights.
    Raster {
        /// Its columns and rows.
        cells: [usize; 2],
        /// How many hold no height.
        nodata_cells: Option<usize>,
    },
    /// LiDAR returns.
    PointCloud {
        /// All of them.
        points: u64,
        /// Those that are taken as ground.
        ground_points: u64,
    },
    /// A triangulated irregular network.
    Tin {
        /// The surface that is described.
        name: String,
        /// All surfaces in the file.
        surfaces: Vec<String>,
        /// How many points it has.
        vertices: usize,
        /// How many visible triangles it has.
        faces: usize,
    },
}

/// The lowest and highest of some heights, passing over NaN.
pub(super) fn range(heights: impl IntoIterator<Item = f64>) -> (Option<f64>, Option<f64>) {
    let (low, high) = heights
        .into_iter()
        .fold((f64::NAN, f64::NAN), |(low, high), height| (low.min(height), high.max(height)));
    (Some(low).filter(|low| !low.is_nan()), Some(high).filter(|high| !high.is_nan()))
}

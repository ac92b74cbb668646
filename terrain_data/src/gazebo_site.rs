//! A Gazebo world as a whole site: level ground round its models, at its own place on Earth.

use std::path::Path;

use config::{InputError, YamlDocument, store};
use nalgebra::Vector2;
use serde_json::json;

use crate::sdf;

/// In metres, beyond the furthest model.
const MARGIN: f64 = 50.0;

pub(crate) fn is_world(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("world") || it.eq_ignore_ascii_case("sdf"))
}

/// The site file that stands for a world.
pub(crate) fn site_file(path: &Path) -> Result<YamlDocument, InputError> {
    let describe = || {
        let world = sdf::read(path, Vec::new())?;
        let radii: Vec<f64> = world.shapes.iter().map(sdf::Shape::radius).collect();
        let of_parts = world
            .parts
            .iter()
            .map(|it| Vector2::new(it.position[0], it.position[1]).abs().add_scalar(radii[it.shape]));
        let of_maps =
            world.height_maps.iter().flat_map(|it| [it.area().min, it.area().max]).map(|it| it.coords.abs());
        let reach = of_parts.chain(of_maps).fold(Vector2::zeros(), |a, b| a.sup(&b));
        let ([lat, lon, elevation], size) = (world.origin, reach.map(|half| 2.0 * (half + MARGIN).ceil()));
        let site = json!({
            "version": 1,
            "origin": { "lat": lat, "lon": lon },
            "generate": { "size": [size.x, size.y], "elevation": elevation },
            "layers": [{ "gazebo": path.file_name().unwrap_or_default().to_string_lossy() }],
        });
        Ok(site.to_string())
    };
    YamlDocument::parse(&store::value(&format!("site of {}", path.display()), describe)?, path)
}

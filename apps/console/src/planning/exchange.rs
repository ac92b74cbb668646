//! Routes that come from the browser's machine as files, and go to it.

use std::path::Path;

use config::{InputError, InputErrors};
use serde::Deserialize;
use serde_json::{Value, json};
use terrain_data::routes::{self, ImportedRoute, RouteFileOptions};

use super::MissionEditor;

#[derive(Deserialize)]
pub(crate) struct RouteExport {
    site: String,
    name: String,
    format: String,
    points: Vec<[f64; 2]>,
}

impl MissionEditor {
    /// Every line of a file, on the map of a site. `name` is the site's key, a slash, and the file's own name.
    pub fn import(&self, name: &Path, content: &[u8]) -> Result<Value, InputErrors> {
        const MOST_LINES: usize = 100;
        let frame = self.site(&name.parent().unwrap_or(name).to_string_lossy())?.world.frame;
        let cannot = |error| InputError::new(format!("cannot keep the file while it is read: {error}"));
        let folder = tempfile::Builder::new().prefix(".import").tempdir_in(".").map_err(cannot)?;
        let file = folder.path().join(name.file_name().unwrap_or_default());
        std::fs::write(&file, content).map_err(cannot)?;

        let first = ImportedRoute::read(
            &file,
            &RouteFileOptions { settles_for_first: true, ..RouteFileOptions::default() },
            &mut Vec::new(),
        )?;
        let (mut lines, mut warnings) = (Vec::new(), Vec::new());
        for (name, _) in first.lines.into_iter().filter(|(_, count)| *count != 1).take(MOST_LINES) {
            let route = ImportedRoute::read(
                &file,
                &RouteFileOptions { name: Some(name), ..RouteFileOptions::default() },
                &mut warnings,
            )?;
            let points: Vec<[f64; 2]> =
                route.points.iter().map(|point| frame.to_local(*point).into()).collect();
            lines.push(json!({ "name": route.name, "points": points }));
        }
        Ok(json!({ "lines": lines, "warnings": warnings }))
    }

    pub fn export(
        &self,
        RouteExport { site, name, format, points }: &RouteExport,
    ) -> Result<Vec<u8>, InputErrors> {
        let frame = self.site(site)?.world.frame;
        let points: Vec<_> = points.iter().map(|point| frame.to_geo((*point).into())).collect();
        Ok(routes::write(format, name, &points)?)
    }
}

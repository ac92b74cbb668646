//! Checking the files that a file links to, such as the sources of a VRT: each must be local.

use std::collections::HashSet;
use std::path::Path;

use config::InputError;

use crate::gis;
use crate::offline::is_remote;
use config::xml;

/// Refuses a file that draws on a server, itself or through others. The proxy above yields to `no_proxy`.
pub(crate) fn check_sources(path: &Path) -> Result<(), InputError> {
    let (mut waiting, mut seen) = (vec![path.to_owned()], HashSet::new());
    while let Some(path) = waiting.pop() {
        let head = String::from_utf8_lossy(&gis::head(&path)).into_owned();
        if head.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).starts_with('{') {
            check_crs_is_no_link(&path)?;
        }
        if head.contains("<OGRVRTDataSource") {
            return Err(InputError::new(format!(
                "{} is a vector VRT, which can run SQL and is not read",
                path.display()
            ))
            .help("if you trust it, convert it with `ogr2ogr out.gpkg FILE`, and give that"));
        }
        let identity = path.canonicalize().unwrap_or_default();
        if !seen.insert(identity) {
            continue;
        }
        for source in sources_of(&path)? {
            if is_remote(&source) {
                return Err(InputError::new(format!(
                    "{} draws on `{source}`, which is not a local file",
                    path.display()
                ))
                .help("fetch the part that you need with `gdal_translate` or `ogr2ogr`, and give that"));
            }
            // The source is one of these, as an attribute says. A prefix, as in `/vsizip/` or `CSV:`, hides a path.
            let places = [path.with_file_name("").join(&source), source.as_str().into()];
            let hidden = source.split([':', '"']).map(|part| path.with_file_name("").join(part));
            places
                .iter()
                .filter(|place| place.exists())
                .cloned()
                .chain(hidden)
                .try_for_each(|it| config::check_reach(&it))?;
            waiting.extend(places);
        }
    }
    Ok(())
}

/// The GeoJSON of 2008 could give a CRS as an address, which GDAL fetches.
fn check_crs_is_no_link(path: &Path) -> Result<(), InputError> {
    let text = config::read_text(path)?.to_lowercase();
    let mut objects = text.split("\"crs\"").skip(1).filter_map(|rest| {
        rest.trim_start_matches([':', ' ', '\t', '\n']).strip_prefix('{')?.split('}').next()
    });
    if objects.any(|crs| crs.contains("\"href\"") || crs.contains("\"url\"")) {
        return Err(InputError::new(format!(
            "{} gives its CRS as a link, which is not followed",
            path.display()
        ))
        .help("take the `crs` out of the file, and give it as an EPSG code"));
    }
    Ok(())
}

/// The names of the files that a VRT draws on. Any other file has none.
pub(crate) fn sources_of(path: &Path) -> Result<Vec<String>, InputError> {
    if !String::from_utf8_lossy(&gis::head(path)).contains("<VRTDataset") {
        return Ok(Vec::new());
    }
    let names_a_source =
        |node: &roxmltree::Node| ["SourceFilename", "SourceDataset"].iter().any(|tag| xml::is(*node, tag));
    xml::read(path, &xml::decode(&config::read_bytes(path)?, path)?, |file| {
        Ok(file.root().descendants().filter(names_a_source).map(xml::text).collect())
    })
}

//! Keeping GDAL to reading local files: a file may name a server, or hold SQL that writes.

use std::path::{Path, PathBuf};

use gdal::{DriverManager, config};
use input::Fault;

use crate::{gis, xml};

/// The drivers that talk to servers, fetch schemas, start programs or run SQL from a file.
const UNSAFE_DRIVERS: &str = "ADBC AmigoCloud Carto CouchDB CSW DAAS EEDA EEDAI Elasticsearch GMLAS GPSBabel HANA \
    HTTP MongoDBv3 MSSQLSpatial MySQL NGW OAPIF OCI ODBC OGCAPI OGR_OGDI OGR_VRT PLMOSAIC PLSCENES \
    PostGISRaster PostgreSQL STACIT STACTA WCS WFS WMS WMTS";

const OPTIONS: [(&str, &str); 9] = [
    ("CPL_VSIL_CURL_ALLOWED_FILENAME", "none"),
    // curl gives up on a proxy of an unknown scheme before it opens a socket.
    ("GDAL_HTTP_PROXY", "offline://none"),
    ("GDAL_HTTPS_PROXY", "offline://none"),
    ("AWS_NO_SIGN_REQUEST", "YES"),
    ("AZURE_NO_SIGN_REQUEST", "YES"),
    ("GS_NO_SIGN_REQUEST", "YES"),
    ("GML_DOWNLOAD_WFS_SCHEMA", "NO"),
    ("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"),
    ("GDAL_VRT_ENABLE_PYTHON", "NO"),
];

pub(crate) fn configure() {
    for (key, value) in OPTIONS {
        config::set_config_option(key, value).expect("the option holds no NUL");
    }
    for driver in UNSAFE_DRIVERS.split(' ').filter_map(|name| DriverManager::get_driver_by_name(name).ok()) {
        DriverManager::deregister_driver(&driver);
    }
}

/// Whether GDAL would take a name for that of something on a server.
pub(crate) fn is_remote(name: &str) -> bool {
    const LOCAL: [&str; 3] = ["zip/", "gzip/", "tar/"];
    name.contains("://")
        || name.split("/vsi").skip(1).any(|rest| !LOCAL.iter().any(|local| rest.starts_with(local)))
}

/// Refuses a file that draws on a server, itself or through others. The proxy above yields to `no_proxy`.
pub(crate) fn check_sources(path: &Path) -> Result<(), Fault> {
    let (mut waiting, mut seen) = (vec![path.to_owned()], Vec::<PathBuf>::new());
    while let Some(path) = waiting.pop() {
        let head = String::from_utf8_lossy(&gis::head(&path)).into_owned();
        if head.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).starts_with('{') {
            check_crs_is_no_link(&path)?;
        }
        if head.contains("<OGRVRTDataSource") {
            return Err(Fault::new(format!(
                "{} is a vector VRT, which can run SQL and is not read",
                path.display()
            ))
            .help("if you trust it, convert it with `ogr2ogr out.gpkg FILE`, and give that"));
        }
        let identity = path.canonicalize().unwrap_or_default();
        if !head.contains("<VRTDataset") || seen.contains(&identity) {
            continue;
        }
        seen.push(identity);
        for source in xml::read(&path, &input::read_text(&path)?, |file| Ok(sources(file)))? {
            if is_remote(&source) {
                return Err(Fault::new(format!(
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
                .try_for_each(|it| input::check_reach(&it))?;
            waiting.extend(places);
        }
    }
    Ok(())
}

/// The GeoJSON of 2008 could give a CRS as an address, which GDAL fetches.
fn check_crs_is_no_link(path: &Path) -> Result<(), Fault> {
    let text = input::read_text(path)?.to_lowercase();
    let mut objects = text.split("\"crs\"").skip(1).filter_map(|rest| {
        rest.trim_start_matches([':', ' ', '\t', '\n']).strip_prefix('{')?.split('}').next()
    });
    if objects.any(|crs| crs.contains("\"href\"") || crs.contains("\"url\"")) {
        return Err(Fault::new(format!("{} gives its CRS as a link, which is not followed", path.display()))
            .help("take the `crs` out of the file, and give it as an EPSG code"));
    }
    Ok(())
}

fn sources(file: &xml::File) -> Vec<String> {
    let names_a_source =
        |node: &roxmltree::Node| ["SourceFilename", "SourceDataset"].iter().any(|tag| xml::is(*node, tag));
    file.root().descendants().filter(names_a_source).map(xml::text).collect()
}

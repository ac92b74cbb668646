//! Checks of the archives that GDAL unpacks itself, some of them into memory: spreadsheets and zipped layers.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use config::{InputError, SourceLocation};
use flate2::read::{DeflateDecoder, MultiGzDecoder};
use quick_xml::events::Event;
use zip::{CompressionMethod, ZipArchive};

use crate::gis;

/// In bytes, unpacked.
const LARGEST: u64 = 512 << 20;

pub(crate) fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04")
}

/// Refuses a zip or a gzip file that holds too much. One that is damaged is left for its reader to name.
pub(crate) fn check_size(path: &Path) -> Result<(), InputError> {
    let head = gis::head(path);
    let size = match File::open(path) {
        Ok(file) if is_zip(&head) || ["zip", "kmz"].contains(&gis::extension(path).as_str()) => {
            zipped_size(file)
        }
        Ok(file) if head.starts_with(b"\x1f\x8b") => measure(MultiGzDecoder::new(file)),
        _ => 0,
    };
    if size > LARGEST {
        return Err(InputError::new(format!("{} unpacks to over {} MiB", path.display(), LARGEST >> 20))
            .help("if you trust it, unpack it, and give the file that is needed"));
    }
    Ok(())
}

/// Refuses a zip file of which a part would be passed over: only KML, or the shapefiles of one folder, are read together.
pub(crate) fn check_is_read_whole(path: &Path) -> Result<(), InputError> {
    const VECTORS: [&str; 9] = ["dxf", "geojson", "gml", "gpkg", "gpx", "kml", "kmz", "shp", "zip"];
    check_size(path)?;
    let names = members(path);
    let kind = |name: &PathBuf| {
        (gis::extension(name), name.parent().filter(|_| gis::extension(name) == "shp").map(Path::to_owned))
    };
    let mut vectors = names.iter().filter(|name| VECTORS.contains(&gis::extension(name).as_str()));
    if let Some(first) = vectors.next()
        && let Some(other) = vectors.find(|other| kind(other) != kind(first))
    {
        let error = SourceLocation::file(path).error(format!(
            "this archive holds {} as well as {}",
            other.display(),
            first.display()
        ));
        return Err(error.help("unpack it, and give each file that is needed"));
    }
    match names
        .iter()
        .filter(|name| name.starts_with("xl/worksheets"))
        .find_map(|name| row_of_formulas(path, name))
    {
        Some(row) => Err(SourceLocation::file(path)
            .error(format!("row {row} of a sheet has only formulas, whose values were not saved"))
            .help("open the file in a spreadsheet program, and save it again")),
        None => Ok(()),
    }
}

/// The files in a zip file.
pub(crate) fn members(path: &Path) -> Vec<PathBuf> {
    let archive = File::open(path).ok().and_then(|file| ZipArchive::new(file).ok());
    let names = archive.iter().flat_map(ZipArchive::file_names).flatten().map(|name| PathBuf::from(&*name));
    names.filter(|name| !name.starts_with("__MACOSX")).collect()
}

/// The number of the first row of a worksheet that has formulas and no value. GDAL takes it for an empty one.
fn row_of_formulas(path: &Path, sheet: &Path) -> Option<String> {
    let mut archive = ZipArchive::new(File::open(path).ok()?).ok()?;
    let mut reader =
        quick_xml::Reader::from_reader(io::BufReader::new(archive.by_name(sheet.to_str()?).ok()?));
    let (mut buffer, mut row, mut element) = (Vec::new(), String::new(), Vec::new());
    let (mut has_formula, mut has_value) = (false, false);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) => {
                let attribute = |name| Some(tag.try_get_attribute(name).ok()??.value.into_owned());
                element = tag.local_name().as_ref().to_vec();
                match &element[..] {
                    b"row" => {
                        row = String::from_utf8_lossy(&attribute("r").unwrap_or_default()).into_owned();
                        (has_formula, has_value) = (false, false);
                    }
                    b"f" => has_formula = true,
                    // A formula whose value is text may have an empty one.
                    b"c" => has_value |= attribute("t").is_some_and(|kind| kind == b"str"),
                    _ => {}
                }
            }
            Event::Text(_) => has_value |= element == b"v" || element == b"t",
            Event::End(tag) if tag.local_name().as_ref() == b"row" && has_formula && !has_value => {
                return Some(row);
            }
            Event::Eof => return None,
            _ => element.clear(),
        }
    }
}

/// Up to the first member that takes it past the limit.
fn zipped_size(file: File) -> u64 {
    let Ok(mut archive) = ZipArchive::new(file) else { return 0 };
    let mut total = 0_u64;
    for index in 0..archive.len() {
        let Ok(member) = archive.by_index_raw(index) else { continue };
        // GDAL reads on past the size that a member states.
        let is_in_doubt = member.compression() == CompressionMethod::Deflated && member.size() <= LARGEST;
        total = total.saturating_add(if is_in_doubt {
            measure(DeflateDecoder::new(member))
        } else {
            member.size()
        });
        if total > LARGEST {
            break;
        }
    }
    total
}

/// How much can be read, up to just past the limit.
fn measure(content: impl Read) -> u64 {
    let mut content = content.take(LARGEST + 1);
    _ = io::copy(&mut content, &mut io::sink());
    LARGEST + 1 - content.limit()
}

//! How far an archive may swell. GDAL unpacks spreadsheets, KMZ and zipped layers itself, some of them into memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::{DeflateDecoder, MultiGzDecoder};
use input::Fault;
use zip::{CompressionMethod, ZipArchive};

use crate::gis;

/// In bytes, unpacked.
const LARGEST: u64 = 512 << 20;

pub(crate) fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04")
}

/// Refuses a zip or a gzip file that holds too much. One that is damaged is left for its reader to name.
pub(crate) fn check_size(path: &Path) -> Result<(), Fault> {
    let head = gis::head(path);
    let size = match File::open(path) {
        Ok(file) if is_zip(&head) || ["zip", "kmz"].contains(&gis::extension(path).as_str()) => {
            zipped_size(file)
        }
        Ok(file) if head.starts_with(b"\x1f\x8b") => measure(MultiGzDecoder::new(file)),
        _ => 0,
    };
    if size > LARGEST {
        return Err(Fault::new(format!("{} unpacks to over {} MiB", path.display(), LARGEST >> 20))
            .help("if you trust it, unpack it, and give the file that is needed"));
    }
    Ok(())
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

//! GeoTIFF keys, which LAS files use too. GDAL reads most, but gives up on some that hold a good EPSG code.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use config::units::{FOOT, US_SURVEY_FOOT};
use gdal::spatial_ref::SpatialRef;
use gdal::{Dataset, vsi};

// Tags and keys, from OGC 19-008r4.
pub(crate) const DIRECTORY_TAG: u16 = 34735;
pub(crate) const DOUBLES_TAG: u16 = 34736;
pub(crate) const ASCII_TAG: u16 = 34737;
const MODEL_TYPE: u16 = 1024;
const GEODETIC_CRS: u16 = 2048;
const PROJECTED_CRS: u16 = 3072;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;
const PROJECTED_MODEL: u16 = 1;

/// Each key is its id, the tag that holds its value (0 for none), a count, and the value or its offset.
#[derive(Default)]
pub(crate) struct GeoKeys(Vec<[u16; 4]>);

impl GeoKeys {
    /// From the little-endian bytes of a key directory. LAS writers pad it with zeros and leave it unsorted.
    pub fn parse(directory: &[u8]) -> Self {
        let key = |bytes: &[u8]| [0, 2, 4, 6].map(|at| u16::from_le_bytes([bytes[at], bytes[at + 1]]));
        let mut keys: Vec<_> = directory.chunks_exact(8).skip(1).map(key).filter(|key| key[0] != 0).collect();
        keys.sort_unstable();
        Self(keys)
    }

    /// Those of a TIFF or BigTIFF file; none for any other file.
    pub fn of_tiff(path: &Path) -> Self {
        tiff_directory(path).map(|directory| Self::parse(&directory)).unwrap_or_default()
    }

    fn code(&self, id: u16) -> Option<u16> {
        self.0.iter().find(|key| key[..2] == [id, 0]).map(|key| key[3])
    }

    /// The CRS of their EPSG code, whatever else they say.
    pub fn coded_crs(&self) -> Option<SpatialRef> {
        let is_projected =
            self.code(PROJECTED_CRS).is_some() || self.code(MODEL_TYPE) == Some(PROJECTED_MODEL);
        SpatialRef::from_epsg(self.code(if is_projected { PROJECTED_CRS } else { GEODETIC_CRS })?.into()).ok()
    }

    /// In metres. American files often pair the code of a datum in metres with this key in feet, and mean feet.
    pub fn vertical_unit(&self) -> Option<f64> {
        match self.code(VERTICAL_UNITS)? {
            9001 => Some(1.0),
            9002 => Some(FOOT),
            9003 => Some(US_SURVEY_FOOT),
            _ => None,
        }
    }

    /// GeoTIFF 1.0 has a code for the heights above each ellipsoid, and 1.1 gives that of a CRS in three dimensions.
    pub fn counts_from_ellipsoid(&self) -> bool {
        matches!(self.code(VERTICAL_CRS), Some(5001..=5033 | 4937 | 4979 | 6319))
    }

    /// What GDAL makes of them, which it will tell only of a TIFF: so they are wrapped in one, of one pixel.
    pub fn described_crs(&self, doubles: &[u8], ascii: &[u8]) -> Option<SpatialRef> {
        static FILES: AtomicUsize = AtomicUsize::new(0);
        crate::gis::init();
        let name = format!("/vsimem/geokeys_{}.tif", FILES.fetch_add(1, Ordering::Relaxed));
        let mut tiff = self.tiff(doubles, ascii);
        let _file = vsi::create_mem_file_from_ref(&name, &mut tiff).ok()?;
        crate::gis::quietly(|| Dataset::open(&name).and_then(|dataset| dataset.spatial_ref())).ok()
    }

    fn tiff(&self, doubles: &[u8], ascii: &[u8]) -> Vec<u8> {
        const ASCII: (u16, usize) = (2, 1);
        const SHORT: (u16, usize) = (3, 2);
        const DOUBLE: (u16, usize) = (12, 8);
        let header = [1, 1, 0, self.0.len() as u16];
        let directory =
            [header].iter().chain(&self.0).flatten().flat_map(|word| word.to_le_bytes()).collect();
        let ascii = ascii.iter().map(|&byte| if byte == 0 { b'|' } else { byte }).chain([0]).collect();
        // Width, height, bits, photometric interpretation, and the strip's offset and length.
        let image = [(256, 1), (257, 1), (258, 8), (262, 1), (273, 8), (279, 1)];
        let mut fields = image.map(|(tag, value)| (tag, SHORT, vec![value, 0])).to_vec();
        fields.extend([
            (DIRECTORY_TAG, SHORT, directory),
            (DOUBLES_TAG, DOUBLE, doubles.to_vec()),
            (ASCII_TAG, ASCII, ascii),
        ]);
        fields.retain(|(.., bytes)| bytes.len() > 1);

        let mut file = [b"II*\0\x08\0\0\0".as_slice(), &(fields.len() as u16).to_le_bytes()].concat();
        let (mut heap, heap_start) = (Vec::new(), file.len() + 12 * fields.len() + 4);
        for (tag, (kind, size), mut bytes) in fields {
            file.extend([tag, kind].map(u16::to_le_bytes).as_flattened());
            file.extend(((bytes.len() / size) as u32).to_le_bytes());
            if bytes.len() > 4 {
                file.extend(((heap_start + heap.len()) as u32).to_le_bytes());
                heap.extend(bytes);
            } else {
                bytes.resize(4, 0);
                file.extend(bytes);
            }
        }
        [file, vec![0; 4], heap].concat()
    }
}

/// The key directory of a TIFF's first image, as little-endian bytes.
fn tiff_directory(path: &Path) -> Option<Vec<u8>> {
    const MOST_ENTRIES: u64 = 4096;
    let mut file = File::open(path).ok()?;
    let mut order = [0; 2];
    file.read_exact(&mut order).ok().filter(|()| [b"II", b"MM"].contains(&&order))?;
    let mut number = |at: u64, size: u64| {
        let mut bytes = vec![0; size as usize];
        file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        if &order == b"II" {
            bytes.reverse();
        }
        Some(bytes.into_iter().fold(0, |number, byte| number << 8 | u64::from(byte)))
    };
    let (offset_size, count_size) = match number(2, 2)? {
        42 => (4, 2),
        43 => (8, 8),
        _ => return None,
    };
    let image = number(offset_size, offset_size)?;
    let entries = number(image, count_size)?.min(MOST_ENTRIES);
    let entry = (0..entries)
        .map(|index| image + count_size + index * (4 + 2 * offset_size))
        .find(|&entry| number(entry, 2) == Some(DIRECTORY_TAG.into()))?;
    let (count, start) = (number(entry + 4, offset_size)?, number(entry + 4 + offset_size, offset_size)?);
    let words = (0..count.min(MOST_ENTRIES)).map_while(|index| number(start.checked_add(2 * index)?, 2));
    Some(words.flat_map(|word| (word as u16).to_le_bytes()).collect())
}

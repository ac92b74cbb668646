//! Reading LAS and LAZ files.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use config::InputError;
use las::{Header, Reader};
use nalgebra::{Point2, Point3};
use world::MapRectangle;

use crate::geokeys::{ASCII_TAG, DIRECTORY_TAG, DOUBLES_TAG, GeoKeys};
use crate::stated::DeclaredCrs;
use crate::{crs, panics};

// Classes, from the ASPRS LAS 1.4 specification. Before its point formats, 11 had no fixed meaning.
const GROUND: u8 = 2;
const ROAD_SURFACE: u8 = 11;

pub(super) struct LasFile {
    pub path: PathBuf,
    header: Header,
}

impl LasFile {
    pub fn open(path: &Path) -> Result<Self, InputError> {
        config::check_reach(path)?;
        guarded(path, || check_lengths(path))?;
        let header = guarded(path, || Reader::from_path(path))?.header().clone();
        if header.number_of_points() == 0 {
            return Err(InputError::new(format!("{} holds no points", path.display())).help("leave it out"));
        }
        Ok(Self { path: path.to_owned(), header })
    }

    pub fn points(&self) -> u64 {
        self.header.number_of_points()
    }

    pub fn extent(&self) -> MapRectangle {
        let las::Bounds { min, max } = self.header.bounds();
        MapRectangle { min: Point2::new(min.x, min.y), max: Point2::new(max.x, max.y) }
    }

    /// Halfway between its lowest and its highest return, in its own unit.
    pub fn middle_height(&self) -> f64 {
        self.header.bounds().min.z.midpoint(self.header.bounds().max.z)
    }

    pub fn usual_ground_classes(&self) -> Vec<u8> {
        if self.header.point_format().is_extended { vec![GROUND, ROAD_SURFACE] } else { vec![GROUND] }
    }

    /// From its WKT or its GeoTIFF keys, whichever it has.
    pub fn stated(&self) -> DeclaredCrs {
        let record = |id: u16| {
            let found =
                self.header.all_vlrs().find(|vlr| vlr.user_id == "LASF_Projection" && vlr.record_id == id);
            found.map_or(&[][..], |vlr| &vlr.data)
        };
        let wkt = String::from_utf8_lossy(self.header.get_wkt_crs_bytes().unwrap_or_default());
        let from_wkt = crs::definition(wkt.split('\0').next().unwrap_or_default());
        let keys = GeoKeys::parse(record(DIRECTORY_TAG));
        let found = from_wkt.or_else(|| keys.described_crs(record(DOUBLES_TAG), record(ASCII_TAG)));
        DeclaredCrs::new(found, &keys, self.extent())
    }

    /// Hands over the returns of the given classes, a batch at a time. Answers with all the classes that it met.
    pub fn scan(
        &self,
        classes: &[u8],
        warnings: &mut Vec<InputError>,
        mut take: impl FnMut(Vec<Point3<f64>>) -> Result<(), InputError>,
    ) -> Result<BTreeSet<u8>, InputError> {
        const BATCH_BYTES: u64 = 8 << 20;
        const FLAGS_BYTE: usize = 15;
        let format = self.header.point_format();
        let withheld_bit = if format.is_extended { 1 << 2 } else { 1 << 7 };
        let mut reader = guarded(&self.path, || Reader::from_path(&self.path))?;
        let (mut is_met, mut strays) = ([false; 256], 0);
        loop {
            let batch = guarded(&self.path, || reader.read_points(BATCH_BYTES / u64::from(format.len())))?;
            if batch.is_empty() {
                break;
            }
            let records = batch.raw_bytes().chunks_exact(batch.record_len()).zip(batch.classification());
            let mut wanted = Vec::new();
            for (((x, y), z), (record, class)) in batch.x().zip(batch.y()).zip(batch.z()).zip(records) {
                is_met[usize::from(class)] = true;
                if classes.contains(&class) && record[FLAGS_BYTE] & withheld_bit == 0 {
                    wanted.push(Point3::new(x, y, z));
                }
            }
            strays += wanted.extract_if(.., |point| !self.is_within_bounds(*point)).count();
            take(wanted)?;
        }
        if strays > 0 {
            let message = format!(
                "{strays} ground returns of {} lie outside its own bounds, and are left out",
                self.path.display()
            );
            warnings.push(
                InputError::new(message)
                    .help("the file may be damaged; if only its header is stale, run `lasinfo -repair_bb`"),
            );
        }
        Ok((0..=u8::MAX).filter(|&class| is_met[usize::from(class)]).collect())
    }

    /// LAZ has no checksum: damage shows only as points in wild places.
    fn is_within_bounds(&self, point: Point3<f64>) -> bool {
        let (extent, las::Bounds { min, max }) = (self.extent(), self.header.bounds());
        extent.grown(0.01 * extent.size().max()).contains(point.xy())
            && (min.z - 1.0..=max.z + 1.0).contains(&point.z)
    }
}

/// The library takes memory for as much as a file states, and running out of that cannot be caught.
fn check_lengths(path: &Path) -> las::Result<()> {
    const COMPRESSED: u8 = 0x80;
    const RECORD_LENGTH_OFFSET: u64 = 20;
    const CHUNK_COUNT_OFFSET: u64 = 4;
    let file = File::open(path)?;
    let (header, size) = (las::raw::Header::read_from(BufReader::new(&file))?, file.metadata()?.len());
    let number = |at: u64, width: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..width], at).ok().map(|()| u64::from_le_bytes(bytes))
    };
    let record =
        header.evlr.and_then(|it| number(it.start_of_first_evlr.checked_add(RECORD_LENGTH_OFFSET)?, 8));
    // A writer that could not go back has put the place of its table of chunks at the very end.
    let points = u64::from(header.offset_to_point_data);
    let table =
        number(points, 8).filter(|at| at.cast_signed() > points.cast_signed()).or(number(size - 8, 8));
    let chunks = table
        .filter(|_| header.point_data_record_format & COMPRESSED != 0)
        .and_then(|at| number(at.checked_add(CHUNK_COUNT_OFFSET)?, 4));
    match record.max(chunks) > Some(size) {
        true => Err(std::io::Error::other("it states more than it holds").into()),
        false => Ok(()),
    }
}

fn guarded<T>(path: &Path, read: impl FnOnce() -> las::Result<T>) -> Result<T, InputError> {
    let cause = match panics::contain(read) {
        Some(Ok(value)) => return Ok(value),
        Some(Err(error)) => error.to_string(),
        None => "it is damaged".into(),
    };
    Err(InputError::new(format!("cannot read {}: {cause}", path.display()))
        .help("check that the file is whole"))
}

//! A bag of ROS 1, in version 2.0 of its format: records, each with a header of fields and some data.
//!
//! The `rosbag` crate maps the whole file into memory and needs its index, which a bag that is cut off lacks.

use std::collections::HashMap;
use std::io::{self, Read};

use super::LARGEST_PIECE;
use super::collector::Collector;

const VERSION: &[u8; 13] = b"#ROSBAG V2.0\n";
const MESSAGE: u8 = 2;
const BAG_HEADER: u8 = 3;
const CHUNK: u8 = 5;
const CHUNK_INFO: u8 = 6;
const CONNECTION: u8 = 7;

struct Ros1Reader<'a> {
    collector: &'a mut Collector,
    /// The topic of each connection.
    topics: HashMap<u32, usize>,
    /// How many chunks the index at the end has yet to list. `None` if the bag was never closed.
    unlisted_chunks: Option<u32>,
}

pub(super) fn read(mut bytes: impl Read, collector: &mut Collector) -> io::Result<()> {
    let mut version = [0; 13];
    bytes.read_exact(&mut version)?;
    if version != *VERSION {
        return Err(io::Error::other("only version 2.0 of the format is read"));
    }
    let mut reader = Ros1Reader { collector, topics: HashMap::new(), unlisted_chunks: None };
    reader.records(&mut bytes, false)?;
    match reader.unlisted_chunks {
        Some(0) => Ok(()),
        _ => Err(io::Error::other("its index is missing")),
    }
}

impl Ros1Reader<'_> {
    fn records(&mut self, bytes: &mut dyn Read, is_in_chunk: bool) -> io::Result<()> {
        while let Some(length) = length(bytes)? {
            let header = piece(bytes, length)?;
            let size = self::length(bytes)?.ok_or(io::ErrorKind::UnexpectedEof)?;
            match number::<1>(&header, "op")? {
                [CHUNK] if !is_in_chunk => self.chunk(field(&header, "compression")?, size, bytes)?,
                [kind] => self.record(kind, &header, &piece(bytes, size)?)?,
            }
        }
        Ok(())
    }

    /// The size of a chunk is written when it is finished. One that was not goes on to the end of the file.
    fn chunk(&mut self, compression: &[u8], size: u64, bytes: &mut dyn Read) -> io::Result<()> {
        let mut data = bytes.take(if size == 0 { u64::MAX } else { size });
        match compression {
            b"none" => self.records(&mut data, true)?,
            b"bz2" => self.records(&mut bzip2::read::BzDecoder::new(&mut data), true)?,
            b"lz4" => self.records(&mut lz4::Decoder::new(&mut data)?, true)?,
            _ => return Err(io::Error::other("a chunk has an unknown compression")),
        }
        io::copy(&mut data, &mut io::sink()).map(drop)
    }

    fn record(&mut self, kind: u8, header: &[u8], data: &[u8]) -> io::Result<()> {
        let whole = |name| number(header, name).map(u32::from_le_bytes);
        match kind {
            BAG_HEADER if number(header, "index_pos")? != [0; 8] => {
                self.unlisted_chunks = Some(whole("chunk_count")?)
            }
            CHUNK_INFO => self.unlisted_chunks = self.unlisted_chunks.map(|count| count.saturating_sub(1)),
            CONNECTION => {
                let [name, message_type] =
                    [field(header, "topic")?, field(data, "type")?].map(String::from_utf8_lossy);
                self.topics.insert(whole("conn")?, self.collector.topic(&name, &message_type, "ros1"));
            }
            MESSAGE => {
                let time = u64::from_le_bytes(number(header, "time")?);
                if let Some(topic) = self.topics.get(&whole("conn")?) {
                    self.collector.add(*topic, (time & 0xffff_ffff) * 1_000_000_000 + (time >> 32), data);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// `None` at the end.
fn length(bytes: &mut dyn Read) -> io::Result<Option<u64>> {
    let mut read = Vec::new();
    bytes.take(4).read_to_end(&mut read)?;
    match read[..].try_into() {
        Ok(whole) => Ok(Some(u32::from_le_bytes(whole).into())),
        Err(_) if read.is_empty() => Ok(None),
        Err(_) => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

fn piece(bytes: &mut dyn Read, length: u64) -> io::Result<Vec<u8>> {
    if length > LARGEST_PIECE as u64 {
        return Err(io::Error::other("a record is larger than 1 GiB"));
    }
    let mut piece = Vec::new();
    match bytes.take(length).read_to_end(&mut piece)? as u64 == length {
        true => Ok(piece),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// Each field is its length, its name, `=` and its value.
fn field<'a>(mut fields: &'a [u8], name: &str) -> io::Result<&'a [u8]> {
    let mut all = std::iter::from_fn(|| {
        let (length, rest) = fields.split_first_chunk()?;
        let (field, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        fields = rest;
        Some(field)
    });
    let value = all.find_map(|field| field.strip_prefix(name.as_bytes())?.strip_prefix(b"="));
    value.ok_or_else(|| io::Error::other(format!("a record has no `{name}`")))
}

fn number<const SIZE: usize>(fields: &[u8], name: &str) -> io::Result<[u8; SIZE]> {
    field(fields, name)?.try_into().map_err(io::Error::other)
}

//! An MCAP file. Its index is not used, as a file that is cut off has none.

use std::collections::HashMap;
use std::io::{self, Read};

use mcap::records::Record;
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};

use super::LARGEST_PIECE;
use super::collector::Collector;

pub(super) fn read(mut bytes: impl Read, collector: &mut Collector) -> io::Result<()> {
    let options =
        LinearReaderOptions::default().with_validate_chunk_crcs(true).with_record_length_limit(LARGEST_PIECE);
    let mut reader = LinearReader::new_with_options(options);
    let (mut types, mut topics) = (HashMap::new(), HashMap::new());
    while let Some(event) = reader.next_event() {
        let record = match event.map_err(io::Error::other)? {
            LinearReadEvent::Record { opcode, data } => {
                mcap::parse_record(opcode, data).map_err(io::Error::other)?
            }
            LinearReadEvent::ReadRequest(wanted) => {
                let count = bytes.read(reader.insert(wanted))?;
                reader.notify_read(count);
                continue;
            }
        };
        match record {
            Record::Schema { header, .. } => _ = types.insert(header.id, header.name),
            Record::Channel(channel) => {
                let message_type = types.get(&channel.schema_id).map_or("", String::as_str);
                topics.insert(
                    channel.id,
                    collector.topic(&channel.topic, message_type, &channel.message_encoding),
                );
            }
            Record::Message { header, data } => {
                if let Some(topic) = topics.get(&header.channel_id) {
                    collector.add(*topic, header.log_time, &data);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

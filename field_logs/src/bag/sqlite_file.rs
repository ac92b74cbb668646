//! A bag of rosbag2 in SQLite.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::collector::Collector;

pub(super) fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    let [whole_pages, stated_pages] = read_messages(path, collector).map_err(io::Error::other)?;
    match whole_pages < stated_pages {
        true => Err(io::ErrorKind::UnexpectedEof.into()),
        false => Ok(()),
    }
}

/// Gives the number of pages that the file has, and the number that it should have.
fn read_messages(path: &Path, collector: &mut Collector) -> rusqlite::Result<[u64; 2]> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // Without the first, SQLite refuses all of a file that is shorter than its header says.
    database.execute_batch("PRAGMA writable_schema = ON; PRAGMA trusted_schema = OFF")?;
    let tables = "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('topics', 'messages')";
    if database.query_row(tables, [], |row| row.get::<_, i64>(0))? != 2 {
        return Ok([0; 2]);
    }
    let mut query = database.prepare("SELECT id, name, type, serialization_format FROM topics")?;
    let topics = query.query_map([], |row| {
        let [name, message_type, encoding]: [String; 3] = [row.get(1)?, row.get(2)?, row.get(3)?];
        Ok((row.get(0)?, collector.topic(&name, &message_type, &encoding)))
    })?;
    let topics: HashMap<i64, usize> = topics.collect::<Result<_, _>>()?;

    // Pictures and clouds stay on the disk.
    let wanted = topics.iter().filter(|(_, topic)| collector.reads(**topic)).map(|(id, _)| id.to_string());
    let wanted = wanted.collect::<Vec<_>>().join(", ");
    let mut query = database.prepare(&format!(
        "SELECT topic_id, timestamp, CASE WHEN topic_id IN ({wanted}) THEN data END FROM messages NOT INDEXED"
    ))?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        if let Some(topic) = topics.get(&row.get(0)?) {
            let data = row.get_ref(2)?.as_blob().unwrap_or_default();
            collector.add(*topic, row.get::<_, i64>(1)?.max(0) as u64, data);
        }
    }
    let pragma = |name| database.pragma_query_value(None, name, |row| row.get::<_, u32>(0)).map(u64::from);
    let has_journal = path.with_extension("db3-wal").exists();
    let size = path.metadata().ok().filter(|_| !has_journal).map_or(u64::MAX, |file| file.len());
    Ok([size / pragma("page_size")?, pragma("page_count")?])
}

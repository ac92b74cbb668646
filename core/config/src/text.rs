//! Reading a user's file.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::{INVALID_BYTE, InputError, SourceLocation, check_reach, closest};

/// No file that we parse whole is larger.
const LARGEST_FILE: u64 = 512 << 20;

/// The content of a file.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, InputError> {
    read_at_most(path, LARGEST_FILE)
}

/// The content of a file that may have no more than so many bytes.
pub fn read_at_most(path: &Path, largest: u64) -> Result<Vec<u8>, InputError> {
    check_is_stored(path)?;
    crate::store::note_file(path);
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(largest + 1).read_to_end(&mut bytes)) {
        Ok(size) if size as u64 > largest => {
            Err(InputError::new(format!("{} is larger than {} MiB", path.display(), largest >> 20))
                .help("check that it is the file you meant, and cut it down to the part that is needed"))
        }
        Ok(_) => Ok(bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(missing_file(path)),
        Err(error) => Err(InputError::new(format!("cannot read {}: {error}", path.display()))),
    }
}

/// Refuses what is out of reach, and a pipe or a device, which could keep its reader waiting for ever.
pub fn check_is_stored(path: &Path) -> Result<(), InputError> {
    check_reach(path)?;
    match path.metadata() {
        Ok(it) if !it.is_file() && !it.is_dir() => {
            Err(InputError::new(format!("{} is a pipe or a device, not a file", path.display()))
                .help("save its content in a file, and give that"))
        }
        _ => Ok(()),
    }
}

/// The content of a text file: see [`decode_text`].
pub fn read_text(path: &Path) -> Result<String, InputError> {
    read_bytes(path).map(|bytes| decode_text(&bytes))
}

/// Decodes by the byte-order mark, or else as UTF-8, and ends every line with `\n`.
pub fn decode_text(bytes: &[u8]) -> String {
    decode_as(UTF_8, bytes)
}

/// The same for a format that declares its encoding.
pub fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> String {
    encoding.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// A warning, if decoding has cost a text some of its letters.
pub fn invalid_bytes(text: &str, file: &SourceLocation) -> Option<InputError> {
    let (number, line) = (1..).zip(text.lines()).find(|(_, line)| line.contains(INVALID_BYTE))?;
    let warning = file.at_line(number, line).error("some names in this file are not UTF-8, and lose letters");
    Some(warning.help("save it as UTF-8; Excel calls that `CSV UTF-8`"))
}

/// The error for a file that is not there, with the neighbour that was probably meant.
pub fn missing_file(path: &Path) -> InputError {
    if let Err(error) = check_reach(path) {
        return error;
    }
    if path.is_dir() {
        return InputError::new(format!("{} is a folder", path.display())).help("name a file in it");
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let help = match fs::read_dir(folder) {
        Ok(entries) => {
            let mut names: Vec<String> =
                entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
            names.sort();
            let wanted = path.file_name().unwrap_or_default().to_string_lossy();
            match closest(&wanted, names.iter().map(String::as_str)) {
                Some(name) => format!("did you mean `{name}`?"),
                None => "check the name; a path in a file is relative to that file's folder".into(),
            }
        }
        Err(_) => format!(
            "there is no folder {}; a path in a file is relative to that file's folder",
            folder.display()
        ),
    };
    InputError::new(format!("there is no file {}", path.display())).help(help)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_decides_and_nothing_is_guessed() {
        let utf16 = |order: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(order).collect();
        let saved: [Vec<u8>; 4] = [
            "a: 5°\rb".into(),
            "\u{feff}a: 5°\r\nb".into(),
            utf16(u16::to_le_bytes, "\u{feff}a: 5°\r\nb"),
            utf16(u16::to_be_bytes, "\u{feff}a: 5°\nb"),
        ];
        for bytes in saved {
            assert_eq!(decode_text(&bytes), "a: 5°\nb");
        }
        let from_excel = decode_text(b"name,x\n\xb3\xb9ka,1");
        assert_eq!(from_excel, "name,x\n\u{fffd}\u{fffd}ka,1");
        assert_eq!(invalid_bytes(&from_excel, &SourceLocation::default()).unwrap().place.unwrap().line, 2);
    }

    #[test]
    fn a_missing_file_suggests_its_neighbour() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("patrol.kml"), "").unwrap();
        let error = read_text(&folder.path().join("Patrl.kml")).unwrap_err();
        assert_eq!(error.help.unwrap(), "did you mean `patrol.kml`?");
    }
}

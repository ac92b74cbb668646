//! The materials of an OBJ file: only their colours and their pictures.

use std::path::{Path, PathBuf};

use world::objects::TextureWrap;

#[derive(Default)]
pub(super) struct MtlMaterial {
    pub name: String,
    pub colour: Option<[f32; 3]>,
    /// Its path from the OBJ file.
    pub picture: Option<(String, TextureWrap)>,
}

/// Those in the files that an `mtllib` line names. It may have one name with spaces, or several names.
pub(super) fn read(obj: &Path, names: &str) -> Vec<MtlMaterial> {
    let of_file = |name: &str| {
        // Exporters often write the folder of their own machine.
        let name = PathBuf::from(name.replace('\\', "/"));
        [name.as_path(), Path::new(name.file_name()?)].into_iter().find_map(|name| {
            let text = config::read_text(&obj.with_file_name(name)).ok()?;
            Some(parse(&text, name.parent().unwrap_or(name)))
        })
    };
    of_file(names).unwrap_or_else(|| names.split_whitespace().filter_map(of_file).flatten().collect())
}

/// The keyword of a line, and the rest of it.
pub(super) fn statement(line: &str) -> (&str, &str) {
    let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    (keyword, rest.trim_start())
}

fn parse(text: &str, folder: &Path) -> Vec<MtlMaterial> {
    let mut materials: Vec<MtlMaterial> = Vec::new();
    for (keyword, rest) in text.lines().map(statement) {
        match (keyword.to_lowercase().as_str(), materials.last_mut()) {
            ("newmtl", _) => materials.push(MtlMaterial { name: rest.into(), ..MtlMaterial::default() }),
            ("kd", Some(material)) => {
                let numbers: Vec<f32> = rest.split_whitespace().map_while(|word| word.parse().ok()).collect();
                material.colour = numbers.first_chunk().copied().or(numbers.first().map(|grey| [*grey; 3]));
            }
            ("map_kd", Some(material)) => {
                let wrap = if rest.contains("-clamp on") { TextureWrap::Clamp } else { TextureWrap::Repeat };
                material.picture = Some((folder.join(without_options(rest)).display().to_string(), wrap));
            }
            _ => {}
        }
    }
    materials
}

/// Options such as `-s 1 1 1` may stand before the name of a picture, and the name may have spaces.
fn without_options(mut picture: &str) -> &str {
    let is_option =
        |word: &str| word.starts_with('-') || word.parse::<f32>().is_ok() || ["on", "off"].contains(&word);
    let has_options = picture.starts_with('-');
    while let Some((_, rest)) = picture.split_once(' ').filter(|(word, _)| has_options && is_option(word)) {
        picture = rest.trim_start();
    }
    picture
}

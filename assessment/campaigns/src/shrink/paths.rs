//! Keeping a mission's paths true when it is written somewhere else.

use std::path::{Component, Path, PathBuf};

/// If the text is a path from one of the YAML files that were `read`, makes it one from `folder`.
pub(super) fn rebase(text: &mut String, read: &[&Path], folder: &Path) {
    let written = text.replace('\\', "/");
    if Path::new(&written).is_absolute() {
        return;
    }
    let is_yaml =
        |file: &&&Path| file.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    let mut candidates = read.iter().filter(is_yaml).filter_map(|file| Some(file.parent()?.join(&written)));
    // A word such as `grass` may happen to be a file's name too, so it must lead to something that was read.
    let leads_to_a_file = |path: &PathBuf| match written.contains(['*', '?', '[']) {
        true => written.contains(['.', '/']) && path.parent().is_some_and(Path::is_dir),
        false => read.iter().any(|file| file == path || file.parent() == Some(path) && !is_yaml(&file)),
    };
    if let Some(path) = candidates.find(leads_to_a_file).filter(|_| !written.is_empty()) {
        *text = relative(&path, folder).display().to_string();
    }
}

/// Both are absolute.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_that_were_read_are_changed() {
        let read = ["/a/b/mission.yaml", "/a/b/parts/site.yaml", "/a/b/parts/tiles/1.tif", "/a/b/way.kml"]
            .map(Path::new);
        let rebased = ["way.kml", "tiles", "parts", "0.5", "fed_alpha", "/a/b/way.kml"].map(|text| {
            let mut text = text.to_owned();
            rebase(&mut text, &read, Path::new("/a/out"));
            text
        });
        assert_eq!(
            rebased,
            ["../b/way.kml", "../b/parts/tiles", "parts", "0.5", "fed_alpha", "/a/b/way.kml"]
        );
    }
}

//! A YAML file that a user wrote.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::node::{DEEPEST, YamlNode, YamlValue};
use crate::{InputError, InputErrors, SourceLocation, decode_text, read_at_most, store};

const LARGEST_FILE: u64 = 16 << 20;

/// A parsed YAML file, in which every value knows its line.
#[derive(Clone, Debug)]
pub struct YamlDocument {
    pub(crate) root: YamlNode,
    file: SourceLocation,
}

impl YamlDocument {
    /// Reads and parses a file.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let read = || Ok(decode_text(&read_at_most(path, LARGEST_FILE)?));
        Self::of_text(&store::value(&format!("file {}", path.display()), read)?, path)
    }

    /// Parses text that no file holds. It is kept as the file at `path`, so that [`Self::read`] recalls it.
    pub fn given(text: &str, path: &Path) -> Result<Self, InputError> {
        Self::of_text(&store::value(&format!("file {}", path.display()), || Ok(text.to_owned()))?, path)
    }

    /// Parses text as though it were the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, InputError> {
        // A bundled file may differ in the version of fieldtrial that recalls it.
        let kept = store::value(&format!("text of {}", path.display()), || Ok(text.to_owned()));
        Self::of_text(kept.as_deref().unwrap_or(text), path)
    }

    fn of_text(text: &str, path: &Path) -> Result<Self, InputError> {
        let file = SourceLocation::file(path);
        Ok(Self { root: YamlNode::parse(text, &file)?, file })
    }

    /// Whether it has a key at its top level.
    pub fn has_key(&self, key: &str) -> bool {
        self.root.child(key).is_some()
    }

    /// Checks the `version` key. Do so before decoding: the keys of a newer format would mislead.
    pub fn expect_version(&self, newest: u32) -> Result<(), InputError> {
        let Some(version) = self.root.child("version") else {
            let error = self.file.at_line(1, "").error("the key `version` is missing");
            return Err(error.help(format!("start the file with `version: {newest}`")));
        };
        match version.text().and_then(|text| text.parse::<f64>().ok()) {
            Some(number) if (1..=newest).any(|known| f64::from(known) == number) => Ok(()),
            Some(number) if number > f64::from(newest) => Err(version
                .place
                .error(format!("this file is of version {number}, and this fieldtrial reads up to {newest}"))
                .help("upgrade fieldtrial")),
            _ => Err(version.place.error("this is not a version").help(format!("write `version: {newest}`"))),
        }
    }

    /// Applies `path.to.key=value`, as though the file had said so. A list takes an index as its key.
    pub fn set(&mut self, assignment: &str) -> Result<(), InputError> {
        // Every value gets a copy of the place.
        let place = SourceLocation { file: format!("--set {assignment:.200}"), ..self.file.clone() };
        let Some((path, value)) = assignment.split_once('=') else {
            return Err(place.error("there is no `=`").help("write it like --set vehicles.ugv.speed=20km/h"));
        };
        if path.split('.').count() > DEEPEST {
            return Err(place.error(format!("this path has over {DEEPEST} keys")).help("no key is so deep"));
        }
        let mut node = &mut self.root;
        for key in path.trim().split('.') {
            node = child_or_new(node, key, &place)?;
        }
        // To YAML, the `#` of `Run #4` would start a comment.
        let is_text = value.contains('#')
            && !value.trim_start().starts_with(['[', '{', '"', '\''])
            && !value.contains('\n');
        *node = match is_text && !crate::store::recalls_version_1() {
            true => YamlNode { value: YamlValue::Scalar(value.trim().into()), place: place.clone() },
            false => YamlNode::parse(value, &place)?,
        };
        move_to(node, &place);
        Ok(())
    }

    /// The document without a key of its top level.
    pub fn without(mut self, key: &str) -> Self {
        if let YamlValue::Map(entries) = &mut self.root.value {
            entries.retain(|(name, _)| name.text() != Some(key));
        }
        self
    }

    /// The document as it now stands, as YAML.
    pub fn to_yaml(&self) -> String {
        crate::emit::to_yaml(&self.root)
    }

    /// Decodes the document, or lists all that is wrong with it.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, InputErrors> {
        crate::decode::decode(&self.root)
    }
}

fn child_or_new<'a>(
    node: &'a mut YamlNode,
    key: &str,
    place: &SourceLocation,
) -> Result<&'a mut YamlNode, InputError> {
    let new = |value| YamlNode { value, place: place.clone() };
    match &node.value {
        YamlValue::Null => node.value = YamlValue::Map(Vec::new()),
        // A bare choice, such as `lidar`, is short for `lidar: {}`.
        YamlValue::Scalar(name) if name == key => node.value = YamlValue::Map(Vec::new()),
        _ => {}
    }
    match &mut node.value {
        YamlValue::Map(entries) => {
            let index = entries.iter().position(|(name, _)| name.text() == Some(key)).unwrap_or_else(|| {
                entries.push((new(YamlValue::Scalar(key.to_owned())), new(YamlValue::Null)));
                entries.len() - 1
            });
            Ok(&mut entries[index].1)
        }
        YamlValue::List(items) => {
            let count = items.len();
            key.parse().ok().and_then(|index: usize| items.get_mut(index)).ok_or_else(|| {
                place
                    .error(format!("`{key}` is not an index of a list of {count}"))
                    .help("indices start at 0")
            })
        }
        _ => Err(place
            .error(format!("there is a single value where `{key}` would go"))
            .help("set that value as a whole, such as `key={a: 1, b: 2}`")),
    }
}

fn move_to(node: &mut YamlNode, place: &SourceLocation) {
    node.place = place.clone();
    match &mut node.value {
        YamlValue::List(items) => items.iter_mut().for_each(|item| move_to(item, place)),
        YamlValue::Map(entries) => {
            entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|child| move_to(child, place));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::{Located, ShortOrLong};

    crate::quantity!(Pace: SPEED, 0.1..=50.0);

    #[derive(Debug, Deserialize, PartialEq)]
    #[serde(deny_unknown_fields)]
    struct Car {
        name: Located<String>,
        speed: Pace,
        #[serde(default)]
        parts: Vec<Part>,
        route: Option<ShortOrLong<String, Vec<[f64; 2]>>>,
    }

    #[derive(Debug, Deserialize, PartialEq)]
    #[serde(rename_all = "snake_case", deny_unknown_fields)]
    enum Part {
        Horn,
        Lamp { watts: Option<u32> },
    }

    fn document(text: &str) -> YamlDocument {
        YamlDocument::parse(text, Path::new("dir/car.yaml")).unwrap()
    }

    fn errors(text: &str) -> Vec<(usize, String, String)> {
        let errors = document(text).decode::<Car>().unwrap_err();
        let row = |error: &InputError| {
            (
                error.place.as_ref().unwrap().line,
                error.message.clone(),
                error.help.clone().unwrap_or_default(),
            )
        };
        errors.as_slice().iter().map(row).collect()
    }

    #[test]
    fn values_keep_their_spelling_and_place() {
        let text = "speed: 36 km/h\nname: 1.50\nparts: [horn, lamp, {lamp: {watts: 5}}]\nroute: [[1, 2]]";
        let car: Car = document(text).decode().unwrap();
        assert_eq!((car.name.as_str(), car.name.place.line), ("1.50", 2));
        assert_eq!(car.name.path(), Path::new("dir/1.50"));
        assert_eq!(*car.speed, 10.0);
        assert_eq!(car.parts, [Part::Horn, Part::Lamp { watts: None }, Part::Lamp { watts: Some(5) }]);
        assert_eq!(car.route, Some(ShortOrLong::Long(vec![[1.0, 2.0]])));
    }

    #[test]
    fn all_faults_are_found_at_once_and_none_twice() {
        let found = errors("nmae: a\nspeed: 15 kg\nparts:\n - hron\n - lamp: {watts: many}\nroute: [[1, x]]");
        let lines: Vec<usize> = found.iter().map(|error| error.0).collect();
        assert_eq!(lines, [1, 2, 4, 5, 6], "{found:#?}");
        assert_eq!(
            (found[0].1.as_str(), found[0].2.as_str()),
            ("unknown key `nmae`", "did you mean `name`?")
        );
        assert_eq!(found[2].2, "did you mean `horn`?");
    }

    #[test]
    fn a_missing_key_is_named() {
        assert_eq!(errors("name: a")[0].1, "the key `speed` is missing");
    }

    #[test]
    fn a_doubled_key_is_refused_at_its_line() {
        let error = YamlDocument::parse("a: 1\nb: 2\na: 3", Path::new("f")).unwrap_err();
        assert_eq!(error.place.unwrap().line, 3);
    }

    #[test]
    fn aliases_work_but_cannot_explode() {
        let car: Car = document("speed: &s 5\nname: *s").decode().unwrap();
        assert_eq!(*car.name, "5");
        let levels =
            (1..12).map(|n| format!("l{n}: &l{n} [{}]\n", vec![format!("*l{}", n - 1); 9].join(",")));
        let bomb = format!("l0: &l0 x\n{}", levels.collect::<String>());
        assert!(YamlDocument::parse(&bomb, Path::new("f")).is_err());
    }

    #[test]
    fn set_changes_adds_and_is_blamed() {
        let mut document = document("name: a\nspeed: 1\nparts: [lamp]");
        document.set("speed=72km/h").unwrap();
        document.set("parts.0.lamp.watts=7").unwrap();
        let car: Car = document.decode().unwrap();
        assert_eq!((*car.speed, &car.parts[0]), (20.0, &Part::Lamp { watts: Some(7) }));
        document.set("sped=3").unwrap();
        assert!(document.decode::<Car>().unwrap_err().to_string().starts_with("--set sped=3: unknown key"));
    }

    #[test]
    fn a_newer_version_asks_for_an_upgrade() {
        assert!(document("version: 1").expect_version(1).is_ok());
        assert_eq!(document("version: 2").expect_version(1).unwrap_err().help.unwrap(), "upgrade fieldtrial");
        assert!(document("").expect_version(1).is_err());
    }
}

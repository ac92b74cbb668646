//! From a mission's name to its whole text: with its parts included, its settings made and its parameters filled in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use config::{InputError, InputErrors, Located, ShortOrLong, YamlDocument, did_you_mean};
use indexmap::IndexMap;
use rand::RngExt;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) const FORMAT_VERSION: u32 = 1;

macro_rules! bundled {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../profiles/", $name, ".yaml")))),*] };
}

/// The name and the text of each mission that is inside the program.
pub const BUNDLED: &[(&str, &str)] = bundled!(
    "first_drive",
    "nav2_course",
    "nav2_gnss",
    "krc_convoy",
    "avoid_obstacles",
    "formations",
    "pedestrian_crossing",
    "threat_signal",
    "patrol_contract",
    "find_and_report",
    "turn_and_park",
    "rock_in_grass",
    "ford",
    "track_after_rain",
    "convoy_in_dust",
    "forest_gnss",
    "beyond_the_battery",
    "quadrotor_rings",
    "pioneer_patrol",
    "auv_survey",
    "demo_navigate",
    "demo_follow",
    "demo_follow_avoid"
);

const DEFAULT_SEED: u64 = 1;

/// A value, or how to draw one.
pub(crate) type Parameters = IndexMap<String, ShortOrLong<String, RandomChoice>>;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RandomChoice {
    Between(Located<[String; 2]>),
    OneOf(Located<Vec<String>>),
}

/// Where a mission's text comes from.
#[derive(Clone)]
pub struct MissionSource {
    /// A file, or the name of a bundled mission. With `text`, it is the name that messages use.
    pub path: PathBuf,
    /// The mission itself, if no file holds it.
    pub text: Option<String>,
}

impl From<&Path> for MissionSource {
    fn from(path: &Path) -> Self {
        Self { path: path.into(), text: None }
    }
}

impl MissionSource {
    /// The same mission, in whatever working folder it is read.
    pub fn absolute(&self) -> Self {
        let path = std::path::absolute(&self.path).ok().filter(|path| self.text.is_some() || path.is_file());
        Self { path: path.unwrap_or_else(|| self.path.clone()), text: self.text.clone() }
    }

    pub(crate) fn read(&self) -> Result<YamlDocument, InputError> {
        self.text.as_ref().map_or_else(|| find(&self.path), |text| YamlDocument::given(text, &self.path))
    }
}

/// A mission with its parts included and its settings made, whose parameters are still to be drawn.
pub(crate) struct MissionTemplate {
    document: YamlDocument,
    parameters: Parameters,
    pub seed: u64,
    /// Its name, if it gives none.
    pub untitled: String,
}

impl MissionTemplate {
    pub fn new(document: YamlDocument, path: &Path, settings: &[String]) -> Result<Self, InputErrors> {
        if document.has_key("missions") {
            Err(InputError::new("this file lists `missions`, so it is a campaign")
                .help("run it with `fieldtrial campaign FILE`"))?;
        }
        let mut document = with_parts(document, 0, &mut 0)?;
        let mut errors = InputErrors::default();
        let declared = document.decode_key::<Parameters>("parameters").ok().flatten().unwrap_or_default();
        for setting in settings {
            errors.keep(document.set(setting));
        }
        let seed = document.decode_key("seed").ok().flatten().flatten().unwrap_or(DEFAULT_SEED);
        let parameters =
            errors.keep(document.decode_key::<Parameters>("parameters")).flatten().unwrap_or_default();
        let untitled = path.file_stem().unwrap_or_default().to_string_lossy().into();
        let template = Self { document, parameters, seed, untitled };
        errors.keep(template.draw(seed));
        let set = settings
            .iter()
            .filter_map(|setting| setting.trim().strip_prefix("parameters.")?.split(['=', '.']).next());
        for name in set.map(str::trim).filter(|name| !declared.contains_key(*name)) {
            let help = did_you_mean(name, declared.keys().map(String::as_str));
            errors.push(
                InputError::new(format!("--set names the parameter `{name}`, which the mission lacks"))
                    .help(help),
            );
        }
        errors.or_value(Some(template))
    }

    /// The value that each parameter takes with this seed.
    pub fn draw(&self, seed: u64) -> Result<BTreeMap<String, String>, InputErrors> {
        let mut errors = InputErrors::default();
        let draw = |(name, parameter): (&String, &ShortOrLong<String, RandomChoice>)| {
            let value = match parameter {
                ShortOrLong::Short(value) => value.clone(),
                ShortOrLong::Long(choice) => errors.keep(choice.value(seed, name))?,
            };
            Some((name.clone(), value))
        };
        let values = self.parameters.iter().filter_map(draw).collect();
        errors.or_value(Some(values))
    }

    /// Whether two seeds can draw the same values.
    pub fn is_finite(&self) -> bool {
        !self.parameters.values().any(|it| matches!(it, ShortOrLong::Long(RandomChoice::Between(_))))
    }

    pub fn filled_in(&self, values: &BTreeMap<String, String>) -> Result<YamlDocument, InputErrors> {
        let mut document = self.document.clone();
        document.substitute(values)?;
        Ok(document)
    }
}

fn find(mission: &Path) -> Result<YamlDocument, InputError> {
    let name = mission.to_string_lossy();
    let is_file = config::store::is_file(mission);
    match config::store::find_bundled("mission", &name, BUNDLED) {
        Some(text) if !is_file => YamlDocument::parse(&text, mission),
        _ if is_file || name.contains(['.', '/']) => YamlDocument::read(mission),
        _ => Err(InputError::new(format!("`{name}` is neither a file nor a bundled mission")).help(
            match config::store::is_file(&mission.with_extension("yaml")) {
                true => format!("did you mean `{name}.yaml`?"),
                false => did_you_mean(&name, BUNDLED.iter().map(|(bundled, _)| *bundled)),
            },
        )),
    }
}

fn with_parts(
    mut document: YamlDocument,
    depth: usize,
    parts: &mut usize,
) -> Result<YamlDocument, InputErrors> {
    const DEEPEST: usize = 8;
    const MOST_PARTS: usize = 64;
    document.expect_version(FORMAT_VERSION)?;
    for name in document.decode_key::<Vec<Located<String>>>("include")?.iter().flatten().rev() {
        if depth == DEEPEST {
            let cause = format!("files include each other in a circle, or over {DEEPEST} deep");
            Err(name.error(cause).help("remove one `include`"))?;
        }
        *parts += 1;
        if *parts > MOST_PARTS {
            Err(name
                .error(format!("the mission includes over {MOST_PARTS} files"))
                .help("join some of them"))?;
        }
        let path = if name.contains(['.', '/', '\\']) { name.path() } else { name.value.clone().into() };
        let part = find(&path).map_err(|error| error.or_at(&name.place))?;
        document.include(with_parts(part, depth + 1, parts)?)?;
    }
    Ok(document)
}

impl RandomChoice {
    /// Each parameter has a stream of its own, so adding one leaves the others as they were.
    fn value(&self, seed: u64, name: &str) -> Result<String, InputError> {
        let mut random = world::random::stream(seed, &format!("parameter {name}"));
        match self {
            Self::OneOf(choices) if choices.is_empty() => {
                Err(choices.error("there is nothing to choose from").help("list some values"))
            }
            Self::OneOf(choices) => {
                Ok(choices[random.random_range(0..choices.len() as u32) as usize].clone())
            }
            Self::Between(ends) => match ends.each_ref().map(|end| config::units::split(end.trim())) {
                [Some((least, unit)), Some((most, other))] if unit == other => {
                    let number = least + (most - least) * random.random::<f64>();
                    let rounded: f64 = format!("{number:.8e}").parse().unwrap_or(number);
                    Ok(format!("{rounded} {unit}").trim_end().to_owned())
                }
                _ => Err(ends
                    .error("these are not two numbers in one unit")
                    .help("write them like `[5 s, 20 s]`")),
            },
        }
    }
}

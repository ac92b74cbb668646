//! The keys of a campaign file, and their checks.

use std::path::{Path, PathBuf};

use config::units::split;
use config::{InputError, InputErrors, Located, ShortOrLong, SourceLocation, YamlDocument, quantity};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::design::{
    Campaign, CampaignDesign, CampaignMission, MOST_RUNS, RunRetentionPolicy, WALL_TIMEOUTS,
};
use crate::file_error;
use crate::parameter::{Parameter, ParameterRange, ParameterValues};
use crate::preflight::{self, KeyLocations};
use crate::sampling::SamplingMethod;
use crate::sources::SourceFiles;
use crate::stack::StackCommand;

const FORMAT_VERSION: u32 = 1;
const DEFAULT_STEPS: u32 = 5;

quantity!(Share: NUMBER, 0.0..=1.0);
quantity!(Timeout: TIME, WALL_TIMEOUTS);

type MissionSettings = IndexMap<String, Located<Value>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CampaignSpec {
    /// Checked before decoding.
    #[serde(rename = "version")]
    _version: f64,
    name: Option<String>,
    missions: Located<Vec<Located<ShortOrLong<String, MissionSpec>>>>,
    seeds: Option<Located<ShortOrLong<String, Vec<u64>>>>,
    #[serde(default)]
    set: MissionSettings,
    #[serde(default)]
    parameters: IndexMap<String, Located<Value>>,
    sampling: Option<Located<SamplingMethod>>,
    pass_rate: Option<Share>,
    #[serde(default)]
    keep: RunRetentionPolicy,
    stack: Option<Located<String>>,
    #[serde(default)]
    stack_files: Vec<Located<String>>,
    flags: Option<Located<Vec<String>>>,
    wall_timeout: Option<Timeout>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct MissionSpec {
    mission: String,
    name: Option<String>,
    #[serde(default)]
    set: MissionSettings,
}

/// A campaign whose missions have been found to load.
pub struct LoadedCampaign {
    /// What the file says.
    pub campaign: Campaign,
    /// What was assumed or mended in its missions.
    pub warnings: Vec<InputError>,
    /// Where its `flags` are written, for errors that only `fieldtrial run` can find.
    pub flags_place: SourceLocation,
    /// Whether any change to what drives would show in the fingerprint.
    pub is_stack_watched: bool,
    /// Its file's name in `home`.
    pub(crate) file_name: PathBuf,
    /// What its paths are relative to, and where its runs start.
    pub home: PathBuf,
    pub(crate) sources: SourceFiles,
}

impl LoadedCampaign {
    /// Reads a campaign file with `path=value` settings applied. `program` is what will make its runs.
    pub fn read(file: &Path, settings: &[String], program: &Path) -> Result<Self, InputErrors> {
        let mut document = YamlDocument::read(file)?;
        document.expect_version(FORMAT_VERSION)?;
        if document.has_key("vehicles") && !document.has_key("missions") {
            let help = format!("write a file with `version: 1` and `missions: [{}]`", file.display());
            Err(SourceLocation::file(file).error("this is a mission, not a campaign").help(help))?;
        }
        settings.iter().try_for_each(|setting| document.set(setting))?;
        let spec: CampaignSpec = document.decode()?;
        let campaign = spec.check(&file.file_stem().unwrap_or_default().to_string_lossy())?;

        let folder = SourceLocation::file(file).folder;
        let (mut files, warnings) = preflight::load_missions(&campaign.design, &folder, &spec.places())?;
        let mut stack_files: Vec<PathBuf> = spec.stack_files.iter().map(Located::path).collect();
        stack_files.extend(campaign.design.stack.iter().flat_map(|stack| stack.programs(&folder)));
        files.extend(stack_files.iter().cloned());
        let sources = SourceFiles::of(&files, &folder, program)?;
        // Only the user knows what else the programs that the command names depend on.
        let is_listed =
            !spec.stack_files.is_empty() && stack_files.iter().all(|file| sources.is_hashed(file));
        let home = folder.join(".").canonicalize().map_err(file_error(&folder))?;
        Ok(Self {
            sources,
            flags_place: spec.flags.map(|flags| flags.place).unwrap_or_default(),
            is_stack_watched: campaign.design.stack.is_none() || is_listed,
            file_name: file.file_name().unwrap_or_default().into(),
            campaign,
            warnings,
            home,
        })
    }
}

/// The `stack` that a campaign file has now.
pub(crate) fn read_stack(file: &Path) -> Option<StackCommand> {
    let spec: CampaignSpec = YamlDocument::read(file).ok()?.decode().ok()?;
    Some(StackCommand::new(&spec.stack?.value))
}

impl CampaignSpec {
    fn check(&self, untitled: &str) -> Result<Campaign, InputErrors> {
        let mut errors = InputErrors::default();
        let sampling = self.sampling.as_ref().map_or(SamplingMethod::Grid, |sampling| sampling.value);
        let parameter = |(name, spec): (&String, &Located<Value>)| {
            let values = errors.keep(values(spec, sampling).map_err(|error| error.or_at(&spec.place)))?;
            Some(Parameter { name: name.clone(), values })
        };
        let parameters: Vec<Parameter> = self.parameters.iter().filter_map(parameter).collect();
        for (index, later) in parameters.iter().enumerate() {
            let within = format!("{}.", later.path());
            let is_undone = |earlier: &&Parameter| format!("{}.", earlier.path()).starts_with(&within);
            if let Some(earlier) = parameters[..index].iter().find(is_undone) {
                let cause = format!("`{}` would overwrite `{}`", later.name, earlier.name);
                errors.push(self.parameters[&later.name].error(cause).help("vary only one of them"));
            }
        }
        let design = CampaignDesign {
            missions: self.assignments(&parameters, &mut errors),
            seeds: self
                .seeds
                .as_ref()
                .map_or(Some(vec![1]), |spec| errors.keep(seeds(spec)))
                .unwrap_or_default(),
            parameters,
            sampling,
            stack: self.stack.as_ref().map(|stack| StackCommand::new(&stack.value)),
            flags: self.flags.as_ref().map(|flags| flags.value.clone()).unwrap_or_default(),
            wall_timeout: self.wall_timeout.map(|timeout| *timeout),
        };
        if let Some(drawn) = self.sampling.as_ref().filter(|_| sampling != SamplingMethod::Grid) {
            if self.parameters.is_empty() {
                errors.push(drawn.error("there is nothing to draw").help("add `parameters`, or use `seeds`"));
            } else if sampling.size(&[]) == 0.0 {
                errors.push(drawn.error("this draws no points").help("give how many each seed is to draw"));
            }
        }
        if design.sample_size() > MOST_RUNS {
            let error = self.missions.error(format!("this campaign has over {MOST_RUNS} runs"));
            errors.push(error.help("take fewer seeds or steps, or `sampling: {latin_hypercube: 1000}`"));
        }
        for file in self.stack_files.iter().filter(|file| !file.path().is_file()) {
            errors.push(config::missing_file(&file.path()).or_at(&file.place));
        }
        errors.or_value(Some(Campaign {
            name: self.name.clone().unwrap_or_else(|| untitled.into()),
            // A search is meant to find failures.
            pass_rate: self.pass_rate.map(|share| *share).or((!design.has_search()).then_some(1.0)),
            keep: self.keep,
            design,
        }))
    }

    fn assignments(&self, parameters: &[Parameter], errors: &mut InputErrors) -> Vec<CampaignMission> {
        if self.missions.is_empty() {
            errors.push(self.missions.error("there is no mission").help("list files, or bundled missions"));
        }
        let mut assignments: Vec<CampaignMission> = Vec::new();
        for entry in self.missions.iter() {
            let spec = match &entry.value {
                ShortOrLong::Short(mission) => {
                    MissionSpec { mission: mission.clone(), ..MissionSpec::default() }
                }
                ShortOrLong::Long(spec) => spec.clone(),
            };
            let file = spec.mission.replace('\\', "/");
            let stem = || Path::new(&file).file_stem().unwrap_or_default().to_string_lossy().into();
            let name = spec.name.unwrap_or_else(stem);
            if assignments.iter().any(|other| other.name == name) {
                let help = format!("name one, like {{mission: {file}, name: another}}");
                errors.push(entry.error(format!("two missions are called `{name}`")).help(help));
            }
            let mut settings = Vec::new();
            for (path, value) in self.set.iter().chain(&spec.set) {
                if path == "seed" || parameters.iter().any(|parameter| parameter.path() == *path) {
                    let error = value.error(format!("`{path}` is set here, but the campaign varies it"));
                    errors.push(error.help("give it under `seeds` or `parameters` alone"));
                }
                settings.push(format!("{path}={}", yaml(value)));
            }
            assignments.push(CampaignMission { name, file, settings });
        }
        assignments
    }

    fn places(&self) -> KeyLocations {
        let own = self.missions.iter().filter_map(|entry| match &entry.value {
            ShortOrLong::Long(spec) => Some(&spec.set),
            ShortOrLong::Short(_) => None,
        });
        let keys = own.chain([&self.set, &self.parameters]).flatten();
        KeyLocations {
            missions: self.missions.iter().map(|entry| entry.place.clone()).collect(),
            keys: keys.map(|(key, value)| (key.clone(), value.place.clone())).collect(),
            stack: self.stack.as_ref().map(|stack| stack.place.clone()),
        }
    }
}

fn seeds(spec: &Located<ShortOrLong<String, Vec<u64>>>) -> Result<Vec<u64>, InputError> {
    let seeds = match &spec.value {
        ShortOrLong::Short(count) => {
            (1..=count.trim().parse().unwrap_or(0).min(MOST_RUNS as u64 + 1)).collect::<Vec<_>>()
        }
        ShortOrLong::Long(seeds) => seeds.clone(),
    };
    match repeated(&seeds) {
        _ if seeds.is_empty() => {
            Err(spec.error("these are no seeds").help("give a count such as 10, or a list such as [3, 7]"))
        }
        Some(seed) => Err(spec.error(format!("seed {seed} is listed twice")).help("remove one")),
        None => Ok(seeds),
    }
}

/// A list, `{one_of: [...]}` as in a mission, or `{between: [...], steps, search}`.
fn values(spec: &Value, sampling: SamplingMethod) -> Result<ParameterValues, InputError> {
    const KEYS: [&str; 4] = ["one_of", "between", "steps", "search"];
    let keys: Vec<&str> = spec.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect();
    if let Some(key) = keys.iter().find(|key| !KEYS.contains(key)) {
        return Err(InputError::new(format!("unknown key `{key}`")).help(config::did_you_mean(key, KEYS)));
    }
    match (spec.get("one_of").unwrap_or(spec), spec.get("between")) {
        (Value::Array(values), None) if keys.len() <= 1 && !values.is_empty() => {
            let values: Vec<String> = values.iter().map(yaml).collect();
            match repeated(&values) {
                Some(value) => Err(InputError::new(format!("`{value}` is listed twice")).help("remove one")),
                None => Ok(ParameterValues::OneOf(values)),
            }
        }
        (_, Some(ends)) if !keys.contains(&"one_of") => {
            range(ends, spec, sampling).map(ParameterValues::Between)
        }
        _ => Err(InputError::new("this is neither a list of values nor a range")
            .help("write it like `[dry, wet]`, or `{between: [5 m, 20 m], steps: 4, search: 0.5 m}`")),
    }
}

fn range(ends: &Value, spec: &Value, sampling: SamplingMethod) -> Result<ParameterRange, InputError> {
    let plain = |unit: &str| unit.replace(char::is_whitespace, "").to_lowercase();
    let (least, most, unit) =
        match ends.as_array().map(|ends| ends.iter().map(number).collect::<Vec<_>>()).as_deref() {
            Some(&[Some((a, unit)), Some((b, other))])
                if plain(unit) == plain(other) && (a - b).is_normal() =>
            {
                (a.min(b), a.max(b), unit)
            }
            Some(&[Some((0.0, "")), Some((end, unit))] | &[Some((end, unit)), Some((0.0, ""))])
                if end.is_normal() =>
            {
                (end.min(0.0), end.max(0.0), unit)
            }
            _ => Err(InputError::new("`between` takes two different numbers in one unit")
                .help("write them like `[0.5 s, 20 s]`, with a decimal point and no commas"))?,
        };
    let mut range = ParameterRange { least, most, unit: unit.into(), steps: DEFAULT_STEPS, search: None };
    if let Some(steps) = spec.get("steps") {
        if sampling != SamplingMethod::Grid {
            Err(InputError::new("`steps` has no effect when points are drawn")
                .help("remove it, or list the values"))?;
        }
        range.steps = match steps.as_str().map(str::parse) {
            Some(Ok(steps @ 2..=ParameterRange::FINEST)) => steps,
            _ => Err(InputError::new(format!("`{}` is not a number of steps", yaml(steps)))
                .help(format!("give a whole number from 2 to {}", ParameterRange::FINEST)))?,
        };
    }
    if let Some(search) = spec.get("search") {
        let fits = |(step, own): &(f64, &str)| plain(own) == plain(unit) && range.can_be_searched_to(*step);
        let Some((step, _)) = number(search).filter(fits) else {
            let [finest, usual] =
                [1.0, 10.0].map(|times| format!("{} {unit}", (range.finest_step() * times) as f32));
            let (finest, usual) = (finest.trim_end(), usual.trim_end());
            return Err(InputError::new(format!(
                "`{}` is not how closely to search this range",
                yaml(search)
            ))
            .help(format!("give a small part of it, in its unit: {usual}, say, and at least {finest}")));
        };
        range.search = Some(step);
    }
    Ok(range)
}

/// A number and its unit. What is left of `1,5 m` is no unit.
fn number(value: &Value) -> Option<(f64, &str)> {
    split(value.as_str()?.trim())
        .filter(|(_, unit)| !unit.starts_with(|c: char| c.is_numeric() || ",.'".contains(c)))
}

fn repeated<T: std::hash::Hash + Eq>(items: &[T]) -> Option<&T> {
    let mut seen = std::collections::HashSet::new();
    items.iter().find(|item| !seen.insert(*item))
}

/// A value as `--set` takes it, on one line.
pub(crate) fn yaml(value: &Value) -> String {
    let is_plain = |text: &str| {
        text.trim_start_matches('-').starts_with(char::is_alphanumeric)
            && text.chars().all(|letter| letter.is_alphanumeric() || " _-./%°".contains(letter))
            && text.trim() == text
            && !text.eq_ignore_ascii_case("null")
    };
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(text) if is_plain(text) => text.clone(),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(yaml).collect())),
        Value::Object(entries) => {
            let entry =
                |(key, value): (&String, _)| format!("{}: {}", yaml(&key.as_str().into()), yaml(value));
            format!("{{{}}}", joined(entries.iter().map(entry).collect()))
        }
        other => other.to_string(),
    }
}

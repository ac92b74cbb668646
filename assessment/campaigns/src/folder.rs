//! A campaign's folder, and the care neither to lose its results nor to mix them with others.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use config::InputError;
use record::{ReportFormat, RunFolder};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::design::{Campaign, CampaignDesign};
use crate::file_error;
use crate::journal::{self, ResultsJournal};
use crate::outcome::RunOutcome;
use crate::shard::Shard;
use crate::sources::SourceHashes;
use crate::spec::{LoadedCampaign, read_stack};
use crate::stack::StackCommand;

/// Of `campaign.json`, `results.jsonl` and `report.json`.
pub(crate) const FORMAT_VERSION: u32 = 1;
/// What follows the id in the folder's name, while a run is made a second time.
pub(crate) const REPEAT_SUFFIX: &str = "-again";
pub(crate) const REPORTS: [ReportFormat; 4] =
    [ReportFormat::Json, ReportFormat::JUnit, ReportFormat::Csv, ReportFormat::Html];

/// `campaign.json`: what the results beside it are results of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CampaignHeader {
    pub(crate) version: u32,
    /// What was asked.
    #[serde(flatten)]
    pub campaign: Campaign,
    pub(crate) fingerprint: SourceHashes,
    /// Where the campaign file was.
    pub home: PathBuf,
    /// Its name there. Version 0.1 stored none.
    #[serde(default)]
    pub(crate) file_name: PathBuf,
    /// Whether `stack_files` shows any change to its stack. Version 0.1 did not say.
    #[serde(default)]
    pub is_stack_watched: bool,
    /// Which part of it they are.
    pub shard: Shard,
    /// Whether the results are only copies of those of shards.
    pub(crate) is_merged: bool,
}

impl CampaignHeader {
    pub(crate) fn new(loaded: &LoadedCampaign, shard: Shard) -> Self {
        Self {
            version: FORMAT_VERSION,
            campaign: loaded.campaign.clone(),
            fingerprint: loaded.sources.fingerprint.clone(),
            home: loaded.home.clone(),
            file_name: loaded.file_name.clone(),
            is_stack_watched: loaded.is_stack_watched,
            shard,
            is_merged: false,
        }
    }

    /// Its design, fit to make more runs. The stack's command is not stored: it is `given`, or in the campaign's file.
    pub fn design_with_stack(&self, given: Option<&str>) -> Result<CampaignDesign, InputError> {
        let (design, file) = (self.campaign.design.clone(), self.home.join(&self.file_name));
        let stack = match (&design.stack, given) {
            (None, Some(_)) => {
                return Err(InputError::new("this campaign has no stack").help("leave out --stack"));
            }
            (_, Some(command)) => Some(StackCommand::new(command)),
            (Some(stored), None) if stored.text().is_none() => {
                Some(read_stack(&file).filter(|stack| stack == stored).ok_or_else(|| {
                    file_error(&file)("this does not give the `stack` that the campaign ran")
                        .help("give the stack's command with --stack")
                })?)
            }
            (_, None) => return Ok(design),
        };
        Ok(CampaignDesign { stack, ..design })
    }

    /// What keeps their results from being put together.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        let [ours, theirs] = [self, other].map(|header| serde_json::json!(header.campaign.design));
        let keys = ours.as_object().into_iter().flatten().filter(|(key, value)| theirs[key] != **value);
        let files = self.fingerprint.changed_files(&other.fingerprint).into_iter().map(String::from);
        let program = self.fingerprint.program != other.fingerprint.program;
        keys.map(|(key, _)| if key == "missions" { "`missions` or `set`".into() } else { format!("`{key}`") })
            .chain(files)
            .chain(program.then(|| "the build of fieldtrial".into()))
            .collect()
    }
}

/// The folder of a campaign, or of one shard.
#[derive(Clone, Debug)]
pub struct CampaignFolder(PathBuf);

impl CampaignFolder {
    /// The folder at this path, whether or not it is there.
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// One of the reports, which are named as a run's are.
    pub fn report(&self, format: ReportFormat) -> PathBuf {
        RunFolder::existing(&self.0).report(format)
    }

    /// The folder of one run.
    pub fn run(&self, id: &str) -> PathBuf {
        self.runs().join(id)
    }

    pub(crate) fn runs(&self) -> PathBuf {
        self.0.join("runs")
    }

    /// What holds a folder for each stack that is running.
    pub(crate) fn stacks(&self) -> PathBuf {
        self.0.join("running-stacks")
    }

    pub(crate) fn header_file(&self) -> PathBuf {
        self.0.join("campaign.json")
    }

    fn journal_file(&self) -> PathBuf {
        self.0.join("results.jsonl")
    }

    /// The folders of shards that are in it.
    pub(crate) fn shards(&self) -> Vec<Self> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut shards: Vec<Self> = entries.map(|entry| Self(entry.path())).collect();
        shards.retain(|folder| folder.header_file().is_file());
        shards.sort_by(|a, b| a.0.cmp(&b.0));
        shards
    }

    /// Reads `campaign.json`.
    pub fn header(&self) -> Result<CampaignHeader, InputError> {
        match self.header_file().is_file() {
            true => Some(read_versioned::<CampaignHeader>(&self.header_file())?)
                .filter(|header| header.campaign.design.is_sound())
                .ok_or_else(|| {
                    file_error(&self.header_file())("this is damaged: no campaign has such a `design`")
                        .help("restore it, or run the campaign again with --overwrite")
                }),
            false if self.shards().is_empty() => Err(file_error(&self.0)("this is not a campaign's folder")
                .help("give the folder that `fieldtrial campaign` wrote, which has a campaign.json")),
            false => Err(file_error(&self.0)("this holds only shards")
                .help(format!("join them with `fieldtrial campaign merge {}`", self.0.display()))),
        }
    }

    /// The last outcome of each run.
    pub(crate) fn outcomes(&self) -> Result<HashMap<String, RunOutcome>, InputError> {
        let mut outcomes = HashMap::new();
        journal::read(&self.journal_file(), |run, outcome| _ = outcomes.insert(run, outcome))?;
        Ok(outcomes)
    }

    /// Takes the folder for a campaign: anew, or to go on with what it holds of the same one.
    pub(crate) fn claim(
        &self,
        header: &CampaignHeader,
        overwrite: bool,
    ) -> Result<ResultsJournal, InputError> {
        let has_header = self.header_file().exists();
        let mut names =
            REPORTS.map(|format| self.report(format)).into_iter().chain([self.runs(), self.stacks()]);
        if let Some(taken) = names.find(|path| !has_header && path.exists()) {
            return Err(file_error(&taken)("this is not a campaign's, and is in the way")
                .help("choose another --out"));
        }
        let folder = RunFolder::lock(&self.0).map_err(|error| InputError::new(error.to_string()))?;
        let mut journal = ResultsJournal::open(&self.journal_file(), folder)?;
        if overwrite {
            journal.clear()?;
            self.remove_runs()?;
            unless_absent(fs::remove_dir_all(self.stacks())).map_err(file_error(&self.stacks()))?;
        } else if has_header {
            self.check_holds(header)?;
        } else if journal::read(&self.journal_file(), |_, _| ())? > 0 {
            return Err(file_error(&self.0)("there are results here, but no campaign.json to say of what")
                .help("choose another --out, or discard them with --overwrite"));
        }
        Ok(journal)
    }

    /// Marks a folder that has been claimed as this campaign's.
    pub(crate) fn begin(&self, header: &CampaignHeader) -> Result<(), InputError> {
        // A stale report must never stand beside newer results.
        for report in REPORTS.map(|format| self.report(format)) {
            unless_absent(fs::remove_file(&report)).map_err(file_error(&report))?;
        }
        self.write(&self.header_file(), |file| Ok(serde_json::to_writer_pretty(file, header)?))
    }

    fn check_holds(&self, header: &CampaignHeader) -> Result<(), InputError> {
        let earlier = self.header()?;
        let mut differences = earlier.differences(header);
        differences.extend((earlier.shard != header.shard).then(|| "--shard".into()));
        if differences.is_empty() {
            return Ok(());
        }
        let cause = format!("the results here are from before a change to {}", differences.join(", "));
        Err(file_error(&self.0)(cause).help("choose another --out, or discard them with --overwrite"))
    }

    /// Only what has the name of a run.
    fn remove_runs(&self) -> Result<(), InputError> {
        let is_id = |name: &str| name.len() == 16 && name.chars().all(|digit| digit.is_ascii_hexdigit());
        let entries = fs::read_dir(self.runs()).into_iter().flatten().flatten();
        let mut ids = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| is_id(name.trim_end_matches(REPEAT_SUFFIX)));
        ids.try_for_each(|id| self.remove_run(&id))
    }

    pub(crate) fn remove_run(&self, id: &str) -> Result<(), InputError> {
        unless_absent(fs::remove_dir_all(self.run(id))).map_err(file_error(&self.run(id)))
    }

    /// The file is there whole or not at all.
    pub(crate) fn write(
        &self,
        file: &Path,
        content: impl FnOnce(&mut BufWriter<fs::File>) -> io::Result<()>,
    ) -> Result<(), InputError> {
        RunFolder::existing(&self.0)
            .stream_whole(file, content)
            .map_err(|error| InputError::new(error.to_string()))
    }
}

fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The keys of a newer format would mislead, so its version is checked first.
pub(crate) fn read_versioned<T: serde::de::DeserializeOwned>(file: &Path) -> Result<T, InputError> {
    let damaged = |error| file_error(file)(format!("this is damaged, or not a campaign's ({error})"));
    let stored: Value = serde_json::from_str(&config::read_text(file)?).map_err(damaged)?;
    match stored["version"].as_u64().filter(|version| *version > FORMAT_VERSION.into()) {
        Some(version) => {
            Err(file_error(file)(format!("this is of version {version}")).help("upgrade fieldtrial"))
        }
        None => serde_json::from_value(stored).map_err(damaged),
    }
}

/// What a run printed, in its folder.
pub(crate) const LOG: &str = "run.log";

/// A run holds the lock on its log, so this waits for the last breath of one whose campaign was killed.
pub(crate) fn open_log(run: &Path) -> io::Result<fs::File> {
    fs::create_dir_all(run)?;
    let log = fs::File::options().create(true).append(true).open(run.join(LOG))?;
    _ = log.lock();
    Ok(log)
}

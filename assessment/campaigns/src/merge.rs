//! Joining shards into the folder that one process would have left.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use config::{InputError, InputErrors};

use crate::folder::{CampaignFolder, CampaignHeader};
use crate::outcome::RunOutcome;
use crate::run_plan::RunPlan;
use crate::shard::Shard;
use crate::{counted, file_error};

struct ShardResults {
    folder: CampaignFolder,
    header: CampaignHeader,
    outcomes: HashMap<String, RunOutcome>,
}

/// Each path is a shard's folder, or one that holds such folders. It writes nothing unless each shard is there once,
/// and finished. The shards are left as they are.
pub fn merge(paths: &[PathBuf], out: &CampaignFolder, overwrite: bool) -> Result<(), InputErrors> {
    let parts = gather(paths)?;
    check(&parts)?;
    let place = |folder: &CampaignFolder| folder.path().canonicalize().ok();
    if parts.iter().any(|part| place(&part.folder) == place(out)) {
        Err(file_error(out.path())("this is one of the shards").help("choose another --out"))?;
    }
    let header = CampaignHeader { shard: Shard::WHOLE, is_merged: true, ..parts[0].header.clone() };
    let is_earlier_merge =
        |earlier: CampaignHeader| earlier.is_merged && earlier.differences(&header).is_empty();
    if out.header_file().exists() && !overwrite && !out.header().is_ok_and(is_earlier_merge) {
        Err(file_error(out.path())("this holds other results")
            .help("choose another --out, or add --overwrite"))?;
    }

    let mut journal = out.claim(&header, true)?;
    out.begin(&header)?;
    for part in &parts {
        for trial in part.agenda().trials() {
            let (from, to) = (part.folder.run(&trial.id), out.run(&trial.id));
            if from.is_dir() {
                link_or_copy(&from, &to).map_err(file_error(&to))?;
            }
            journal.add(&trial.id, &part.outcomes[&trial.id])?;
        }
    }
    Ok(journal.sync()?)
}

impl ShardResults {
    fn agenda(&self) -> RunPlan {
        let verdict_of = |id: &str| self.outcomes.get(id).map(|outcome| outcome.verdict);
        RunPlan::of(&self.header.campaign.design, self.header.shard, verdict_of)
    }

    fn path(&self) -> std::path::Display<'_> {
        self.folder.path().display()
    }
}

fn gather(paths: &[PathBuf]) -> Result<Vec<ShardResults>, InputErrors> {
    let folders = paths.iter().map(|path| CampaignFolder::at(path)).flat_map(|folder| {
        let shards = folder.shards();
        if shards.is_empty() { vec![folder] } else { shards }
    });
    let read = |folder: CampaignFolder| -> Result<ShardResults, InputError> {
        Ok(ShardResults { header: folder.header()?, outcomes: folder.outcomes()?, folder })
    };
    let mut errors = InputErrors::default();
    let parts = folders.filter_map(|folder| errors.keep(read(folder))).collect();
    errors.or_value(Some(parts))
}

fn check(parts: &[ShardResults]) -> Result<(), InputErrors> {
    let mut errors = InputErrors::default();
    let first = parts.first().ok_or_else(|| InputError::new("there is nothing to merge"))?;
    let count = first.header.shard.count;
    for part in parts {
        let mut differences = part.header.differences(&first.header);
        differences.extend((part.header.shard.count != count).then(|| "the number of shards".into()));
        differences.extend(
            (part.header.campaign.pass_rate != first.header.campaign.pass_rate).then(|| "`pass_rate`".into()),
        );
        if !differences.is_empty() {
            let cause = format!("{} and {} differ in {}", first.path(), part.path(), differences.join(", "));
            errors.push(InputError::new(cause).help("merge only the shards of one campaign"));
        }
    }
    errors.or_value(Some(()))?;

    let (mut errors, mut missing) = (InputErrors::default(), Vec::new());
    for shard in (1..=count).map(|number| Shard { number, count }) {
        match parts.iter().filter(|part| part.header.shard == shard).collect::<Vec<_>>()[..] {
            [] => missing.push(shard.to_string()),
            [part] => {
                let due =
                    part.agenda().trials().filter(|trial| !part.outcomes.contains_key(&trial.id)).count();
                if due > 0 {
                    let cause = format!(
                        "shard {shard} in {} is unfinished, with {} due",
                        part.path(),
                        counted(due, "run")
                    );
                    errors.push(
                        InputError::new(cause).help("wait for it, or give its command again to resume it"),
                    );
                }
            }
            ref doubles => {
                let paths: Vec<String> = doubles.iter().map(|part| part.path().to_string()).collect();
                let cause = format!("shard {shard} is doubled: it is in {}", paths.join(" and "));
                errors.push(InputError::new(cause).help("give only one of them"));
            }
        }
    }
    if let [first, others @ ..] = &missing[..] {
        let cause = match others {
            [] => format!("shard {first} is missing"),
            _ => format!("shards {} are missing", missing.join(", ")),
        };
        errors.push(
            InputError::new(cause).help(format!("give its folder too, or run it with --shard {first}")),
        );
    }
    errors.or_value(Some(()))
}

fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            link_or_copy(&from, &to)?;
        } else if fs::hard_link(&from, &to).is_err() && from.is_file() {
            fs::copy(&from, &to)?;
        }
    }
    Ok(())
}

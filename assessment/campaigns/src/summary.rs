//! A campaign's `report.json`. It holds no time or path, so the same results give the same bytes wherever they ran.

use std::collections::HashMap;
use std::path::Path;

use config::InputError;
use indexmap::IndexMap;
use scoring::Verdict;
use serde::{Deserialize, Serialize};

use crate::design::{Campaign, CampaignDesign, PlannedRun, RunRetentionPolicy};
use crate::effects::{self, ParameterEffect};
use crate::folder::{CampaignFolder, FORMAT_VERSION, read_versioned};
use crate::outcome::RunOutcome;
use crate::requirements::{self, RequirementTally};
use crate::results::{PassCounts, RunResult};
use crate::run_plan::{ParameterSearch, RunPlan};
use crate::search::BoundaryCrossing;
use crate::shard::Shard;
use crate::sources::SourceHashes;
use crate::text::percent;
use crate::{counted, failures};

/// What a campaign found.
#[derive(Debug, Serialize, Deserialize)]
pub struct CampaignSummary {
    version: u32,
    pub(crate) name: String,
    /// `None` for a shard, or for a search with no `pass_rate`, unless that is invalid.
    pub verdict: Option<Verdict>,
    pub(crate) reasons: Vec<String>,
    pub(crate) required_pass_rate: Option<f64>,
    pub(crate) shard: Shard,
    pub(crate) sample: PassCounts,
    pub(crate) missions: Vec<MissionSummary>,
    /// The ids of failed runs of every kind, collisions first, and then of some invalid ones.
    pub worst: Vec<String>,
    pub(crate) design: CampaignDesign,
    pub(crate) fingerprint: SourceHashes,
    pub(crate) runs: Vec<RunResult>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct MissionSummary {
    pub name: String,
    pub sample: PassCounts,
    /// In how many runs of the sample each criterion failed, the commonest first.
    pub failures: IndexMap<String, usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<RequirementTally>,
    pub effects: Vec<ParameterEffect>,
    pub boundaries: Vec<PassFailBoundary>,
}

/// The search along one parameter.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PassFailBoundary {
    pub parameter: String,
    pub unit: String,
    pub resolution: f64,
    pub runs: usize,
    /// What a grid would take, on the same lines and at the same resolution.
    pub grid_runs: usize,
    pub lines: Vec<BoundaryLine>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BoundaryLine {
    /// That of the run at its least value.
    pub id: String,
    pub seed: u64,
    /// The others, which are held.
    pub parameters: IndexMap<String, String>,
    pub crossings: Vec<BoundaryCrossing>,
    pub passing_share: Option<f64>,
}

impl CampaignSummary {
    /// Of a campaign's folder as it stands, finished or not; or a `report.json` as it was written.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        if path.is_file() {
            return read_versioned(path);
        }
        let folder = CampaignFolder::at(path);
        let header = folder.header()?;
        Ok(Self {
            fingerprint: header.fingerprint,
            ..Self::new(header.campaign, header.shard, folder.outcomes()?)
        })
    }

    pub(crate) fn new(campaign: Campaign, shard: Shard, mut outcomes: HashMap<String, RunOutcome>) -> Self {
        let design = campaign.design;
        let agenda = RunPlan::of(&design, shard, |id| outcomes.get(id).map(|outcome| outcome.verdict));
        let run = |(index, trial): (usize, &PlannedRun)| RunResult {
            id: trial.id.clone(),
            mission: design.missions[trial.mission].name.clone(),
            seed: trial.seed,
            parameters: design.values(&trial.point),
            point: trial.point.clone(),
            is_sample: index < agenda.sample.len(),
            outcome: outcomes.remove(&trial.id),
        };
        let runs: Vec<RunResult> = agenda.trials().enumerate().map(run).collect();
        let mission = |index| MissionSummary::new(index, &design, &runs, &agenda.lines);
        let mut summary = Self {
            version: FORMAT_VERSION,
            name: campaign.name,
            verdict: None,
            reasons: Vec::new(),
            required_pass_rate: campaign.pass_rate.filter(|_| shard == Shard::WHOLE),
            shard,
            sample: PassCounts::of(runs.iter().filter(|run| run.is_sample)),
            missions: (0..design.missions.len()).map(mission).collect(),
            worst: failures::worst(&runs),
            design,
            fingerprint: SourceHashes::default(),
            runs,
        };
        summary.judge();
        summary
    }

    /// Of the same campaign, had its runs come out so.
    pub(crate) fn with_outcomes(self, outcomes: HashMap<String, RunOutcome>) -> Self {
        let Self { name, required_pass_rate: pass_rate, design, shard, fingerprint, .. } = self;
        let campaign = Campaign { name, pass_rate, keep: RunRetentionPolicy::default(), design };
        Self { fingerprint, ..Self::new(campaign, shard, outcomes) }
    }

    /// A run that says nothing never helps to a pass.
    fn judge(&mut self) {
        if let Some(required) = self.required_pass_rate {
            for MissionSummary { name, sample, .. } in &self.missions {
                if sample.falls_short_of(required) {
                    let runs = counted(sample.total(), "run");
                    let required = percent(required);
                    self.reasons.push(format!(
                        "`{name}` failed in {} of {runs}, and {required} must pass",
                        sample.failed
                    ));
                }
            }
            self.verdict = Some(if self.reasons.is_empty() { Verdict::Pass } else { Verdict::Fail });
        }
        let all = self.all();
        for (count, cause) in [
            (all.invalid, "invalid; --retry-invalid makes them again"),
            (all.missing, "still due; the campaign's command goes on with them"),
        ] {
            if count > 0 {
                self.reasons.push(format!("{count} of {} {cause}", counted(all.total(), "run")));
                self.verdict =
                    self.verdict.filter(|verdict| *verdict == Verdict::Fail).or(Some(Verdict::Invalid));
            }
        }
    }

    pub(crate) fn misses_pass_rate(&self, sample: &PassCounts) -> bool {
        self.required_pass_rate.is_some_and(|required| sample.falls_short_of(required))
    }

    /// The sample and the search together.
    pub(crate) fn all(&self) -> PassCounts {
        PassCounts::of(self.runs.iter())
    }

    /// Each with the name of its mission.
    pub(crate) fn requirements(&self) -> impl Iterator<Item = (&str, &RequirementTally)> {
        self.missions
            .iter()
            .flat_map(|mission| mission.requirements.iter().map(|it| (mission.name.as_str(), it)))
    }

    pub(crate) fn worst_runs(&self) -> impl Iterator<Item = &RunResult> {
        self.worst.iter().filter_map(|id| self.runs.iter().find(|run| run.id == *id))
    }

    pub(crate) fn runs_of<'a>(&'a self, mission: &'a str) -> impl Iterator<Item = &'a RunResult> + Clone {
        self.runs.iter().filter(move |run| run.mission == mission)
    }
}

impl MissionSummary {
    fn new(index: usize, design: &CampaignDesign, runs: &[RunResult], lines: &[ParameterSearch]) -> Self {
        let name = design.missions[index].name.clone();
        let sample: Vec<&RunResult> =
            runs.iter().filter(|run| run.is_sample && run.mission == name).collect();
        let mut failures: IndexMap<String, usize> = IndexMap::new();
        for criterion in sample.iter().flat_map(|run| run.failed_criteria()) {
            *failures.entry(criterion.clone()).or_default() += 1;
        }
        failures.sort_by(|_, a, _, b| b.cmp(a));
        let lines: Vec<&ParameterSearch> = lines.iter().filter(|line| line.foot.mission == index).collect();
        let boundary = |parameter| {
            let along = lines.iter().copied().filter(|line| line.parameter == parameter);
            PassFailBoundary::new(parameter, design, along.collect())
        };
        Self {
            name,
            sample: PassCounts::of(sample.iter().copied()),
            failures,
            requirements: requirements::tally(&sample),
            effects: effects::of(design, &sample, &lines),
            boundaries: (0..design.parameters.len()).filter_map(boundary).collect(),
        }
    }
}

impl PassFailBoundary {
    fn new(parameter: usize, design: &CampaignDesign, lines: Vec<&ParameterSearch>) -> Option<Self> {
        let searched = &design.parameters[parameter];
        let (range, resolution) = searched.search()?;
        let line = |line: &&ParameterSearch| BoundaryLine {
            id: line.foot.id.clone(),
            seed: line.foot.seed,
            parameters: design
                .values(&line.foot.point)
                .into_iter()
                .filter(|(name, _)| *name != searched.name)
                .collect(),
            crossings: line.findings.crossings.clone(),
            passing_share: line.findings.passing_share,
        };
        Some(Self {
            parameter: searched.name.clone(),
            unit: range.unit.clone(),
            resolution,
            runs: lines.iter().map(|line| line.runs).sum(),
            grid_runs: lines.len() * ((range.width() / resolution - 1e-9).ceil() as usize + 1),
            lines: lines.iter().map(line).collect(),
        })
    }
}

#[cfg(test)]
impl CampaignSummary {
    /// Of a whole campaign, whose runs have the verdicts that `judge` gives them.
    pub(crate) fn example(
        design: &CampaignDesign,
        pass_rate: f64,
        mut judge: impl FnMut(&PlannedRun) -> Verdict,
    ) -> Self {
        let mut outcomes: HashMap<String, RunOutcome> = HashMap::new();
        loop {
            let agenda =
                RunPlan::of(design, Shard::WHOLE, |id| outcomes.get(id).map(|outcome| outcome.verdict));
            if agenda.trials().all(|trial| outcomes.contains_key(&trial.id)) {
                break;
            }
            for trial in agenda.trials() {
                let outcome = || {
                    let verdict = judge(trial);
                    let failed = Vec::from_iter((verdict == Verdict::Fail).then(|| "ugv: collisions".into()));
                    RunOutcome { verdict, failed, reasons: Vec::new(), ..RunOutcome::broken(String::new()) }
                };
                outcomes.entry(trial.id.clone()).or_insert_with(outcome);
            }
        }
        let keep = RunRetentionPolicy::All;
        Self::new(
            Campaign { name: String::new(), pass_rate: Some(pass_rate), keep, design: design.clone() },
            Shard::WHOLE,
            outcomes,
        )
    }
}

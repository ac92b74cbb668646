//! `fieldtrial terrain generate`.

use std::path::{Path, PathBuf};

use config::units::LENGTH;
use config::{InputError, YamlDocument};
use serde_json::json;
use terrain_data::{EXPORTED_FILES, Site, SiteSpec};

use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    /// A site file, or the name of a bundled site
    site: String,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The size of the rasters' cells [default: that of the ground's grid]
    #[arg(long, value_name = "D", value_parser = |text: &str| LENGTH.parse(text, 0.01..=1000.0))]
    resolution: Option<f64>,
    /// Replace the files if they are there
    #[arg(long)]
    overwrite: bool,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    if let Some(taken) =
        EXPORTED_FILES.iter().map(|name| args.out.join(name)).find(|path| path.exists() && !args.overwrite)
    {
        Err(InputError::new(format!("{} is there already", taken.display()))
            .help("choose another --out, or add --overwrite"))?;
    }
    if YamlDocument::read(Path::new(&args.site)).is_ok_and(|document| document.has_key("vehicles")) {
        Err(InputError::new(format!("{} is a mission, not a site", args.site))
            .help("move the keys of its `site` into a file of their own, after `version: 1`"))?;
    }
    let mut warnings = Vec::new();
    let site = Site::open(&SiteSpec::named(super::argument(&args.site)), &mut warnings)?;
    let files: Vec<String> = site
        .export(&args.out, args.resolution, &mut warnings)?
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    warnings.iter().for_each(|warning| terminal.warn(warning));
    terminal.result(&json!({ "files": files, "warnings": warnings }), format!("wrote {}", files.join(", ")));
    Ok(ExitStatus::Passed)
}

//! Following a model's name through its bases, to a whole vehicle file.

use std::path::Path;

use config::{InputError, InputErrors, Located, ShortOrLong, SourceLocation, YamlDocument};
use indexmap::IndexMap;
use scenario::RobotDescription;
use schemars::JsonSchema;
use sensors::Sensor;
use serde::Deserialize;
use vehicles::{Appearance, GroundModel, VehicleModel};

use crate::data_sheet::{self, DataSheet};
use crate::urdf::{ImportedRobot, UrdfSource};
use crate::{ImportOptions, changes, estimate};

const DATA_SHEETS: &[(&str, &str)] = &[
    ("husky", include_str!("../models/husky.yaml")),
    ("jackal", include_str!("../models/jackal.yaml")),
    ("warthog", include_str!("../models/warthog.yaml")),
];

/// The keys of a whole vehicle file that a data sheet can also give, in place of what would be estimated.
const WHOLE_KEYS: [&str; 14] = [
    "chassis",
    "body",
    "mounts",
    "axles",
    "tracks",
    "rockers",
    "tyre",
    "powertrain",
    "base_controller",
    "brake_torque",
    "wading_depth",
    "sealed",
    "energy",
    "calibration",
];

/// A bundled model's name, a file's name, or `{file, args, controllers, without}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct ModelSource {
    spec: Located<ShortOrLong<String, RobotFileSpec>>,
    /// Whether the user has typed it, so that it may be expanded.
    #[serde(skip)]
    is_named_by_user: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RobotFileSpec {
    file: Located<String>,
    /// Of a xacro file.
    #[serde(default)]
    args: IndexMap<String, String>,
    /// The parameters of its ros2_control controllers, if the URDF does not name them.
    controllers: Option<Located<String>>,
    /// The sensors of the URDF that are not simulated.
    #[serde(default)]
    without: Vec<Located<String>>,
}

/// A vehicle's model, with all else that its source tells.
#[derive(Clone)]
pub struct Robot {
    /// What is simulated.
    pub model: VehicleModel,
    /// The whole vehicle file that the model was made from.
    pub file: YamlDocument,
    /// Its own looks, if it has a URDF.
    pub appearance: Option<Appearance>,
    /// Its frames, joints and topics, likewise.
    pub description: Option<RobotDescription>,
    /// Those that it comes with, by name.
    pub sensors: IndexMap<String, Sensor>,
    /// A sentence for each thing that its source does not say, or that is not simulated as it says.
    pub assumed: Vec<String>,
    /// What is missing or wrong in its files.
    pub warnings: Vec<InputError>,
}

impl Robot {
    fn without_urdf(model: VehicleModel, file: YamlDocument, assumed: Vec<String>) -> Self {
        let (appearance, description, sensors, warnings) = Default::default();
        Self { model, file, appearance, description, sensors, assumed, warnings }
    }
}

impl ModelSource {
    /// One that is given on the command line, with any arguments for xacro.
    pub fn named_by_user(name: &str, args: IndexMap<String, String>) -> Self {
        let file = RobotFileSpec {
            file: Located::nowhere(name.into()),
            args,
            controllers: None,
            without: Vec::new(),
        };
        Self { spec: Located::nowhere(ShortOrLong::Long(file)), is_named_by_user: true }
    }

    /// The name, as it was written.
    pub fn name(&self) -> Located<String> {
        self.file_spec().file
    }

    fn file_spec(&self) -> RobotFileSpec {
        match &self.spec.value {
            ShortOrLong::Long(spec) => spec.clone(),
            ShortOrLong::Short(name) => {
                let file = Located { value: name.clone(), place: self.spec.place.clone() };
                RobotFileSpec { file, args: IndexMap::new(), controllers: None, without: Vec::new() }
            }
        }
    }

    fn read(&self) -> Result<SourceFile, InputErrors> {
        let RobotFileSpec { file, args, controllers, without } = self.file_spec();
        let extension = Path::new(&file.value).extension().unwrap_or_default().to_ascii_lowercase();
        let read = if ["urdf", "xacro", "xml"].iter().any(|known| extension == *known) {
            let may_expand = self.is_named_by_user || ImportOptions::current().is_trusted;
            ImportedRobot::read(&UrdfSource {
                file: &file,
                args: &args,
                controllers: controllers.as_ref(),
                may_expand,
            })
            .and_then(|robot| Ok(SourceFile::Urdf(robot.without_sensors(&without)?.into())))
        } else if !args.is_empty() || controllers.is_some() || !without.is_empty() {
            Err(InputError::new(format!(
                "`{}` is not a URDF, so it has no arguments, controllers or sensors",
                file.value
            ))
            .help("give them where the URDF or the xacro file is named")
            .into())
        } else if extension == "sdf" {
            Err(InputError::new("SDF models are not read")
                .help("give the robot's URDF or xacro file, or a data sheet")
                .into())
        } else {
            VehicleModel::read_file(&file, DATA_SHEETS).map(SourceFile::Yaml).map_err(Into::into)
        };
        read.map_err(|errors| if self.is_named_by_user { errors } else { errors.or_at(&file.place) })
    }
}

enum SourceFile {
    Yaml(YamlDocument),
    Urdf(Box<ImportedRobot>),
}

/// The model that a source names.
pub fn load(source: &ModelSource) -> Result<Robot, InputErrors> {
    const MOST_BASES: usize = 8;
    let (mut document, mut source) = (None::<YamlDocument>, source.clone());
    let origin = SourceLocation::file(&source.name().path());
    for _ in 0..=MOST_BASES {
        let base = match source.read()? {
            SourceFile::Urdf(robot) => return from_figures(document, Some(*robot), &origin),
            SourceFile::Yaml(base) => base,
        };
        base.expect_version(1)?;
        let (next, is_sheet) = (
            base.decode_key::<ModelSource>("base")?,
            !base.has_key("kind") && !base.has_key("chassis") && has_figures(&base),
        );
        let base = base.without("base");
        let whole = match document {
            Some(own) => merged(own, base)?,
            None => base,
        };
        match next {
            Some(next) => (document, source) = (Some(whole), next),
            None if is_sheet => return from_figures(Some(whole), None, &origin),
            None => return from_whole_file(whole),
        }
    }
    Err(source
        .name()
        .error(format!("these files are each other's `base`, or over {MOST_BASES} deep"))
        .help("remove one `base`")
        .into())
}

fn has_figures(document: &YamlDocument) -> bool {
    data_sheet::KEYS.iter().any(|key| document.has_key(key))
}

/// A document over its base. Keys are merged, but a list or a kind of steering replaces that of the base.
fn merged(mut own: YamlDocument, base: YamlDocument) -> Result<YamlDocument, InputError> {
    let kind_of = |document: &YamlDocument| {
        let steering = document.decode_key::<IndexMap<String, serde::de::IgnoredAny>>("steering");
        steering.ok().flatten().and_then(|kinds| kinds.into_keys().next())
    };
    let is_replaced =
        |key: &&str| own.has_key(key) && (*key != "steering" || kind_of(&own) != kind_of(&base));
    let replaced: Vec<_> = ["size", "body", "axles", "steering"].into_iter().filter(is_replaced).collect();
    own.include(replaced.into_iter().fold(base, YamlDocument::without))?;
    Ok(own)
}

/// The figures of a data sheet, and the keys of a whole vehicle file.
fn split(document: YamlDocument) -> Result<(DataSheet, YamlDocument), InputErrors> {
    let is_steering_a_word = document.decode_key::<String>("steering").is_ok();
    let sheet = WHOLE_KEYS.into_iter().chain((!is_steering_a_word).then_some("steering"));
    let whole = data_sheet::KEYS.into_iter().chain(is_steering_a_word.then_some("steering"));
    Ok((
        sheet.fold(document.clone(), YamlDocument::without).decode()?,
        whole.fold(document, YamlDocument::without),
    ))
}

fn from_whole_file(mut file: YamlDocument) -> Result<Robot, InputErrors> {
    let mut assumed = Vec::new();
    if !file.has_key("kind") && has_figures(&file) {
        let sheet;
        (sheet, file) = split(file)?;
        changes::apply(&sheet, &mut file, &mut assumed)?;
    }
    Ok(Robot::without_urdf(VehicleModel::from_document(&file)?, file, assumed))
}

fn from_figures(
    document: Option<YamlDocument>,
    urdf: Option<ImportedRobot>,
    origin: &SourceLocation,
) -> Result<Robot, InputErrors> {
    let name = format!("the vehicle file that was made from {}", origin.file);
    let blank = || YamlDocument::parse("version: 1", Path::new(&name));
    let (sheet, own) = split(document.map_or_else(blank, Ok)?)?;
    let (mut figures, mut assumed, extras) = match urdf {
        Some(ImportedRobot { figures, assumed, extras }) => {
            let moves_wheels = ["axles", "rockers"].into_iter().find(|key| own.has_key(key));
            if let Some((key, place)) = sheet.shape_keys().next().or(moves_wheels.map(|key| (key, origin))) {
                let error =
                    place.error(format!("`{key}` would not fit the links and the frames of the URDF"));
                return Err(error
                    .help("change the URDF itself; `body` can replace its collision shapes")
                    .into());
            }
            (figures, assumed, Some(extras))
        }
        None => {
            let mut assumed = Vec::new();
            (sheet.figures(origin, &mut assumed)?, assumed, None)
        }
    };
    if figures.name.is_empty() {
        figures.name = Path::new(&origin.file).file_stem().unwrap_or_default().to_string_lossy().into();
    }
    sheet.apply_to(&mut figures, &mut assumed)?;
    let estimated = estimate::vehicle_file(&figures, &mut assumed);
    let given: Vec<_> = WHOLE_KEYS
        .into_iter()
        .chain(["steering"])
        .filter(|key| own.has_key(key) && *key != "calibration")
        .map(|key| format!("`{key}`"))
        .collect();
    assumed.extend(
        (!given.is_empty())
            .then(|| format!("What the file gives under {} replaces these estimates.", given.join(", "))),
    );
    let text = YamlDocument::parse(&estimated.to_string(), Path::new(&name))?.to_yaml();
    let file = merged(own, YamlDocument::parse(&text, Path::new(&name))?)?;
    let model = VehicleModel::Ground(GroundModel::from_document(&file).map_err(|errors| {
        // The user cannot open the file that was made, so its lines say nothing.
        let mut placed = InputErrors::default();
        for error in errors.as_slice().iter().cloned() {
            let is_made = error.place.as_ref().is_some_and(|place| place.file == name);
            placed.push(if is_made { InputError { place: None, ..error }.or_at(origin) } else { error });
        }
        placed
    })?);
    Ok(match extras {
        Some(extras) => Robot {
            model,
            file,
            appearance: Some(extras.appearance),
            description: Some(extras.description),
            sensors: extras.sensors,
            assumed,
            warnings: extras.warnings,
        },
        None => Robot::without_urdf(model, file, assumed),
    })
}

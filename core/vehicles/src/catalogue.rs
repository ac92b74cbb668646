//! From a model's name, or its file, to a model of the kind that the file describes.

use std::path::Path;
use std::sync::Arc;

use config::{InputError, InputErrors, Located, YamlDocument, did_you_mean};
use nalgebra::Point3;
use world::Medium;

use crate::{CraftModel, GroundModel, model};

macro_rules! bundled {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../models/", $name, ".yaml")))),*] };
}

pub(crate) const BUNDLED: &[(&str, &str)] = bundled!(
    "fed_alpha",
    "skid_robot",
    "tracked_robot",
    "quadrotor",
    "pioneer",
    "remus_100",
    "nps_auv_2",
    "aries"
);

/// A vehicle file of any kind, checked.
#[derive(Clone, Debug)]
pub enum VehicleModel {
    /// On wheels or tracks.
    Ground(Arc<GroundModel>),
    /// In the air or under water.
    Craft(Arc<CraftModel>),
}

impl VehicleModel {
    /// The bundled model of this name, or else the vehicle file at this path.
    pub fn load(name: &Located<String>) -> Result<Self, InputErrors> {
        Self::from_document(&Self::read_file(name, &[]).map_err(|error| error.or_at(&name.place))?)
    }

    /// The bundled file of this name, which may be one of `more`; or else the file at this path.
    pub fn read_file(name: &Located<String>, more: &[(&str, &str)]) -> Result<YamlDocument, InputError> {
        let bundled = [BUNDLED, more].concat();
        match config::store::find_bundled("vehicle model", name, &bundled) {
            Some(text) => YamlDocument::parse(&text, Path::new(&name.value)),
            None if name.contains(['.', '/', '\\']) => YamlDocument::read(&name.path()),
            None => Err(InputError::new(format!("unknown vehicle model `{}`", name.value)).help(
                did_you_mean(name, bundled.iter().map(|(name, _)| *name)) + " (or give a vehicle file)",
            )),
        }
    }

    /// The model that a vehicle file describes. A craft's has the key `kind`.
    pub fn from_document(document: &YamlDocument) -> Result<Self, InputErrors> {
        match document.has_key("kind") {
            true => CraftModel::from_document(document).map(Self::Craft),
            false => GroundModel::from_document(document).map(Self::Ground),
        }
    }

    /// What carries it.
    pub fn medium(&self) -> Medium {
        match self {
            Self::Ground(_) => Medium::Ground,
            Self::Craft(model) => model.medium(),
        }
    }

    /// The least and the greatest corner of the box that holds its body.
    pub fn body_bounds(&self) -> [Point3<f64>; 2] {
        match self {
            Self::Ground(model) => model.hull.bounds,
            Self::Craft(model) => model.hull.bounds,
        }
    }

    /// Where sensors go by default: with a view all round, and with a view ahead.
    pub fn mounts(&self) -> [Point3<f64>; 2] {
        let mounts = match self {
            Self::Ground(model) => &model.spec.mounts,
            Self::Craft(model) => &model.mounts,
        };
        [mounts.roof, mounts.front].map(model::point)
    }
}

impl GroundModel {
    /// As [`VehicleModel::load`], for a model that must be a ground vehicle's.
    pub fn load(name: &Located<String>) -> Result<Arc<Self>, InputErrors> {
        let VehicleModel::Ground(model) = VehicleModel::load(name)? else {
            return Err(name
                .error(format!("`{}` is not a ground vehicle", name.value))
                .help("name one with wheels or tracks")
                .into());
        };
        Ok(model)
    }
}

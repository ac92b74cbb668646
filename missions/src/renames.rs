//! The `ros` block of a mission: other names for topics and frames.

use indexmap::IndexMap;
use input::Placed;
use serde::Deserialize;

/// Each map goes from the usual name to the one to use.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Renames {
    /// Such as `/ugv/cmd_vel: /cmd_vel`.
    pub topics: IndexMap<String, Placed<String>>,
    /// Such as `ugv/base_link: base_link`.
    pub frames: IndexMap<String, Placed<String>>,
}

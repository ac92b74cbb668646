//! What a height in a file counts from.

/// What a file says that its heights count from.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum HeightFrame {
    /// It does not say.
    #[default]
    Unstated,
    /// The ground under each point.
    AboveGround,
    /// Mean sea level.
    AboveSea,
    /// The ground at a plan's home position.
    AboveHome,
    /// The zero of the elevation data.
    Elevation,
    /// Down from the surface of the sea.
    Depth,
}

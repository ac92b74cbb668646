//! The people, animals, vehicles, aircraft and obstacles that a mission places and moves.

use config::SourceLocation;
use nalgebra::Point2;
use vehicles::Craft;
use world::Route;
use world::objects::Object;

/// An actor, and what it does until an event says otherwise.
#[derive(Clone)]
pub struct ActorPlan {
    /// Fit for use in a ROS name.
    pub name: String,
    /// Where the mission defines it.
    pub place: SourceLocation,
    /// How it looks, with no id or pose yet.
    pub object: Object,
    /// Where it appears.
    pub position: Point2<f64>,
    /// Which way it then faces.
    pub yaw: f64,
    /// Above the ground.
    pub altitude: f64,
    /// What it sets out on when it appears.
    pub journey: Option<ActorRoute>,
    /// With one, it is flown along its journey and not carried, and this is how it starts.
    pub craft: Option<Craft>,
    /// How far it sees, if it keeps watch.
    pub sight: Option<f64>,
    /// Whether it is there from the start.
    pub is_present: bool,
    /// Whether it may be moved from outside.
    pub is_external: bool,
}

/// A way to go.
#[derive(Clone)]
pub struct ActorRoute {
    /// Where.
    pub route: Route,
    /// How fast.
    pub speed: f64,
    /// Whether to start again at the end.
    pub repeats: bool,
}

impl ActorPlan {
    /// What the record says of it.
    pub fn for_record(&self) -> tasks::ActorInfo {
        let size = self.object.mesh.bounds().size().cast::<f64>() * self.object.scale;
        tasks::ActorInfo {
            name: self.name.clone(),
            class: self.object.class,
            size: size.into(),
            centre: Some((self.object.mesh.bounds().centre().cast::<f64>() * self.object.scale).into()),
            keeps_watch: self.sight.is_some(),
        }
    }
}

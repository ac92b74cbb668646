//! Which topics of a log are the vehicle's pose, fix, command and IMU.

use config::{InputError, did_you_mean};

use crate::drive::Samples;
use crate::{Drive, FieldLog, Inertial, Role, TopicSummary};

/// The topic that the user has named for each of [`Role::ALL`], or [`Self::NONE`].
#[derive(Clone, Debug, Default)]
pub struct TopicChoice(pub [Option<String>; 4]);

impl TopicChoice {
    /// In place of a topic's name, to use none.
    pub const NONE: &str = "none";
}

impl FieldLog {
    /// The topics that may have a role, by their types and their names.
    pub fn candidates(&self, role: Role) -> Vec<&str> {
        let usable =
            self.topics.iter().filter(|(it, samples)| it.role == Some(role) && samples.times().len() > 1);
        usable.map(|(it, _)| it.name.as_str()).filter(|name| role.fits(name)).collect()
    }

    /// The topic that is named for a role, or else its only candidate. Of several, the user must choose.
    pub fn topic(&self, role: Role, choice: &TopicChoice) -> Result<Option<&str>, InputError> {
        let (log, flag) = (self.path.display(), format!("--{}-topic", role.name()));
        let Some(name) = choice.0[role as usize].as_deref() else {
            return match self.candidates(role)[..] {
                [] => Ok(None),
                [only] => Ok(Some(only)),
                ref several => Err(InputError::new(format!(
                    "{log} has several topics that may be the {}: {}",
                    role.name(),
                    several.join(", ")
                ))
                .help(format!("choose one with {flag}, or give `{flag} {}`", TopicChoice::NONE))),
            };
        };
        let is_it =
            |topic: &&TopicSummary| topic.name.trim_start_matches('/') == name.trim_start_matches('/');
        match self.topics().find(is_it) {
            None if name == TopicChoice::NONE => Ok(None),
            Some(topic) if topic.role == Some(role) => Ok(Some(&topic.name)),
            Some(topic) => Err(InputError::new(format!(
                "`{name}` is a {}, which gives no {}",
                topic.message_type,
                role.name()
            ))
            .help("`fieldtrial log info` shows what each topic can be used as")),
            None => Err(InputError::new(format!("{log} has no topic `{name}`"))
                .help(did_you_mean(name, self.topics().map(|topic| topic.name.as_str())))),
        }
    }

    /// The measurements that have these roles.
    pub fn drive(&self, roles: &[Role], choice: &TopicChoice) -> Result<Drive, InputError> {
        let mut drive = self.extras.clone();
        for role in roles {
            let name = self.topic(*role, choice)?;
            let chosen =
                self.topics.iter().find(|(it, _)| Some(it.name.as_str()) == name && it.role == Some(*role));
            match chosen {
                Some((topic, Samples::Poses(poses))) => {
                    (drive.poses, drive.pose_frame) = (poses.clone(), topic.frame.clone())
                }
                Some((_, Samples::Fixes(fixes))) => drive.fixes = fixes.clone(),
                Some((_, Samples::Commands(commands))) => drive.commands = commands.clone(),
                Some((_, Samples::Imu(imu))) => drive.imu = imu.clone(),
                _ => {}
            }
        }
        if let Some(inertial) = Inertial::new(&drive.imu).filter(|_| drive.yaw_rates.is_empty()) {
            drive.yaw_rates = inertial.yaw_rates();
        }
        Ok(drive)
    }
}

//! The `environment` block: time of day and weather.

use config::{InputError, Located, quantity};
use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use nalgebra::{Rotation2, Vector2};
use rand::RngExt;
use schemars::JsonSchema;
use serde::Deserialize;
use world::{Environment, FluidFlow, GeoPoint, World, WorldEdit};

use crate::heights::Elevation;
use crate::names::Heading;

quantity!(Visibility: LENGTH, 5.0..=300e3);
quantity!(Rain: RAINFALL, 0.0..=300e-3 / 3600.0);
quantity!(Snowfall: RAINFALL, 0.0..=30e-3 / 3600.0);
quantity!(RainDepth: LENGTH, 0.0..=1.0);
quantity!(Dust: NUMBER, 0.0..=10.0);
quantity!(Speed: SPEED, 0.0..=60.0);
quantity!(Health: NUMBER, 0.0..=1.0);

/// What it leaves out stays as it is.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EnvironmentSpec {
    time: Option<Located<String>>,
    visibility: Option<Visibility>,
    rain: Option<Rain>,
    /// As melted water.
    snowfall: Option<Snowfall>,
    /// All that has fallen on the soil so far.
    rain_before: Option<RainDepth>,
    /// 1 for a usual dry day.
    dust: Option<Dust>,
    vegetation_health: Option<Health>,
    wind: Option<WindSpec>,
    current: Option<CurrentSpec>,
    sea_level: Option<Elevation>,
}

/// A wind is named for where it comes from.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WindSpec {
    from: Heading,
    speed: Speed,
    gusts: Option<Speed>,
}

/// A current, for where it goes.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CurrentSpec {
    to: Heading,
    speed: Speed,
}

fn along(heading: Heading, speed: f64) -> Vector2<f64> {
    Rotation2::new(heading.yaw()) * Vector2::x() * speed
}

/// Seeds the gusts; and for a mission that needs a sea and gives none, puts one at the zero of the elevation data.
pub(crate) fn settle(world: &mut World, seed: u64, needs_sea: bool) {
    seed_gusts(world, seed);
    let weather = &mut world.environment;
    weather.sea_level = weather.sea_level.or(needs_sea.then_some(-world.frame.elevation_m));
}

pub(crate) fn seed_gusts(world: &mut World, seed: u64) {
    world.environment.wind.seed = world::random::stream(seed, "gusts").random();
}

impl EnvironmentSpec {
    pub fn prepare(&self, place: GeoPoint) -> Result<WorldEdit, InputError> {
        let unix_time = self.time.as_ref().map(|time| unix_time(time, place)).transpose()?;
        let Self {
            visibility,
            rain,
            snowfall,
            rain_before,
            dust,
            vegetation_health,
            wind,
            current,
            sea_level,
            ..
        } = *self;
        Ok(WorldEdit::new(move |world| {
            let now = world.environment;
            world.environment = Environment {
                unix_time: unix_time.unwrap_or(now.unix_time),
                visibility: visibility.map_or(now.visibility, |distance| *distance),
                rain: rain.map_or(now.rain, |rain| *rain),
                snowfall: snowfall.map_or(now.snowfall, |rate| *rate),
                soaked_rain: rain_before.map_or(now.soaked_rain, |depth| depth.max(now.soaked_rain)),
                dust: dust.map_or(now.dust, |amount| *amount),
                vegetation_health: vegetation_health.map_or(now.vegetation_health, |share| *share),
                wind: wind.map_or(now.wind, |WindSpec { from, speed, gusts }| FluidFlow {
                    mean: along(from, -*speed),
                    gusts: gusts.map_or(0.0, |gusts| *gusts),
                    ..now.wind
                }),
                current: current
                    .map_or(now.current, |it| FluidFlow { mean: along(it.to, *it.speed), ..now.current }),
                sea_level: sea_level.map(|level| *level - world.frame.elevation_m).or(now.sea_level),
            };
        }))
    }
}

fn unix_time(text: &Located<String>, place: GeoPoint) -> Result<f64, InputError> {
    const NAMED: [(&str, &str); 5] =
        [("dawn", "06:10"), ("day", "10:00"), ("noon", "12:00"), ("dusk", "17:50"), ("night", "00:00")];
    let written =
        NAMED.iter().find(|(name, _)| text.eq_ignore_ascii_case(name)).map_or(text.trim(), |(_, time)| time);
    let compact = written.replace(" UTC", "Z").replace(" Z", "Z").replace(" +", "+").replace(" -", "-");
    if let Ok(instant) = compact.parse::<Timestamp>() {
        return Ok(instant.as_second() as f64);
    }
    if compact.parse::<DateTime>().is_ok() {
        let error = text.error(format!("`{written}` does not say the time of day and its zone"));
        return Err(error.help("write it like `2025-06-21 14:30 -04:00` or `2025-06-21 18:30 UTC`"));
    }
    let is_plain =
        compact.contains(':') && compact.chars().all(|letter| letter.is_ascii_digit() || letter == ':');
    let padded = if compact.find(':') == Some(1) { format!("0{compact}") } else { compact };
    let time = padded.parse::<Time>().ok().filter(|_| is_plain).ok_or_else(|| {
        text.error(format!("`{written}` is not a time"))
            .help("write `2025-06-21 14:30 -04:00`; or by the sun, `14:30`, dawn, day, noon, dusk or night")
    })?;
    Ok(Environment::at_solar_time(time.duration_since(Time::midnight()).as_secs_f64(), place))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_an_instant_or_by_the_sun_and_never_in_an_unknown_zone() {
        let place = GeoPoint { lat: 40.0, lon: -105.0 };
        let read = |text: &str| unix_time(&Located::nowhere(text.into()), place);
        for text in ["2003-10-17 12:30:30 -07:00", "2003-10-17T19:30:30Z", "2003-10-17 19:30:30 UTC"] {
            assert_eq!(read(text), Ok(1_066_419_030.0));
        }
        assert_eq!(read("9:30"), Ok(Environment::at_solar_time(9.5 * 3600.0, place)));
        assert_eq!(read("Noon"), read("12:00"));
        for text in ["2003-10-17 12:30", "2003-10-17", "14:30 +02:00", "14", "25:00", "teatime"] {
            assert!(read(text).is_err(), "{text}");
        }
    }
}

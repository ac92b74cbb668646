//! Fast DDS sends through half a megabyte of shared memory, which loses most clouds on their way to a best-effort
//! subscriber. The bridge is given more.

use std::env;
use std::io::{self, Write};
use std::process::Command;

use tempfile::NamedTempFile;

const TRANSPORTS: &str = "FASTDDS_BUILTIN_TRANSPORTS";
/// Up to Jazzy, and from Kilted on.
const PROFILES: [&str; 2] = ["FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"];

/// Does nothing if the user has set Fast DDS up, or it is too old. Any file must be kept until the bridge has started.
pub(crate) fn enlarge_buffers(bridge: &mut Command) -> Option<NamedTempFile> {
    let is_set_up = PROFILES.iter().chain([&TRANSPORTS]).any(|it| env::var_os(it).is_some());
    let is_old = env::var("ROS_DISTRO").is_ok_and(|name| name.as_str() < "jazzy");
    // The bridge's two participants take twice this each, and a container has only 64 MB.
    let megabytes =
        rustix::fs::statvfs("/dev/shm").map_or(0, |room| ((room.f_bavail * room.f_frsize) >> 20) / 8).min(16);
    if is_set_up || is_old || megabytes == 0 {
        return None;
    }
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|own| own == value);
    if !is("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST") && !is("ROS_LOCALHOST_ONLY", "1") {
        bridge.env(TRANSPORTS, format!("DEFAULT?sockets_size={megabytes}MB"));
        return None;
    }
    // Kept to one machine, ROS drops the built-in transports. It adds its own to those of a profile.
    let profile = write_profile((2 * megabytes) << 20).ok()?;
    bridge.envs(PROFILES.map(|name| (name, profile.path())));
    Some(profile)
}

/// It has no network transport, so it reaches no further than ROS does.
fn write_profile(segment_size: u64) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::with_suffix(".xml")?;
    write!(
        file,
        r#"<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles"><profiles>
  <transport_descriptors><transport_descriptor>
    <transport_id>large</transport_id><type>SHM</type><segment_size>{segment_size}</segment_size>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="fieldtrial" is_default_profile="true"><rtps>
    <userTransports><transport_id>large</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
  </rtps></participant>
</profiles></dds>"#
    )?;
    Ok(file)
}

//! Keeping each copy of a stack to its own run. One that heard another run would spoil both verdicts.

use std::ffi::OsString;
use std::net::{Ipv4Addr, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, fs, io, thread};

use config::InputError;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};

use crate::text::quoted;

/// How runs with a stack are kept apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetworkIsolation {
    /// A network, shared memory and process table for each.
    Namespaces,
    /// A ROS domain for each.
    Domain,
}

/// The shell stays as the first process, to reap orphans. When it ends, the kernel kills all that is left.
const SET_UP: &str = r#"set -e
(PATH=$PATH:/usr/sbin:/sbin
mount -t tmpfs tmpfs /dev/shm
ip link set lo up multicast on
ip route add 224.0.0.0/4 dev lo)
"$@"
exit"#;

impl NetworkIsolation {
    /// The words that go before a run's command. It is never weakened without being asked.
    pub(crate) fn wrapper(self, program: &Path) -> Result<Vec<OsString>, InputError> {
        if self == Self::Domain {
            return Ok(vec![program.into(), "campaign".into(), "in-domain".into(), "--".into()]);
        }
        let mut refusal = String::new();
        for as_user in [None, Some("--map-root-user")] {
            let namespaces = ["unshare", "--net", "--ipc", "--pid", "--mount-proc", "--kill-child"];
            let words: Vec<&str> =
                namespaces.into_iter().chain(as_user).chain(["sh", "-c", SET_UP, "sh"]).collect();
            refusal = match Command::new(words[0]).args(&words[1..]).arg("true").stdin(Stdio::null()).output()
            {
                Ok(output) if output.status.success() => {
                    return Ok(words.into_iter().map(Into::into).collect());
                }
                Ok(output) => String::from_utf8_lossy(&output.stderr).trim().into(),
                Err(error) => format!("unshare: {error}"),
            };
        }
        Err(InputError::new(format!("each stack needs a network of its own, and none can be made here ({refusal})")).help(
            "install util-linux and iproute2, and allow user namespaces; or add `--isolation domain`, which keeps \
             stacks apart by ROS_DOMAIN_ID alone",
        ))
    }
}

/// A shell command that runs `command` where `folder` looks empty. It works within [`NetworkIsolation::Namespaces`].
pub(crate) fn with_folder_hidden(command: &str, folder: &Path) -> String {
    const HIDE: &str = r#"mount -t tmpfs -o ro tmpfs "$1" && exec sh -c "$2""#;
    let words = [HIDE, "sh", &folder.to_string_lossy(), command].map(quoted);
    format!("exec unshare --mount sh -c {}", words.join(" "))
}

/// Runs a command in a ROS domain that is free, and then kills whatever it left behind to command a later run.
pub fn run_in_domain(program: &OsString, arguments: &[OsString]) -> io::Result<ExitStatus> {
    let (domain, _claim) = claim_domain()?;
    set_child_subreaper(Some(getpid()))?;
    let mut command = Command::new(program);
    command.args(arguments).env("ROS_DOMAIN_ID", domain.to_string());
    // Other machines claim the same numbers. Humble has an older name for this.
    command.env("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST");
    if env::var("ROS_DISTRO").is_ok_and(|name| name == "humble") {
        command.env("ROS_LOCALHOST_ONLY", "1");
    }
    let mut run = command.spawn()?;
    let status = loop {
        if let Some(status) = run.try_wait()? {
            break status;
        }
        // An orphan that is not reaped would pass for a stack that still runs.
        for orphan in children().filter(|child| *child != Pid::from_child(&run)) {
            _ = rustix::process::waitpid(Some(orphan), WaitOptions::NOHANG);
        }
        thread::sleep(Duration::from_millis(100));
    };
    while wait(WaitOptions::NOHANG).is_ok() {
        children().for_each(|child| _ = kill_process(child, Signal::KILL));
        thread::sleep(Duration::from_millis(5));
    }
    Ok(status)
}

/// The claim is a socket's name, which all campaigns on this network see and which goes when this process does.
fn claim_domain() -> io::Result<(u16, UnixDatagram)> {
    // DDS gives participant i of domain d the port 7410 + 250 d + 2 i. Domains above 101 meet the ephemeral ports.
    let is_silent = |domain: u16| {
        (0..16).all(|participant| {
            UdpSocket::bind((Ipv4Addr::LOCALHOST, 7410 + 250 * domain + 2 * participant)).is_ok()
        })
    };
    let claim = |domain| {
        let name = SocketAddr::from_abstract_name(format!("fieldtrial-domain-{domain}")).ok()?;
        UnixDatagram::bind_addr(&name).ok().filter(|_| is_silent(domain)).map(|claim| (domain, claim))
    };
    (1..=101).rev().find_map(claim).ok_or_else(|| io::Error::other("no ROS domain is free; lower --workers"))
}

fn children() -> impl Iterator<Item = Pid> {
    let child = |entry: fs::DirEntry| {
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        // The name may hold anything. After it come the state and the parent.
        let status = fs::read(entry.path().join("stat")).ok()?;
        let parent = String::from_utf8_lossy(&status).rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        (Pid::from_raw(parent) == Some(getpid())).then_some(id)
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child)
}

//! The signals that ask a command to end.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use config::InputError;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Ctrl-C, SIGTERM, and the loss of the terminal, unless `nohup` has asked for that to be ignored.
pub fn ending_signals() -> impl Iterator<Item = i32> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    [SIGINT, SIGTERM].into_iter().chain((ignored >> (SIGHUP - 1) & 1 == 0).then_some(SIGHUP))
}

/// Makes each of those signals set a flag, in place of ending the process.
pub fn set_on_ending_signals(flag: &Arc<AtomicBool>) -> Result<(), InputError> {
    let register = |signal| signal_hook::flag::register(signal, flag.clone()).map(drop);
    ending_signals()
        .try_for_each(register)
        .map_err(|error| InputError::new(format!("cannot catch signals: {error}")))
}

/// The same with one flag for the whole process, however many runs it makes.
pub fn catch_ending_signals() -> Result<Arc<AtomicBool>, InputError> {
    static FLAG: OnceLock<Result<Arc<AtomicBool>, InputError>> = OnceLock::new();
    let catch = || {
        let flag = Arc::default();
        set_on_ending_signals(&flag).map(|()| flag)
    };
    FLAG.get_or_init(catch).clone()
}

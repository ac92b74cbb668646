//! Starting a run, passing requests to it, and keeping what it tells until a page asks.

mod camera_preview;
mod latest_run;
pub(crate) mod operator;
mod station;
mod update;
mod update_writer;

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use config::{InputError, InputErrors};
use playback::OperatorRequest;
use serde::Deserialize;
use serde_json::{Value, json};

use self::latest_run::{LatestRun, PageCursor};

/// How a run is started. No page can change this.
pub struct RunCommand {
    /// `fieldtrial`.
    pub program: PathBuf,
    /// More flags of `fieldtrial run`, for missions that need a stack.
    pub stack_flags: Vec<String>,
    /// Likewise, for every mission: those of its links to other systems, and for the files of robots.
    pub common_flags: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct StartRequest {
    path: PathBuf,
    /// `None` for flat out.
    rate: Option<f64>,
}

/// Whether a vehicle is to be reached over STANAG 4586.
#[derive(Deserialize)]
pub(crate) struct StanagSelection {
    vehicle: usize,
    is_engaged: bool,
}

/// One run at a time.
pub(crate) struct RunManager {
    launcher: RunCommand,
    requests: Mutex<Option<UnixStream>>,
    knowledge: Arc<Mutex<LatestRun>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RunManager {
    pub fn new(launcher: RunCommand) -> Self {
        Self { launcher, requests: Mutex::default(), knowledge: Arc::default() }
    }

    pub fn start(&self, order: &StartRequest) -> Result<Value, InputErrors> {
        let mut requests = lock(&self.requests);
        if lock(&self.knowledge).is_running {
            Err(InputError::new("a run is under way").help("stop it first"))?;
        }
        let RunCommand { program, stack_flags, common_flags } = &self.launcher;
        let mut command = Command::new(program);
        command.args([
            "run",
            "--for-console",
            "--rate",
            &order.rate.map_or("max".into(), |rate| rate.to_string()),
        ]);
        if !stack_flags.is_empty() && missions::load(&order.path, &[])?.needs_ros() {
            command.args(stack_flags);
        }
        command.args(common_flags).arg("--").arg(&order.path);
        let socket = self
            .follow(command, order)
            .map_err(|error| InputError::new(format!("cannot start the run: {error}")))?;
        *requests = Some(socket);
        Ok(json!({}))
    }

    /// The run's standard input is a socket, which carries requests to it and bulletins from it.
    fn follow(&self, mut command: Command, order: &StartRequest) -> io::Result<UnixStream> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_write_timeout(Some(Duration::from_secs(2)))?;
        let bulletins = BufReader::new(socket.try_clone()?);
        let mut child =
            command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        let notes = child.stderr.take().map(BufReader::new);
        lock(&self.knowledge).begin(&order.path);

        let knowledge = self.knowledge.clone();
        let listener = std::thread::spawn(move || {
            let bulletins =
                bulletins.lines().map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok());
            bulletins.for_each(|update| lock(&knowledge).take(update));
        });
        let knowledge = self.knowledge.clone();
        std::thread::spawn(move || {
            let notes = notes.into_iter().flat_map(|notes| notes.split(b'\n').map_while(Result::ok));
            notes.for_each(|note| lock(&knowledge).note(String::from_utf8_lossy(&note).into()));
            let status = child.wait();
            _ = listener.join();
            lock(&knowledge).end(status);
        });
        Ok(socket)
    }

    pub fn request(&self, request: &OperatorRequest) -> Result<Value, InputErrors> {
        if let (OperatorRequest::Intervene(intervention), Some(desk)) =
            (request, &mut lock(&self.knowledge).desk)
            && desk.pass_on(intervention)?
        {
            return Ok(json!({}));
        }
        let requests = lock(&self.requests);
        let mut socket = requests.as_ref().ok_or_else(|| InputError::new("no run has been started"))?;
        socket
            .write_all(format!("{}\n", json!(request)).as_bytes())
            .map_err(|_| InputError::new("the run does not listen"))?;
        Ok(json!({}))
    }

    pub fn engage(
        &self,
        StanagSelection { vehicle, is_engaged }: StanagSelection,
    ) -> Result<Value, InputErrors> {
        let no_link =
            || InputError::new("the run has no STANAG 4586 link").help("start the console with --stanag");
        lock(&self.knowledge).desk.as_mut().ok_or_else(no_link)?.engage(vehicle, is_engaged)?;
        Ok(json!({}))
    }

    pub fn news(&self, known: &PageCursor) -> Value {
        lock(&self.knowledge).news(known)
    }
}

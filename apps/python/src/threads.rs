//! Long work: without the interpreter's lock, on all cores, and open to Ctrl-C.

use std::cell::OnceCell;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError, mpsc};

use config::InputErrors;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::raised;
use crate::interrupts::{SIGNAL_INTERVAL, interruptible, is_interrupted};

/// As much as a main thread has.
const STACK_SIZE: usize = 8 << 20;

thread_local! {
    static POOL: OnceCell<Option<ThreadPool>> = const { OnceCell::new() };
}

/// The calling thread is one of its own pool. So small work wakes no other, and a forked child, which has lost the
/// others, does all the work itself and does not wait for them.
fn join_pool() {
    POOL.with(|pool| {
        pool.get_or_init(|| {
            ThreadPoolBuilder::new().stack_size(STACK_SIZE).use_current_thread().build().ok()
        });
    });
}

/// Does work on this thread. If it is long, it must ask [`is_interrupted`].
pub fn compute<T: Send>(py: Python, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    crate::logging::connect();
    join_pool();
    interruptible(|| py.detach(work))
}

/// Does work that cannot be broken off on another thread. After Ctrl-C, that thread is left to finish alone.
pub fn compute_apart<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> Result<T, InputErrors> + Send + 'static,
) -> PyResult<T> {
    compute(py, || {
        let (done, result) = mpsc::channel();
        let pool = ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
        let pool = pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))?;
        pool.spawn(move || _ = done.send(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))));
        loop {
            match result.recv_timeout(SIGNAL_INTERVAL) {
                Ok(Ok(result)) => return result.map_err(raised),
                Ok(Err(panic)) => std::panic::resume_unwind(panic),
                // The exception of the signal is raised in place of this one.
                Err(_) if is_interrupted() => {
                    return Err(PyRuntimeError::new_err("the work was interrupted"));
                }
                Err(_) => {}
            }
        }
    })
}

/// Within [`compute`], does some jobs on up to so many threads. After an error or Ctrl-C, no more of them are begun.
pub fn share_work<Job, Error: Send>(
    jobs: impl Iterator<Item = Job> + Send,
    threads: usize,
    work: impl Fn(Job) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let (queue, caller) = (Mutex::new(Some(jobs)), std::thread::current().id());
    let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || queue().as_mut()?.next();
    (0..threads.min(rayon::current_num_threads())).into_par_iter().try_for_each(|_| {
        while let Some(job) = next() {
            let result = work(job);
            // Only the calling thread can hear a signal.
            if result.is_err() || std::thread::current().id() == caller && is_interrupted() {
                *queue() = None;
            }
            result?;
        }
        Ok(())
    })
}

/// Never waits: the holder of the lock may be waiting for the interpreter.
pub fn lock<T>(mutex: &Mutex<T>) -> PyResult<MutexGuard<'_, T>> {
    mutex.try_lock().map_err(|error| {
        PyRuntimeError::new_err(match error {
            TryLockError::WouldBlock => "another thread is using this simulation; give each thread its own",
            TryLockError::Poisoned(_) => "this simulation broke in an earlier call",
        })
    })
}

//! Hearing Ctrl-C while the interpreter's lock is released.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use runtime::Frontend;

/// Between two looks for a signal. Each takes the interpreter's lock.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

thread_local! {
    /// What Python has raised while the work was under way.
    static EXCEPTION: RefCell<Option<PyErr>> = const { RefCell::new(None) };
    static NEXT_LOOK: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Does work that asks [`is_interrupted`]. If it was, the exception takes the place of its result.
pub fn interruptible<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    let outer = NEXT_LOOK.take();
    let result = work();
    NEXT_LOOK.set(outer);
    EXCEPTION.take().map_or(result, Err)
}

/// Makes the work of this thread end, and then raise this.
pub fn keep_exception(exception: PyErr) {
    EXCEPTION.with_borrow_mut(|kept| _ = kept.get_or_insert(exception));
}

/// Whether the work of this thread is to end, because Python's handler of a signal has raised an exception.
pub fn is_interrupted() -> bool {
    let now = Instant::now();
    if NEXT_LOOK.get().is_none_or(|next| now >= next) {
        let is_first = NEXT_LOOK.replace(Some(now + SIGNAL_INTERVAL)).is_none();
        if !is_first && let Some(Err(exception)) = Python::try_attach(|py| py.check_signals()) {
            keep_exception(exception);
        }
    }
    EXCEPTION.with_borrow(Option::is_some)
}

/// For a run on this thread.
pub fn frontend() -> Frontend {
    Frontend { is_interrupted: Arc::new(is_interrupted), ..Frontend::default() }
}

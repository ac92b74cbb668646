//! Passing the notes and warnings of the libraries on to Python's `logging`.

use std::fmt::Debug;
use std::sync::Once;

use pyo3::prelude::*;
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

struct PythonLogger;

/// It does nothing within the command, which has shown them on the terminal from its start.
pub fn connect() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let ours = Targets::new().with_targets(["runtime", "_native"].map(|target| (target, Level::INFO)));
        _ = tracing::subscriber::set_global_default(
            tracing_subscriber::registry().with(PythonLogger).with(ours),
        );
    });
}

impl<S: Subscriber> Layer<S> for PythonLogger {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let method = if *event.metadata().level() == Level::INFO { "info" } else { "warning" };
        event.record(&mut |_: &Field, message: &dyn Debug| {
            Python::try_attach(|py| {
                let logger = py.import("logging")?.call_method1("getLogger", ("fieldtrial",))?;
                logger.call_method1(method, ("%s", format!("{message:?}"))).map(drop)
            })
            .into_iter()
            .filter_map(Result::err)
            .for_each(crate::interrupts::keep_exception);
        });
    }
}

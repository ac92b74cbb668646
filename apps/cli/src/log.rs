//! Showing the notes and warnings of the libraries, which are `tracing` events.

use std::fmt::Debug;

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::console::Console;

pub fn show_on(console: Console) {
    let ours = Targets::new().with_target("runtime", Level::INFO);
    _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(console).with(ours));
}

impl<S: Subscriber> Layer<S> for Console {
    fn on_event(&self, event: &Event, _: Context<S>) {
        event.record(&mut |_: &Field, message: &dyn Debug| match *event.metadata().level() {
            Level::INFO => self.note(format_args!("{message:?}")),
            _ => self.warn(format_args!("{message:?}")),
        });
    }
}

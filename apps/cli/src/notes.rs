//! Showing the notes and warnings of the libraries, which are `tracing` events.

use std::fmt::Debug;

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::terminal::Terminal;

pub fn show_on(terminal: Terminal) {
    let ours = Targets::new().with_target("runtime", Level::INFO);
    _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(terminal).with(ours));
}

impl<S: Subscriber> Layer<S> for Terminal {
    fn on_event(&self, event: &Event, _: Context<S>) {
        event.record(&mut |_: &Field, message: &dyn Debug| match *event.metadata().level() {
            Level::INFO => self.note(format_args!("{message:?}")),
            _ => self.warn(format_args!("{message:?}")),
        });
    }
}

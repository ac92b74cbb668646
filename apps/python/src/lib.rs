//! The compiled part of the Python package. `apps/python/fieldtrial` is what users call.

mod command;
mod environment;
mod errors;
mod function;
mod interrupts;
mod link;
mod logging;
mod messages;
mod mission;
mod output;
mod record_arrays;
mod runs;
mod threads;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        command::command,
        environment::Episodes,
        link::Link,
        mission::Mission,
        record_arrays::read_record,
        runs::{audit, check, replay, run, score},
    };

    #[pymodule_export]
    const VERSION: &str = record::VERSION;
}

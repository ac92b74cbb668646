//! `fieldtrial schema`.

use crate::console::Console;
use crate::{Outcome, Status};

pub fn execute(console: Console) -> Outcome {
    let schema = missions::schema();
    console.result(&schema, format_args!("{schema:#}"));
    Ok(Status::Passed)
}

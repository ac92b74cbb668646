//! Some libraries trust a file's lengths and types, and panic where those are wrong.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::Once;

thread_local! {
    static IS_EXPECTED: Cell<bool> = const { Cell::new(false) };
}

/// `None` if reading panics. That is not printed, since the user is told of the file instead.
pub(crate) fn contain<T>(read: impl FnOnce() -> T) -> Option<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let print = take_hook();
        set_hook(Box::new(move |panic| {
            if !IS_EXPECTED.get() {
                print(panic);
            }
        }));
    });
    let before = IS_EXPECTED.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(read));
    IS_EXPECTED.set(before);
    outcome.ok()
}

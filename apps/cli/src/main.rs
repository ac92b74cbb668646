//! The `fieldtrial` command.

fn main() -> std::process::ExitCode {
    fieldtrial::main(std::env::args_os().collect(), None).into()
}

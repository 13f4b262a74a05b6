//! The `labelrank` command.

fn main() -> std::process::ExitCode {
    labelrank_io::internal::silence_caught_panics();
    labelrank_cli::run(std::env::args_os()).into()
}

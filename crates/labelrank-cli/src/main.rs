//! The `labelrank` command.

fn main() -> std::process::ExitCode {
    labelrank_cli::run(std::env::args_os()).into()
}

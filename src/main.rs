#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    pbix_preflight::main()
}

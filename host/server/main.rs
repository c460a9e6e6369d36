fn main() -> std::process::ExitCode {
    daybook::run_server()
}

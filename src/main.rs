fn main() -> std::process::ExitCode {
    levelkeep::run()
}

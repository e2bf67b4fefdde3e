//! Every target is this file under its own name. What each checks is in `src/fuzzing.rs`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| levelkeep::fuzzing::run(env!("CARGO_BIN_NAME"), bytes));

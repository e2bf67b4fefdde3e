fn main() {
    // The samples are built into the program, and Cargo does not see them as its sources.
    println!("cargo::rerun-if-changed=levels_sample");
}

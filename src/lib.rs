#![allow(dead_code, unused_imports)]
mod base;
mod codec;
mod disk;
mod history;
mod kinds;
mod library;
mod ops;
#[cfg(test)]
mod testing;

#![allow(dead_code)]
mod base;
mod codec;
mod disk;
#[cfg(test)]
mod testing;

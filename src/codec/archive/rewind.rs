//! Seeking in a stream that can only be started again. A zip inside a password message needs it,
//! and its clear bytes must not go to a temporary file.

use std::collections::VecDeque;
use std::io::{self, Read, Seek, SeekFrom};

/// Enough for the directory at the end of a zip with the most entries that we take.
const REMEMBERED: usize = 4 << 20;

pub struct Rewinding<'a> {
    start: &'a dyn Fn() -> io::Result<Box<dyn Read>>,
    stream: Box<dyn Read>,
    /// The last bytes that came from the stream, and how many have come in all.
    recent: VecDeque<u8>,
    streamed: u64,
    length: u64,
    at: u64,
}

impl<'a> Rewinding<'a> {
    /// Reads the stream through once, which also proves that it is whole.
    pub fn new(start: &'a dyn Fn() -> io::Result<Box<dyn Read>>) -> io::Result<Self> {
        let mut this = Self { start, stream: start()?, recent: VecDeque::new(), streamed: 0, length: 0, at: 0 };
        while this.pull()? > 0 {}
        this.length = this.streamed;
        Ok(this)
    }

    fn pull(&mut self) -> io::Result<usize> {
        let mut piece = [0; 1 << 16];
        let length = self.stream.read(&mut piece)?;
        self.recent.drain(..(self.recent.len() + length).saturating_sub(REMEMBERED));
        self.recent.extend(&piece[..length]);
        self.streamed += length as u64;
        Ok(length)
    }
}

impl Read for Rewinding<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.at < self.streamed - self.recent.len() as u64 {
            self.stream = (self.start)()?;
            self.streamed = 0;
            self.recent.clear();
        }
        while self.at >= self.streamed {
            if self.pull()? == 0 {
                return Ok(0);
            }
        }
        let skipped = self.recent.len() - (self.streamed - self.at) as usize;
        let (front, back) = self.recent.as_slices();
        let length = front
            .get(skipped..)
            .filter(|rest| !rest.is_empty())
            .unwrap_or_else(|| &back[skipped - front.len()..])
            .read(buffer)?;
        self.at += length as u64;
        Ok(length)
    }
}

impl Seek for Rewinding<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.at.checked_add_signed(offset),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_place_reads_as_in_a_file() {
        let bytes = || (0..3 * REMEMBERED as u32 / 4).flat_map(u32::to_le_bytes).collect::<Vec<_>>();
        let start = || Ok(Box::new(io::Cursor::new(bytes())) as Box<dyn Read>);
        let (mut stream, all) = (Rewinding::new(&start).unwrap(), bytes());
        for at in [all.len() - 70_000, 5, REMEMBERED + 1, REMEMBERED - 65_537, 2 * REMEMBERED, 0] {
            let mut piece = vec![0; 70_000];
            stream.seek(SeekFrom::Start(at as u64)).and_then(|_| stream.read_exact(&mut piece)).unwrap();
            assert!(piece == all[at..at + piece.len()], "{at}");
        }
    }
}

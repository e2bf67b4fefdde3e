//! Packing files into an archive.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::PathBuf;

use chrono::{DateTime, Datelike, FixedOffset, Timelike};
use flate2::{Compression, write::GzEncoder};
use zip::write::SimpleFileOptions;
use zip::{AesMode, CompressionMethod, ZipWriter};

use super::Form;
use crate::base::password::Password;
use crate::codec::pgp;

pub struct Member {
    /// With `/` between its parts.
    pub name: String,
    pub size: u64,
    pub modified: DateTime<FixedOffset>,
    pub content: Content,
}

pub enum Content {
    File(PathBuf),
    Bytes(Vec<u8>),
}

/// Told of each piece that was read; an error from it stops the packing.
type Tick<'a> = &'a (dyn Fn(u64) -> io::Result<()> + Sync);

impl Member {
    fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match &self.content {
            Content::File(path) => Box::new(File::open(path)?),
            Content::Bytes(bytes) => Box::new(&bytes[..]),
        })
    }

    fn copy_to(&self, out: &mut dyn Write, tick: Tick) -> io::Result<()> {
        let mut source = self.open()?;
        let mut buffer = vec![0; 1 << 17];
        while let length @ 1.. = source.read(&mut buffer)? {
            out.write_all(&buffer[..length])?;
            tick(length as u64)?;
        }
        Ok(())
    }

    /// Music and pictures are compressed already. A sample from past any header tells, whatever the name.
    fn is_compressible(&self) -> io::Result<bool> {
        const SAMPLE: u64 = 1 << 16;
        let mut source = self.open()?;
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        io::copy(&mut source.by_ref().take((self.size / 2).min(1 << 20)), &mut io::sink())?;
        let sampled = io::copy(&mut source.take(SAMPLE), &mut encoder)?;
        Ok(self.size < SAMPLE || (encoder.finish()?.len() as u64) < sampled / 20 * 19)
    }
}

/// `password` is for the forms that need one. No clear byte of those reaches `out` or any file.
pub fn write(
    form: Form,
    members: &[Member],
    password: Option<&Password>,
    out: &mut File,
    tick: Tick,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 18, out);
    match (form, password) {
        (Form::ZipGpg | Form::TarGzGpg, Some(password)) => {
            let (clear, pipe) = io::pipe()?;
            let pipe = BufWriter::with_capacity(1 << 16, pipe);
            std::thread::scope(|scope| {
                let packing = scope.spawn(move || match form {
                    Form::ZipGpg => zip(ZipWriter::new_stream(pipe), members, None, Sink::Stream, tick),
                    _ => tar_gz(pipe, members, tick),
                });
                pgp::encrypt(clear, password, &mut out).and(packing.join().expect("packing does not panic"))
            })?;
        }
        (Form::TarGz, _) => tar_gz(&mut out, members, tick)?,
        (Form::Zip, _) => zip(ZipWriter::new(&mut out), members, None, Sink::File, tick)?,
        (Form::ZipAes, Some(_)) => zip(ZipWriter::new(&mut out), members, password, Sink::File, tick)?,
        _ => return Err(io::Error::other("this form is no archive, or has no password")),
    }
    out.flush()
}

#[derive(PartialEq)]
enum Sink {
    File,
    /// It cannot seek.
    Stream,
}

fn zip<W: Write + Seek>(
    mut zip: ZipWriter<W>,
    members: &[Member],
    password: Option<&Password>,
    sink: Sink,
    tick: Tick,
) -> io::Result<()> {
    for member in members {
        let time = member.modified;
        let [month, day, hour, minute, second] =
            [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| part as u8);
        let time =
            zip::DateTime::from_date_and_time(time.year() as u16, month, day, hour, minute, second).unwrap_or_default();
        let options = SimpleFileOptions::default().last_modified_time(time).unix_permissions(0o644);
        let options = if member.is_compressible()? {
            options.compression_method(CompressionMethod::Deflated)
        } else if sink == Sink::Stream {
            // In a stream an entry's size follows it, and many readers then find only a deflated one's end.
            options.compression_method(CompressionMethod::Deflated).compression_level(Some(1))
        } else {
            options.compression_method(CompressionMethod::Stored)
        };
        match password {
            Some(password) => {
                zip.start_file(&member.name, options.with_aes_encryption(AesMode::Aes256, password.reveal()))?
            }
            None => zip.start_file(&member.name, options)?,
        }
        member.copy_to(&mut zip, tick)?;
    }
    zip.finish()?.flush()
}

fn tar_gz(out: impl Write, members: &[Member], tick: Tick) -> io::Result<()> {
    struct Ticking<'a>(Box<dyn Read + 'a>, Tick<'a>);
    impl Read for Ticking<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer).and_then(|length| self.1(length as u64).map(|()| length))
        }
    }
    // One stream has one level; where most bytes would not shrink, the quickest does as well.
    let packed = members
        .iter()
        .filter(|member| !member.is_compressible().unwrap_or(true))
        .map(|member| member.size)
        .sum::<u64>();
    let is_mostly_packed = packed > members.iter().map(|member| member.size).sum::<u64>() / 2;
    let mut tar = tar::Builder::new(GzEncoder::new(out, Compression::new(if is_mostly_packed { 2 } else { 6 })));
    for member in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(member.size);
        header.set_mode(0o644);
        header.set_mtime(member.modified.timestamp().max(0) as u64);
        tar.append_data(&mut header, &member.name, Ticking(member.open()?, tick).take(member.size))?;
    }
    tar.into_inner()?.finish()?.flush()
}

//! OpenPGP password messages, as `gpg -c` and the game write them.

use std::io::{self, BufRead, Read, Write};

use pgp::composed::{
    DecryptionOptions, Edata, Esk, Message, MessageBuilder, PlainSessionKey, TheRing, decrypt_session_key_with_password,
};
use pgp::crypto::sym::SymmetricKeyAlgorithm;
use pgp::types::{Seipdv1ReadMode, StringToKey};

use crate::base::password::Password;

pub trait Source: BufRead + std::fmt::Debug + Send {}

impl<T: BufRead + std::fmt::Debug + Send> Source for T {}

/// What opens one message. Deriving it from a password is slow on purpose, so it is done once.
#[derive(Clone)]
pub struct Key(PlainSessionKey);

/// A password packet, in either header form, or ASCII armour.
pub fn begins_like_a_message(start: &[u8]) -> bool {
    matches!(start, [0x8c | 0xc3, _, 4..=6, ..]) || start.starts_with(b"-----BEGIN PGP MESSAGE")
}

/// AES-256 in a version 1 data packet: gpg refuses version 2.
pub fn encrypt(clear: impl Read, password: &Password, out: impl Write) -> io::Result<()> {
    let mut random = rand::thread_rng();
    let mut message = MessageBuilder::from_reader("", clear).seipd_v1(&mut random, SymmetricKeyAlgorithm::AES256);
    message.encrypt_with_password(StringToKey::new_default(&mut random), &password.reveal().into()).map_err(into_io)?;
    message.to_writer(random, out).map_err(into_io)
}

fn into_io(error: pgp::errors::Error) -> io::Error {
    match error {
        pgp::errors::Error::IO { source, .. } => source,
        other => io::Error::new(io::ErrorKind::InvalidData, other.to_string()),
    }
}

fn parse<'a>(source: impl Source + 'a) -> io::Result<(Vec<Esk>, Edata<'a>)> {
    match Message::from_reader(source).map_err(into_io)?.0 {
        Message::Encrypted { esk, edata, .. } => Ok((esk, edata)),
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "it is not an OpenPGP password message")),
    }
}

/// The packets that hold the encrypted bytes, which can be read with no password.
fn ciphertext<'a, 'b>(data: &'b mut Edata<'a>) -> io::Result<Option<&'b mut (impl Read + use<'a>)>> {
    match data {
        Edata::SymEncryptedProtectedData { reader } | Edata::GnupgAeadData { reader } => reader.get_mut().map(Some),
        Edata::SymEncryptedData { .. } => Ok(None),
    }
}

/// Whether a message begins well and then ends too soon.
pub fn is_cut_off(message: &[u8]) -> bool {
    let read_through =
        |(_, mut data): (_, Edata)| ciphertext(&mut data)?.map(|bytes| io::copy(bytes, &mut io::sink())).transpose();
    parse(message).is_ok_and(|parsed| read_through(parsed).is_err())
}

/// The first of `passwords` that opens the message. With `None` they are all wrong; an error is damage.
pub fn find_key(source: impl Source, passwords: &[Password]) -> io::Result<Option<(Password, Key)>> {
    /// A version 1 packet starts with a random block whose last two bytes are repeated.
    const PREFIX: usize = 16 + 2;
    let (locks, mut data) = parse(source)?;
    let mut prefix = [0; PREFIX];
    let is_version_1 = matches!(data, Edata::SymEncryptedProtectedData { .. });
    if let Some(bytes) = ciphertext(&mut data)? {
        bytes.read_exact(&mut prefix)?;
    }
    let fits = |key: &PlainSessionKey| match key {
        PlainSessionKey::V3_4 { sym_alg, key } if is_version_1 => {
            let block = sym_alg.block_size();
            let mut prefix = prefix;
            sym_alg.decrypt_with_iv_regular(key.as_ref(), &vec![0; block], &mut prefix).is_ok()
                && (2..=16).contains(&block)
                && prefix[block - 2..block] == prefix[block..block + 2]
        }
        // Later versions have already proved the password.
        _ => true,
    };
    let locks: Vec<_> = locks
        .iter()
        .filter_map(|lock| if let Esk::SymKeyEncryptedSessionKey(lock) = lock { Some(lock) } else { None })
        .collect();
    if locks.is_empty() {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "it is encrypted to a key, not with a password"));
    }
    Ok(passwords.iter().find_map(|password| {
        let keys =
            locks.iter().filter_map(|lock| decrypt_session_key_with_password(lock, &password.reveal().into()).ok());
        Some((password.clone(), Key(keys.into_iter().find(fits)?)))
    }))
}

/// The clear bytes. Tampering shows only at their end, so none may be trusted before that is read.
pub fn open<'a>(source: impl Source + 'a, key: &Key) -> io::Result<impl Read + 'a> {
    let decrypt_options =
        DecryptionOptions::new().enable_gnupg_aead().set_seipdv1_read_mode(Seipdv1ReadMode::Streaming);
    let ring = TheRing { session_keys: vec![key.0.clone()], decrypt_options, ..TheRing::default() };
    let (message, _) =
        Message::from_reader(source).and_then(|(message, _)| message.decrypt_the_ring(ring, true)).map_err(into_io)?;
    message.decompress().map_err(into_io)
}

/// A whole message that is in memory: the password that fits, and at most `limit` clear bytes.
pub fn decrypt(message: &[u8], passwords: &[Password], limit: u64) -> io::Result<Option<(Password, Vec<u8>)>> {
    let Some((password, key)) = find_key(message, passwords)? else { return Ok(None) };
    let mut clear = Vec::new();
    if open(message, &key)?.take(limit + 1).read_to_end(&mut clear)? as u64 > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it holds more than the limit of {} MiB", limit >> 20),
        ));
    }
    Ok(Some((password, clear)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_password_and_damage_are_told_apart() {
        let [right, wrong] = ["right", "wrong"].map(|text| Password::new(text).unwrap());
        let mut message = Vec::new();
        encrypt(&b"a short level"[..], &right, &mut message).unwrap();
        let both = [wrong, right.clone()];
        assert_eq!(decrypt(&message, &both, 99).unwrap(), Some((right, b"a short level".to_vec())));
        assert_eq!(decrypt(&message, &both[..1], 99).unwrap(), None);
        assert!(!is_cut_off(&message) && is_cut_off(&message[..message.len() - 9]));
        *message.last_mut().unwrap() ^= 1;
        assert!(decrypt(&message, &both[1..], 99).is_err());
    }
}

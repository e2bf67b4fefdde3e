//! Plain documents: any JSON object or array, and levelkeep's own blob of one.

mod blocks;

use std::io::{self, Write};

use bincode::{BorrowDecode, Encode};

use super::blob::{self, BlobHeader};
use super::json::{self, Bracket, Token};
use super::{Cause, Fault, Format};
use crate::base::position::Position;

/// One node of the tree, in document order. The tree is flat so that decoding never recurses.
/// The order of the variants is the stored format: only add at the end, with a new version.
#[derive(Encode, BorrowDecode)]
enum Node<'a> {
    Null,
    False,
    True,
    /// As it was spelled, so that any size and precision survives.
    Number(&'a str),
    /// A key or a value, as it was spelled between its quotes.
    Text(&'a str),
    Array,
    Object,
    End,
}

impl Node<'_> {
    /// A spelling such as `1,2` would put more into the document than the one value that it stands for.
    fn is_one_value(&self) -> bool {
        match self {
            Self::Number(number) => {
                !number.is_empty()
                    && number.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'))
            }
            Self::Text(text) => {
                let mut bytes = text.bytes();
                while let Some(byte) = bytes.next() {
                    if byte == b'"' || (byte == b'\\' && bytes.next().is_none()) {
                        return false;
                    }
                }
                true
            }
            _ => true,
        }
    }
}

const SIZE_LIMIT: usize = 512 << 20;

fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<SIZE_LIMIT>()
}

/// Held as compact JSON, which keeps key order, repeated keys and every spelling.
#[derive(Debug)]
pub struct Document {
    json: Vec<u8>,
}

impl Document {
    pub fn read(bytes: &[u8], format: Format) -> Result<Self, Fault> {
        match format {
            Format::Json => Self::from_json(bytes),
            Format::Blob => Self::from_blob(bytes),
        }
    }

    fn from_json(bytes: &[u8]) -> Result<Self, Fault> {
        let text = json::well_formed(bytes)?;
        if !text.trim_start().starts_with(['{', '[']) {
            return Err(Fault::Damaged(Cause::at("an object or an array should begin", Position::START)));
        }
        let mut json = Vec::with_capacity(text.len());
        json::minify(text.as_bytes(), &mut json);
        Ok(Self { json })
    }

    fn from_blob(bytes: &[u8]) -> Result<Self, Fault> {
        let (header, payload) = BlobHeader::open(blob::PLAIN_MARK, blob::PLAIN_VERSION, bytes)?;
        let (json, used) = match header.version {
            1 => decode(payload),
            _ => {
                let blocks::Unpacked { nodes, used } = blocks::unpack(payload, SIZE_LIMIT);
                if nodes.len() > SIZE_LIMIT {
                    return Err(Fault::NotUnderstood("it unpacks to more than the limit of 512 MiB".into()));
                }
                let (json, decoded) = decode(&nodes);
                (json, if decoded == nodes.len() { used } else { 0 })
            }
        };
        let cause = match json::well_formed(&json) {
            Ok(text) if used == payload.len() && text.starts_with(['{', '[']) => return Ok(Self { json }),
            Err(limit @ Fault::NotUnderstood(_)) => return Err(limit),
            _ => Cause::from(format!("its tree does not decode near byte {}", BlobHeader::SIZE + used)),
        };
        Err(if header.is_hashed() { Fault::NotUnderstood(cause) } else { Fault::Damaged(cause) })
    }

    pub fn json(&self) -> &[u8] {
        &self.json
    }

    pub fn write_blob(&self, out: &mut dyn Write) -> io::Result<()> {
        let text = std::str::from_utf8(&self.json).map_err(io::Error::other)?;
        let mut nodes = Vec::with_capacity(text.len());
        for (token, span) in json::tokens(&self.json) {
            let node = match (token, &text[span]) {
                (Token::Comma | Token::Colon, _) => continue,
                (Token::Open(Bracket::Array), _) => Node::Array,
                (Token::Open(Bracket::Object), _) => Node::Object,
                (Token::Close(_), _) => Node::End,
                (Token::Text, quoted) => Node::Text(&quoted[1..quoted.len() - 1]),
                (Token::Word, "null") => Node::Null,
                (Token::Word, "false") => Node::False,
                (Token::Word, "true") => Node::True,
                (Token::Word, number) => Node::Number(number),
            };
            bincode::encode_into_std_write(node, &mut nodes, encoding()).map_err(io::Error::other)?;
        }
        BlobHeader::write(blob::PLAIN_MARK, blob::PLAIN_VERSION, &blocks::pack(&nodes)?, out)
    }
}

/// The JSON for what comes before the damage in a blob's payload.
pub(super) fn before_damage(header: &BlobHeader, payload: &[u8]) -> Vec<u8> {
    if header.version > 1 {
        return decode(&blocks::unpack(payload, SIZE_LIMIT).nodes).0;
    }
    // Zeros decode as nulls that were never there. Three in a row are taken for damage.
    let intact = memchr::memmem::find(payload, &[0; 3]).unwrap_or(payload.len());
    decode(&payload[..intact]).0
}

/// The JSON for as much of `payload` as decodes, and how many bytes that was.
fn decode(payload: &[u8]) -> (Vec<u8>, usize) {
    let mut json = Vec::with_capacity(payload.len());
    let mut used = 0;
    // For each open container: its closing bracket, and how many nodes it has so far.
    let mut open: Vec<(u8, usize)> = Vec::new();
    while let Ok((node, length)) = bincode::borrow_decode_from_slice::<Node, _>(&payload[used..], encoding())
        && node.is_one_value()
    {
        if !matches!(node, Node::End)
            && let Some((closer, seen)) = open.last_mut()
        {
            match *seen {
                0 => {}
                odd if *closer == b'}' && odd % 2 == 1 => json.push(b':'),
                _ => json.push(b','),
            }
            *seen += 1;
        }
        match node {
            Node::Null => json.extend(b"null"),
            Node::False => json.extend(b"false"),
            Node::True => json.extend(b"true"),
            Node::Number(number) => json.extend(number.as_bytes()),
            Node::Text(text) => {
                json.push(b'"');
                json.extend(text.as_bytes());
                json.push(b'"');
            }
            Node::Array | Node::Object => {
                let [opener, closer] = *if matches!(node, Node::Array) { b"[]" } else { b"{}" };
                json.push(opener);
                open.push((closer, 0));
            }
            Node::End => json.extend(open.pop().map(|(closer, _)| closer)),
        }
        used += length;
        if open.is_empty() || open.len() > json::DEPTH_LIMIT {
            break;
        }
    }
    (json, used)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_json, case, seeded};

    fn blob_of(json: &[u8]) -> Vec<u8> {
        let mut blob = Vec::new();
        Document::read(json, Format::Json).unwrap().write_blob(&mut blob).unwrap();
        blob
    }

    #[test]
    fn a_blob_of_each_version_opens_and_the_newest_is_what_we_write() {
        let json = r#"{"z":1.0,"a":[1,123456789012345678901234567890,-0,1e400],"z":"é\n","t":[true,false,null,{}]}"#;
        for stored in ["versions/plain-v1.blob", "versions/plain-v2.blob"] {
            assert_eq!(Document::read(&case(stored), Format::Blob).unwrap().json(), json.as_bytes());
        }
        assert_eq!(blob_of(json.as_bytes())[..6], *b"LVKB\x02\0");
    }

    fn many_things() -> String {
        let thing = |id: usize| format!(r#"{{"id":{id},"x":{}.25,"name":"thing {}"}}"#, id * 7919 % 1013, id % 17);
        format!("[{}]", (0..4000).map(thing).collect::<Vec<_>>().join(","))
    }

    #[test]
    fn a_blob_is_far_smaller_than_its_json() {
        let json = many_things();
        assert!(blob_of(json.as_bytes()).len() * 10 < json.len() * 3);
    }

    #[test]
    fn damage_anywhere_gives_back_only_what_was_there() {
        let json = many_things();
        let sound = blob_of(json.as_bytes());
        let mut longest = 0;
        for at in (BlobHeader::SIZE..sound.len()).step_by(397) {
            let mut flipped = sound.clone();
            flipped[at] ^= 0x10;
            let mut holed = sound.clone();
            holed[at..(at + 512).min(sound.len())].fill(0);
            for damaged in [&flipped[..], &holed, &sound[..at]] {
                assert!(matches!(Document::read(damaged, Format::Blob), Err(Fault::Damaged(_))));
                let (header, payload) = BlobHeader::parse(damaged).unwrap();
                let rescued = before_damage(&header, payload);
                assert!(json.as_bytes().starts_with(&rescued), "at byte {at}");
                longest = longest.max(rescued.len());
            }
        }
        assert!(longest > json.len() * 9 / 10);
    }

    #[test]
    fn unpacking_stops_at_the_limit() {
        let payload = blocks::pack(&vec![1; 1 << 20]).unwrap();
        assert!((100_000..140_000).contains(&blocks::unpack(&payload, 100_000).nodes.len()));
    }

    #[test]
    fn a_length_beyond_the_blob_is_refused_without_allocating() {
        let mut blob = Vec::new();
        BlobHeader::write(blob::PLAIN_MARK, 1, &[5, 4, 0xfd, 0, 0, 0, 0, 0, 0, 0, 0x7f], &mut blob).unwrap();
        assert!(matches!(Document::read(&blob, Format::Blob), Err(Fault::NotUnderstood(_))));
    }

    #[test]
    fn a_node_that_spells_more_or_less_than_one_value_is_refused() {
        let blob = |nodes: Vec<Node>| {
            let nodes = [Node::Array].into_iter().chain(nodes).chain([Node::End]);
            let payload: Vec<_> = nodes.flat_map(|node| bincode::encode_to_vec(node, encoding()).unwrap()).collect();
            Document::read(&crate::codec::blob::hashed_blob(blob::PLAIN_MARK, &payload), Format::Blob)
        };
        assert_eq!(blob(vec![Node::Number("-1E+2"), Node::Text(r#"\"\\"#)]).unwrap().json(), br#"[-1E+2,"\"\\"]"#);
        for nodes in [
            vec![Node::Number(" 0 ")],
            vec![Node::Number("1,2")],
            vec![Node::Number("")],
            vec![Node::Number("true")],
            vec![Node::Text(r#"a","b"#)],
            vec![Node::Text("a\\"), Node::Text(",1,\"")],
        ] {
            assert!(matches!(blob(nodes), Err(Fault::NotUnderstood(_))));
        }
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn any_document_survives_the_blob_byte_for_byte(json in any_json()) {
            let again = Document::read(&blob_of(json.as_bytes()), Format::Blob).unwrap();
            prop_assert_eq!(again.json(), json.as_bytes());
        }
    }
}

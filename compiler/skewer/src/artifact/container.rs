//! The bytes of a saved module and of each entry of the cache: a header, and the weights after it.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 8 | [`MAGIC`] |
//! | 32 | A label, which says what this is and which build it is for |
//! | 32 | The hash of the label and the header |
//! | 8 | The length of the header |
//! | | The header: the length and the hash of each weight, and then the contents that the caller gave |
//! | | The weights |
//!
//! Nothing is believed before its hash has been checked.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;

use borsh::BorshDeserialize;

use crate::weights::Blob;

const MAGIC: [u8; 8] = *b"\x7fSkewer\n";
/// A piece of this size is still in the processor's cache when it is hashed.
const PIECE_BYTES: usize = 256 << 10;

pub(crate) type Digest = [u8; 32];

pub(crate) struct Contents {
    pub body: Vec<u8>,
    pub blobs: Vec<Arc<Blob>>,
    /// It stands for all of the above.
    pub digest: Digest,
}

fn digest(label: &Digest, header: &[u8]) -> Digest {
    blake3::Hasher::new_keyed(label).update(header).finalize().into()
}

/// Gives the digest of the contents.
pub(crate) fn write(out: &mut impl Write, label: &Digest, body: &[u8], blobs: &[&Blob]) -> io::Result<Digest> {
    let describe = |blob: &&Blob| (blob.bytes().len(), blake3::hash(blob.bytes()).into());
    let mut header = borsh::to_vec(&blobs.iter().map(describe).collect::<Vec<(usize, Digest)>>())?;
    header.extend_from_slice(body);
    let digest = digest(label, &header);
    out.write_all(&borsh::to_vec(&(MAGIC, label, digest, header.len()))?)?;
    out.write_all(&header)?;
    blobs.iter().try_for_each(|blob| out.write_all(blob.bytes()))?;
    Ok(digest)
}

fn invalid(problem: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, problem)
}

fn damaged(_: io::Error) -> io::Error {
    invalid("it is damaged or cut short")
}

fn check(is_sound: bool) -> io::Result<()> {
    if is_sound { Ok(()) } else { Err(damaged(ErrorKind::InvalidData.into())) }
}

fn read_blob(source: &mut impl Read, length: usize, hash: Digest) -> io::Result<Arc<Blob>> {
    let fill = |room: &mut [u8]| {
        let mut hasher = blake3::Hasher::new();
        for piece in room.chunks_mut(PIECE_BYTES) {
            source.read_exact(piece).map_err(damaged)?;
            hasher.update(piece);
        }
        check(hasher.finalize() == hash)
    };
    Blob::new(length, fill).map(Arc::new)
}

pub(crate) fn read(source: &mut impl Read, label: &Digest) -> io::Result<Contents> {
    if <[u8; 8]>::deserialize_reader(source).ok() != Some(MAGIC) {
        return Err(invalid("it is not a saved module"));
    }
    let (found, expected, length) = <(Digest, Digest, u64)>::deserialize_reader(source).map_err(damaged)?;
    let mut header = Vec::new();
    source.take(length).read_to_end(&mut header)?;
    check(header.len() as u64 == length && digest(&found, &header) == expected)?;
    if found != *label {
        return Err(invalid("another build of Skewer saved it"));
    }
    let mut body = &header[..];
    let described = Vec::<(usize, Digest)>::deserialize(&mut body)?;
    let blobs =
        described.into_iter().map(|(length, hash)| read_blob(source, length, hash)).collect::<io::Result<_>>()?;
    Ok(Contents { body: body.into(), blobs, digest: expected })
}

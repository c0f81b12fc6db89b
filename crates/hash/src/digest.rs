use std::fmt;

use sha2::Digest as _;
use vaultwright_model::Algorithm;

use crate::lanes;

/// Shown as upper-case hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest {
    bytes: [u8; 32],
    length: u8,
}

impl Digest {
    pub fn new(value: &[u8]) -> Self {
        let mut bytes = [0; 32];
        bytes[..value.len()].copy_from_slice(value);
        Self { bytes, length: value.len() as u8 }
    }

    pub fn zero(algorithm: Algorithm) -> Self {
        Self { bytes: [0; 32], length: algorithm.bytes() as u8 }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }

    pub fn is_zero(&self) -> bool {
        self.bytes == [0; 32]
    }

    pub fn write_hex(&self, out: &mut String) {
        let mut hex = [0; 64];
        for (pair, byte) in hex.chunks_exact_mut(2).zip(self.bytes) {
            pair.copy_from_slice(
                &[byte >> 4, byte & 15].map(|it| b"0123456789ABCDEF"[it as usize]),
            );
        }
        out.push_str(str::from_utf8(&hex[..self.bytes().len() * 2]).unwrap_or_default());
    }

    pub fn hex(&self, lower_case: bool) -> String {
        let mut hex = String::new();
        self.write_hex(&mut hex);
        if lower_case { hex.to_ascii_lowercase() } else { hex }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.hex(false))
    }
}

pub fn digest(algorithm: Algorithm, input: &[u8]) -> Digest {
    match algorithm {
        Algorithm::Sha256 => Digest::new(&sha2::Sha256::digest(input)),
        Algorithm::Sha1 => Digest::new(&sha1::Sha1::digest(input)),
        Algorithm::Md5 => Digest::new(&md5::Md5::digest(input)),
    }
}

/// The digests of many inputs, one after another. `None` gives all zeros.
pub fn digest_all(algorithm: Algorithm, inputs: &[Option<&[u8]>]) -> Vec<u8> {
    let mut out = vec![0; inputs.len() * algorithm.bytes()];
    let slots = inputs.iter().zip(out.chunks_exact_mut(algorithm.bytes()));
    let jobs = slots.filter_map(|(input, slot)| Some(((*input)?, slot)));
    match algorithm {
        Algorithm::Md5 => lanes::hash::<lanes::Md5, 4>(jobs),
        // Elsewhere `sha2` uses the processor's own instructions.
        Algorithm::Sha256 if cfg!(target_arch = "wasm32") => lanes::hash::<lanes::Sha256, 8>(jobs),
        _ => jobs.for_each(|(input, slot)| slot.copy_from_slice(digest(algorithm, input).bytes())),
    }
    out
}

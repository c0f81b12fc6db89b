//! MD5 (RFC 1321) and SHA-256 (FIPS 180-4) of four inputs at once, one in each SIMD lane. The
//! rounds of one input depend on each other, so this gains what no single-input library can.

use std::array::from_fn;

use wide::u32x4;

const LANES: usize = 4;
const BLOCK: usize = 64;

/// A hash function whose state is `N` words.
pub trait Function<const N: usize> {
    const START: [u32; N];
    const BIG_ENDIAN: bool;
    fn compress(state: &mut [u32x4; N], block: [u32x4; 16]);
}

/// An input on its way through a lane.
#[derive(Default)]
struct Job<'a> {
    input: &'a [u8],
    done: usize,
    slot: Option<&'a mut [u8]>,
}

impl Job<'_> {
    /// The next block, padded as both functions ask, and whether it is the last.
    #[inline]
    fn next_block(&mut self, big_endian: bool, block: &mut [u8; BLOCK]) -> bool {
        let rest = self.input.get(self.done..);
        self.done += BLOCK;
        if let Some(whole) = rest.and_then(<[u8]>::first_chunk) {
            *block = *whole;
            return false;
        }
        *block = [0; BLOCK];
        if let Some(rest) = rest {
            block[..rest.len()].copy_from_slice(rest);
            block[rest.len()] = 0x80;
        }
        let is_last = rest.is_none_or(|rest| rest.len() < BLOCK - 8);
        if is_last {
            let bits = self.input.len() as u64 * 8;
            let bits = if big_endian { bits.to_be_bytes() } else { bits.to_le_bytes() };
            block[BLOCK - 8..].copy_from_slice(&bits);
        }
        is_last
    }
}

/// Writes the digest of each input to its slot. A lane takes the next input as soon as it is free.
pub fn hash<'a, F: Function<N>, const N: usize>(
    mut waiting: impl Iterator<Item = (&'a [u8], &'a mut [u8])>,
) {
    let mut next = || {
        waiting.next().map_or(Job::default(), |(input, slot)| Job {
            input,
            done: 0,
            slot: Some(slot),
        })
    };
    let mut jobs: [Job; LANES] = from_fn(|_| next());
    let mut words = F::START.map(|word| [word; LANES]);
    let mut blocks = [[0; BLOCK]; LANES];
    while jobs.iter().any(|job| job.slot.is_some()) {
        let ends: [bool; LANES] =
            from_fn(|lane| jobs[lane].next_block(F::BIG_ENDIAN, &mut blocks[lane]));
        let mut state = words.map(u32x4::from_array);
        let mut block = [u32x4::splat(0); 16];
        for (at, word) in block.iter_mut().enumerate() {
            let of = |lane: usize| u32::from_le_bytes(blocks[lane].as_chunks().0[at]);
            *word = u32x4::from_array([of(0), of(1), of(2), of(3)]);
            if F::BIG_ENDIAN {
                let mask = u32x4::splat(0x00ff_00ff);
                *word = rotate_left(*word & mask, 24) | (rotate_left(*word, 8) & mask);
            }
        }
        F::compress(&mut state, block);
        words = state.map(u32x4::to_array);
        for lane in (0..LANES).filter(|&lane| ends[lane]) {
            let slot = std::mem::replace(&mut jobs[lane], next()).slot.unwrap_or_default();
            for ((bytes, word), start) in
                slot.as_chunks_mut().0.iter_mut().zip(&mut words).zip(F::START)
            {
                let word = std::mem::replace(&mut word[lane], start);
                *bytes = if F::BIG_ENDIAN { word.to_be_bytes() } else { word.to_le_bytes() };
            }
        }
    }
}

#[inline(always)]
fn rotate_left(word: u32x4, by: u32) -> u32x4 {
    (word << by) | (word >> (32 - by))
}

/// Repeats the body with the number as a constant, so that shifts and positions are constants.
macro_rules! unrolled {
    ($name:ident in [$($number:literal)*] $body:block) => { $({ let $name: usize = $number; $body })* };
}

pub struct Md5;

/// The first 32 bits of the sines of 1 to 64.
const SINES: [u32; 64] = [
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
];

impl Function<4> for Md5 {
    const START: [u32; 4] = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
    const BIG_ENDIAN: bool = false;

    #[inline]
    fn compress(state: &mut [u32x4; 4], block: [u32x4; 16]) {
        let [mut a, mut b, mut c, mut d] = *state;
        unrolled!(round in [0 1 2 3] {
            unrolled!(step in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
                let (mixed, word, shifts) = match round {
                    0 => (d ^ (b & (c ^ d)), step, [7, 12, 17, 22]),
                    1 => (c ^ (d & (b ^ c)), 5 * step + 1, [5, 9, 14, 20]),
                    2 => (b ^ (c ^ d), 3 * step + 5, [4, 11, 16, 23]),
                    _ => (c ^ (b | !d), 7 * step, [6, 10, 15, 21]),
                };
                let sum = a + block[word % 16] + u32x4::splat(SINES[round * 16 + step]) + mixed;
                (a, d, c, b) = (d, c, b, b + rotate_left(sum, shifts[step % 4]));
            });
        });
        *state = [state[0] + a, state[1] + b, state[2] + c, state[3] + d];
    }
}

pub struct Sha256;

/// The first 32 bits of the fractions of the cube roots of the first 64 primes.
const CUBE_ROOTS: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

impl Function<8> for Sha256 {
    const START: [u32; 8] = [
        0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab,
        0x5be0cd19,
    ];
    const BIG_ENDIAN: bool = true;

    #[inline]
    fn compress(state: &mut [u32x4; 8], mut block: [u32x4; 16]) {
        let turn = |word, by: u32| rotate_left(word, 32 - by);
        let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = *state;
        for (round, roots) in CUBE_ROOTS.as_chunks::<16>().0.iter().enumerate() {
            unrolled!(step in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
                if round > 0 {
                    let (old, new) = (block[(step + 1) % 16], block[(step + 14) % 16]);
                    block[step] = block[step]
                        + (turn(old, 7) ^ turn(old, 18) ^ (old >> 3_u32))
                        + block[(step + 9) % 16]
                        + (turn(new, 17) ^ turn(new, 19) ^ (new >> 10_u32));
                }
                let first = h
                    + u32x4::splat(roots[step])
                    + block[step]
                    + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25))
                    + (g ^ (e & (f ^ g)));
                let second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + (b ^ ((a ^ b) & (b ^ c)));
                (h, g, f, e, d, c, b, a) = (g, f, e, d + first, c, b, a, first + second);
            });
        }
        for (word, added) in state.iter_mut().zip([a, b, c, d, e, f, g, h]) {
            *word += added;
        }
    }
}

#[cfg(test)]
mod tests {
    use vaultwright_model::Algorithm;

    use super::*;

    fn agrees_with_the_library<F: Function<N>, const N: usize>(algorithm: Algorithm) {
        let mut random = fastrand::Rng::with_seed(1);
        let bytes = |length| (0..length).map(|_| random.u8(..)).collect();
        let mut inputs: Vec<Vec<u8>> = (0..=300).map(bytes).collect();
        random.shuffle(&mut inputs);
        let mut digests = vec![[0; 32]; inputs.len()];
        let slots = digests.iter_mut().map(|slot| &mut slot[..N * 4]);
        hash::<F, N>(inputs.iter().map(Vec::as_slice).zip(slots));
        for (input, found) in inputs.iter().zip(digests) {
            assert_eq!(&found[..N * 4], crate::digest(algorithm, input).bytes(), "{}", input.len());
        }
    }

    #[test]
    fn lanes_agree_with_the_libraries_at_every_length() {
        agrees_with_the_library::<Md5, 4>(Algorithm::Md5);
        agrees_with_the_library::<Sha256, 8>(Algorithm::Sha256);
    }
}

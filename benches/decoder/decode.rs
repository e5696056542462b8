//! Times the XPress9 decoder alone, natively or under WASI. `index.mjs` builds it with `rustc`.
//!
//! Each argument is a single-threaded stream. It prints the bytes decoded and the seconds taken,
//! with the best round of each stream.

// The walk and the streaming reader use the rest of the module.
#[expect(dead_code)]
#[path = "../../src/read/datamodel/xpress9/mod.rs"]
mod xpress9;

use std::time::{Duration, Instant};

const SIGNATURE_BYTES: usize = 102;
const CHUNK_PREFIX_BYTES: usize = 8;
const ROUNDS: usize = 7;

/// Decodes a whole stream into `out`, and gives the decoded length.
fn decode(stream: &[u8], out: &mut Vec<u8>) -> usize {
    let mut rest = &stream[SIGNATURE_BYTES..];
    let mut len = 0;
    while let Some(packed) = rest.get(CHUNK_PREFIX_BYTES..) {
        let block = xpress9::Block::parse(packed).unwrap();
        out.resize(out.len().max(len + block.len), 0);
        block.decode(packed, out, len).unwrap();
        len += block.len;
        rest = &packed[block.packed_len()..];
    }
    len
}

fn main() {
    let mut out = Vec::new();
    let mut total_bytes = 0;
    let mut total_time = Duration::ZERO;
    for path in std::env::args().skip(1) {
        let stream = std::fs::read(path).unwrap();
        let mut len = 0;
        let mut best = Duration::MAX;
        for _ in 0..ROUNDS {
            let start = Instant::now();
            len = decode(&stream, std::hint::black_box(&mut out));
            best = best.min(start.elapsed());
        }

        total_bytes += len;
        total_time += best;
    }
    println!("{total_bytes} {}", total_time.as_secs_f64());
}

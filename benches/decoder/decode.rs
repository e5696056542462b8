//! Times the XPress9 decoder alone, natively or under WASI. `index.mjs` builds it with `rustc`.
//!
//! Each argument is a single-threaded stream. It prints the bytes decoded and the seconds taken, best of seven.

// The walk and the streaming reader use the rest of the module.
#[expect(dead_code)]
#[path = "../../src/read/datamodel/xpress9/mod.rs"]
mod xpress9;

use std::time::{Duration, Instant};

const SIGNATURE_BYTES: usize = 102;
const CHUNK_PREFIX_BYTES: usize = 8;

fn decode(stream: &[u8], out: &mut Vec<u8>) -> usize {
    let (mut rest, mut len) = (&stream[SIGNATURE_BYTES..], 0);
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
    let (mut out, mut bytes, mut time) = (Vec::new(), 0, Duration::ZERO);
    for path in std::env::args().skip(1) {
        let stream = std::fs::read(path).unwrap();
        let timed = |_| {
            let start = Instant::now();
            let len = decode(&stream, std::hint::black_box(&mut out));
            (start.elapsed(), len)
        };
        let (best, len) = (0..7).map(timed).min().unwrap();
        (bytes, time) = (bytes + len, time + best);
    }
    println!("{bytes} {}", time.as_secs_f64());
}

//! Both compressions, and both ways through an XPress9 stream.

use proptest::prelude::*;

use super::*;
use crate::read::datamodel::testing::{self, Xpress9};
use crate::read::datamodel::xpress9::{Block, HEADER_BYTES, MAGIC};
use crate::read::datamodel::{fuzz, xpress8};

#[test]
fn a_stream_from_microsofts_encoder_decodes_by_either_path() {
    let backup = shop_backup();
    assert_eq!(
        sha256(&backup),
        "356c0cff194ce8015f462531ee9819f683910056b05ceda9b0de60213076de9f"
    );
    assert_eq!(
        walk(shop_stream(), backup.len(), 20_000..45_000).unwrap(),
        backup[20_000..45_000]
    );
}

/// Reads `range` by the backward walk, if the stream allows that. It decodes to `len` bytes.
fn walk(stream: &[u8], len: usize, range: std::ops::Range<usize>) -> Option<Vec<u8>> {
    with_stream(stream, &location(stream), |mut stream| {
        let walks = stream.start_walking([len as u64; 2]);
        walks.then(|| {
            stream
                .read(range.start as u64..range.end as u64)
                .unwrap()
                .into_owned()
        })
    })
}

/// Literals, and copies of earlier bytes: near and far, short and long, overlapping and not.
fn repetitive() -> impl Strategy<Value = Vec<u8>> {
    let offset = prop_oneof![1..20usize, 1..5000usize];
    let length = prop_oneof![3 => 0..40usize, 1 => 0..1500usize];
    let piece = (prop::collection::vec(any::<u8>(), 1..6), offset, length);
    prop::collection::vec(piece, 1..120).prop_map(|pieces| {
        let mut data = Vec::new();
        for (literals, offset, length) in pieces {
            data.extend(literals);
            let offset = offset.min(data.len());
            for _ in 0..length {
                data.push(data[data.len() - offset]);
            }
        }
        data
    })
}

prop_compose! {
    fn settings()(
        chunk_bytes in 200..4000usize,
        blocks_per_chunk in prop_oneof![3 => Just(1), 1 => 2..4usize],
        group in prop::option::of(1..5usize),
        (window_log, recent_pairs) in (16..24u32, 0..3usize),
        (shortest_new, shortest_recent) in (3..5usize, 2..4usize),
    ) -> Xpress9 {
        Xpress9 {
            chunk_bytes,
            blocks_per_chunk,
            group,
            window_log,
            recent_count: 2 * recent_pairs,
            shortest_new,
            shortest_recent,
        }
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn xpress9_gives_back_what_was_encoded(
        data in repetitive(),
        settings in settings(),
        start_fraction in 0.0..1.0,
    ) {
        let packed = settings.encode(&data);
        let len = data.len();
        with_stream(&packed, &location(&packed), |mut stream| {
            assert_eq!(stream.read(0..len as u64).unwrap(), data);
            assert!(stream.read(0..len as u64 + 1).is_err());
        });
        if settings.blocks_per_chunk == 1 {
            let from = (start_fraction * len as f64) as usize;
            let to = (from + 3000).min(len);
            prop_assert_eq!(walk(&packed, len, from..to).unwrap(), &data[from..to]);
        }
    }

    #[test]
    fn xpress8_gives_back_what_was_encoded(data in repetitive()) {
        let packed = testing::xpress8(&data);
        prop_assert_eq!(xpress8::decode(&packed, data.len() - 1), None);
        prop_assert_eq!(xpress8::decode(&packed, data.len()), Some(data));
    }
}

#[test]
fn the_quick_loop_agrees_with_the_plain_one_on_damaged_blocks() {
    let text: Vec<u8> = (0..3000u32)
        .flat_map(|n| (n * n % 211).to_string().into_bytes())
        .collect();
    let narrow = Xpress9 {
        window_log: 16,
        ..Xpress9::default()
    }
    .encode(&text);
    for stream in [shop_stream(), &narrow] {
        let mut packed = stream[memchr::memmem::find(stream, &MAGIC).unwrap()..].to_vec();
        let len = Block::parse(&packed).unwrap().packed_len();
        for at in (HEADER_BYTES..len).step_by(len / 300) {
            packed[at] ^= 1 << (at % 8);
            fuzz::block(&packed);
            packed[at] ^= 1 << (at % 8);
        }
    }
}

#[test]
fn a_chunk_that_is_missing_is_noticed() {
    let settings = Xpress9 {
        chunk_bytes: 100,
        ..Xpress9::default()
    };
    let [one, two, three] = [100, 200, 300].map(|len| settings.encode(&vec![7; len]));
    // The first and the third chunk, without the second.
    let packed = [&one[..], &three[two.len()..]].concat();
    let error = with_stream(&packed, &location(&packed), |mut stream| {
        stream.read(0..200).unwrap_err()
    });
    assert!(error.to_string().contains("out of order"), "{error}");
}

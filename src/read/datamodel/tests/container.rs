//! Whole backups, in every way that one can be stored.

use std::cell::Cell;
use std::io::Write;

use serde_json::json;

use super::*;
use crate::error::ErrorCode;
use crate::read::datamodel::is_backup;
use crate::read::datamodel::testing::{BackupBuilder, Xpress9, database};

/// Longer than any backup that is decoded whole.
const LONG: usize = 34 << 20;

fn small() -> BackupBuilder {
    BackupBuilder::with_metadata(database(
        &json!({ "Table": [{ "ID": 1, "Name": "Sales" }] }),
    ))
}

/// The small backup behind a long file that repeats `filler`.
fn long(filler: &[u8]) -> BackupBuilder {
    let mut backup = small();
    backup
        .files
        .insert(0, ("filler".into(), filler.repeat(LONG / filler.len())));
    backup
}

/// A file that holds the stream deflated, after six other bytes, and its location there.
fn deflated(stream: &[u8]) -> (Vec<u8>, DataLocation) {
    let mut encoder =
        flate2::write::DeflateEncoder::new(b"before".to_vec(), flate2::Compression::fast());
    encoder.write_all(stream).unwrap();
    let file = encoder.finish().unwrap();
    let len = file.len() as u64 - 6;
    (
        file,
        DataLocation {
            start: 6,
            len,
            deflated: true,
            ..location(stream)
        },
    )
}

#[track_caller]
fn assert_read(backup: Result<Backup>, read_to_end: bool) {
    let backup = backup.unwrap();
    assert_eq!(
        (
            backup.model.tables[0].name.as_str(),
            backup.model.compatibility_level
        ),
        ("Sales", Some(1567))
    );
    assert_eq!((backup.read_to_end, backup.gaps), (read_to_end, vec![]));
}

#[test]
fn every_kind_of_backup_gives_the_same_model() {
    let in_chunks = Xpress9 {
        chunk_bytes: 3000,
        ..Xpress9::default()
    };
    for stream in [
        small().build(),
        BackupBuilder {
            old: true,
            ..small()
        }
        .build(),
        in_chunks.encode(
            &BackupBuilder {
                unpadded: true,
                ..small()
            }
            .build(),
        ),
        Xpress9 {
            group: Some(2),
            ..in_chunks
        }
        .encode(&small().build()),
    ] {
        assert!(is_backup(&stream));
        assert_read(read_stream(&stream), true);
        let (file, location) = deflated(&stream);
        assert_read(read_at(&file, location, false), true);
    }
    assert!(!is_backup(b"PK\x03\x04"));
}

#[test]
fn a_long_backup_is_read_from_its_end_unless_it_is_to_be_verified() {
    for (group, unpadded) in [(None, false), (Some(5), true)] {
        let backup = BackupBuilder {
            unpadded,
            ..long(b"unlike the rest")
        }
        .build();
        let mut stream = Xpress9 {
            group,
            ..Xpress9::default()
        }
        .encode(&backup);
        let location = location(&stream);
        assert_read(read_at(&stream, location.clone(), true), true);

        // With the third chunk damaged, only a reader that skips it can succeed.
        let third = memchr::memmem::find_iter(&stream, &crate::read::datamodel::xpress9::MAGIC)
            .nth(2)
            .unwrap();
        stream[third] = 0;
        assert_read(read_at(&stream, location.clone(), false), false);
        assert_eq!(
            read_at(&stream, location, true).unwrap_err().code(),
            ErrorCode::Damaged
        );
    }
}

#[test]
fn the_walk_goes_back_to_the_first_chunk_if_the_metadata_was_copied_from_there() {
    let stream = Xpress9::default().encode(&long(&small().files[0].1).build());
    let last_fraction = Cell::new(None);
    let options = ReadOptions {
        verify: false,
        progress: &|progress| last_fraction.set(progress.fraction),
    };

    assert_read(
        read(&mut Cursor::new(&stream), location(&stream), options),
        false,
    );
    assert_eq!(last_fraction.get(), Some(1.0));
}

#[test]
fn a_long_backup_that_cannot_be_walked_is_streamed() {
    let backup = long(b"unlike the rest").build();
    assert_read(
        read_stream(
            &Xpress9 {
                blocks_per_chunk: 2,
                chunk_bytes: 4096,
                ..Xpress9::default()
            }
            .encode(&backup),
        ),
        true,
    );
    let (file, location) = deflated(&Xpress9::default().encode(&backup));
    assert_read(read_at(&file, location, false), true);
}

#[test]
fn metadata_far_from_the_end_is_found_by_a_second_pass() {
    let mut backup = long(b"unlike the rest");
    backup.files.insert(0, ("first".into(), vec![1; 100_000]));
    // The metadata goes before the long file, and after one that keeps it out of the head.
    backup.files.swap(1, 2);
    let backup = backup.build();
    assert_read(read_stream(&backup), false);
    for stream in [Xpress9::default().encode(&backup), backup] {
        let (file, location) = deflated(&stream);
        assert_read(read_at(&file, location, false), true);
    }
}

#[test]
fn what_cannot_be_read_is_refused_for_its_own_reason() {
    let good = small().build();
    let with_header = |from: &str, to: &str| {
        let [from, to] =
            [from, to].map(|text| text.bytes().flat_map(|byte| [byte, 0]).collect::<Vec<_>>());
        let at = memchr::memmem::find(&good, &from).unwrap();
        [&good[..at], &to, &good[at + from.len()..]].concat()
    };
    let from_2014 = BackupBuilder {
        files: vec![("Sales.dim.xml".into(), vec![])],
        ..BackupBuilder::default()
    };
    let cases = [
        (good[..good.len() - 4096].to_vec(), ErrorCode::Truncated),
        (
            shop_stream()[..shop_stream().len() - 1].to_vec(),
            ErrorCode::Truncated,
        ),
        (
            with_header("Flag>false", "Flag>true "),
            ErrorCode::Encrypted,
        ),
        (
            with_header("<DataSize>", "<DataSize>999999999999"),
            ErrorCode::TooLarge,
        ),
        (from_2014.build(), ErrorCode::Unsupported),
        (vec![1; 200], ErrorCode::Unsupported),
        (
            BackupBuilder::with_metadata(vec![0; 4096]).build(),
            ErrorCode::Damaged,
        ),
    ];
    for (stream, code) in cases {
        let error = read_stream(&stream).unwrap_err();
        assert_eq!(error.code(), code, "{error}");
    }
}

#[test]
fn a_wrong_byte_that_only_the_checksum_shows_is_noticed() {
    let mut stream = small().build();
    let location = location(&stream);
    *stream.last_mut().unwrap() = 1;
    assert!(
        read_at(&stream, location, false)
            .unwrap_err()
            .to_string()
            .contains("checksum")
    );
}

//! Fuzz targets for each layer of a backup. Fed from outside, a layer would hardly ever see its input whole.

use std::hint::black_box;
use std::io::Cursor;

use super::container::{Catalogue, Files};
use super::stream::Stream;
use super::values::dictionary::Dictionary;
use super::values::segment::{Packing, Segment};
use super::xpress9::{Block, MAGIC};
use crate::model::{DataLocation, DataType};
use crate::read::{MemoryFiles, ReadOptions};

const ROWS: usize = 100;

fn location(data: &[u8]) -> DataLocation {
    DataLocation {
        file: "a.abf".into(),
        len: data.len() as u64,
        ..DataLocation::default()
    }
}

/// An XPress9 stream, read forward and then by the backward walk.
pub fn xpress9(data: &[u8]) {
    const STEP: u64 = 16 << 10;
    memchr::memmem::find_iter(data, &MAGIC)
        .take(2)
        .for_each(|at| block(&data[at..]));
    let (mut file, location) = (Cursor::new(data), location(data));
    let Ok(mut stream) = Stream::open(&mut file, &location, &|_| {}) else {
        return;
    };
    let end = (0..64)
        .take_while(|step| stream.read(step * STEP..(step + 1) * STEP).is_ok())
        .count() as u64
        * STEP;
    let claimed = data
        .get(super::stream::SIGNATURE_BYTES..)
        .and_then(<[u8]>::first_chunk)
        .map_or(0, |len| u32::from_le_bytes(*len));
    if stream.start_walking([u64::from(claimed), end]) {
        black_box(stream.read(end.saturating_sub(STEP)..end).ok());
    }
}

/// A block gives the same, or the same fault, with and without the quick loop, and as bytes or as cells.
pub(super) fn block(data: &[u8]) {
    let Some(block) = Block::parse(data).ok().filter(|block| block.len <= 1 << 20) else {
        return;
    };
    let (mut bytes, mut cells) = (vec![0u8; block.len], vec![0u32; block.len]);
    let as_cells = block.decode(data, &mut cells, 0);
    let mut plain = vec![0u32; block.len];
    assert_eq!(block.decode_plainly(data, &mut plain, 0), as_cells);
    assert!(as_cells.is_err() || plain == cells);
    if block.decode(data, &mut bytes, 0).is_ok() {
        assert_eq!(as_cells, Ok(()));
        assert!(
            bytes
                .iter()
                .zip(&cells)
                .all(|(byte, cell)| u32::from(*byte) == *cell)
        );
    }
}

/// A decoded length in two bytes, then XPress8 frames.
pub fn xpress8(data: &[u8]) {
    let Some((len, frames)) = data.split_first_chunk() else {
        return;
    };
    let len = usize::from(u16::from_le_bytes(*len));
    assert!(super::xpress8::decode(frames, len).is_none_or(|decoded| decoded.len() == len));
}

/// A whole backup, with a preview of each table.
pub fn backup(data: &[u8]) {
    let options = ReadOptions {
        verify: false,
        progress: &|_| {},
    };
    let Ok(backup) = super::read(&mut Cursor::new(data), location(data), options) else {
        return;
    };
    let files = MemoryFiles::new().with("a.abf", data);
    for table in backup.model.tables.iter().take(2) {
        black_box(super::preview(&files, &backup.model, &table.name, ROWS, options.progress).ok());
    }
}

/// The metadata database.
pub fn sqlite(data: &[u8]) {
    let catalogue = Catalogue {
        files: Files::default(),
        compatibility_level: None,
        metadata: data.into(),
    };
    black_box(super::metadata::read(&catalogue, &location(data)).ok());
}

/// A dictionary, or the start of a segment's description followed by the segment.
pub fn values(data: &[u8]) {
    if let Some(dictionary) = Dictionary::parse(data) {
        for value in (0..dictionary.len().min(ROWS)).filter_map(|index| dictionary.get(index, ROWS))
        {
            for data_type in [DataType::Double, DataType::DateTime, DataType::Decimal] {
                black_box(value.clone().display(data_type));
            }
        }
    }
    let Some((description, segment)) = data.split_at_checked(Packing::BYTES as usize) else {
        return;
    };
    if let Some((packing, segment)) = Packing::parse(description).zip(Segment::parse(segment, ROWS))
    {
        assert!(
            segment
                .ids(packing, ROWS)
                .is_none_or(|ids| ids.len() <= ROWS)
        );
    }
}

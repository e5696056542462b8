//! The `DataModel`: an Analysis Services backup, its metadata and its stored values.

use super::{ReadOptions, ReadSeek};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{DataLocation, Gap, Model};

/// Bytes of a stream's start that [`is_backup`] needs.
pub(crate) const SIGNATURE_BYTES: usize = 102;

/// What a backup holds.
#[derive(Debug)]
pub(crate) struct Backup {
    /// Its `data` is set. Its name, input and path are the caller's to fill in.
    pub model: Model,
    pub gaps: Vec<Gap>,
    /// Every byte was read, so the location's checksum, if it has one, was verified.
    pub read_to_end: bool,
}

/// Whether a stream that starts with `head` is a backup, of any kind.
pub(crate) fn is_backup(head: &[u8]) -> bool {
    head.starts_with(b"T\0h\0i\0s\0 \0b\0a\0c\0k\0u\0p\0")
        || head.starts_with(b"\xff\xfeS\0T\0R\0E\0A\0M\0_\0")
}

/// Reads the model of the backup that lies at `location` in `file`.
pub(crate) fn read(
    _file: &mut dyn ReadSeek,
    _location: DataLocation,
    _options: ReadOptions,
) -> Result<Backup> {
    Err(Error::new(ErrorCode::Unsupported, "A backup cannot be read yet."))
}

//! XPress9, the compression around a backup. It is LZ77 with Huffman codes, in blocks. The blocks
//! of one session share a window of history.
//!
//! A block is a header, a prelude with its two codes, and tokens. A token is a literal byte, or a
//! match that copies earlier output from a new offset or from one of the last few that were used.
//! `tokens` decodes the whole format, and `quick` is a faster path for the common tokens.

mod bits;
mod codes;
mod prelude;
mod quick;
mod tokens;
mod word;

/// What is wrong with a block, as a clause.
pub(super) type Fault = &'static str;

pub(super) const MAGIC: [u8; 4] = [0x2a, 0xd7, 0x86, 0x4e];
pub(super) const HEADER_BYTES: usize = 32;
const HEADER_BITS: u32 = 8 * HEADER_BYTES as u32;
const MAX_RECENT_OFFSETS: usize = 4;

// The fields of a header's flags, each by its lowest bit. The first 13 bits are the length of the
// prelude, and all that follow are the settings of the session.
const WINDOW_SHIFT: u32 = 13;
const RECENT_COUNT_SHIFT: u32 = 16;
const SHORTEST_NEW_SHIFT: u32 = 18;
const SHORTEST_RECENT_SHIFT: u32 = 19;
const UNUSED_SHIFT: u32 = 20;

/// A block's header.
#[derive(Debug, Clone, Copy)]
pub(super) struct Block {
    /// Bytes that it decodes to.
    pub len: usize,
    /// Its position in its session. Block 0 starts with no history.
    pub index: u32,
    session: u32,
    /// Bits that it takes, header included.
    total_bits: u32,
    flags: u32,
}

impl Block {
    /// Reads the header at the start of `bytes`.
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let header: &[u8; HEADER_BYTES] =
            bytes.first_chunk().ok_or("a block's header is cut short")?;
        let fields = std::array::from_fn(|index| u32::from_le_bytes(header.as_chunks().0[index]));
        let [
            _magic,
            len,
            total_bits,
            flags,
            reserved,
            session,
            index,
            checksum,
        ] = fields;
        let block = Self {
            len: len as usize,
            index,
            session,
            total_bits,
            flags,
        };

        let checksummed = &header[..HEADER_BYTES - size_of_val(&checksum)];
        let is_valid = header.starts_with(&MAGIC)
            && (cfg!(fuzzing) || checksum == crc32c(checksummed))
            && reserved == 0
            && flags >> UNUSED_SHIFT == 0
            && block.recent_count() <= MAX_RECENT_OFFSETS
            && total_bits > HEADER_BITS + block.prelude_bits();
        if !is_valid {
            return Err("a block's header is invalid");
        }
        Ok(block)
    }

    /// Bytes that it takes, header included.
    pub fn packed_len(&self) -> usize {
        self.total_bits.div_ceil(8) as usize
    }

    /// How far back a match may reach: a power of two from 64 KiB to 8 MiB.
    pub fn window(&self) -> usize {
        (64 << 10) << (self.flags >> WINDOW_SHIFT & 0b111)
    }

    /// Whether it may come straight after `previous`, or first of all if there is none.
    pub fn follows(&self, previous: Option<&Self>) -> bool {
        self.index == 0
            || previous.is_some_and(|previous| {
                previous.index == self.index - 1
                    && previous.session == self.session
                    && previous.settings() == self.settings()
            })
    }

    /// The flags that all the blocks of a session share.
    fn settings(&self) -> u32 {
        self.flags >> WINDOW_SHIFT
    }

    fn prelude_bits(&self) -> u32 {
        self.flags & ((1 << WINDOW_SHIFT) - 1)
    }

    /// How many recent offsets are remembered.
    fn recent_count(&self) -> usize {
        2 * (self.flags >> RECENT_COUNT_SHIFT & 0b11) as usize
    }

    /// The length of the shortest match with a new offset.
    fn shortest_new_match(&self) -> usize {
        3 + (self.flags >> SHORTEST_NEW_SHIFT & 1) as usize
    }

    /// The length of the shortest match with a recent offset.
    fn shortest_recent_match(&self) -> usize {
        2 + (self.flags >> SHORTEST_RECENT_SHIFT & 1) as usize
    }
}

/// CRC-32C. It covers only 28 bytes of each block, so going bit by bit is fast enough.
pub(super) fn crc32c(bytes: &[u8]) -> u32 {
    const POLYNOMIAL: u32 = 0x82f6_3b78;

    let mut crc = u32::MAX;
    for &byte in bytes {
        crc ^= u32::from(byte);
        for _ in 0..8 {
            crc = if crc & 1 == 1 {
                crc >> 1 ^ POLYNOMIAL
            } else {
                crc >> 1
            };
        }
    }
    !crc
}

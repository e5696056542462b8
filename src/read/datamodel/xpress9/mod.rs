//! XPress9, the compression around a backup: LZ77 with prefix codes, in blocks that share a window of history.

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

/// A block's header.
#[derive(Debug, Clone, Copy)]
pub(super) struct Block {
    /// Bytes that it decodes to.
    pub len: usize,
    /// Its place in its session. Block 0 starts with no history.
    pub index: u32,
    session: u32,
    total_bits: u32,
    flags: u32,
}

impl Block {
    /// Reads the header at the start of `bytes`.
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let header: &[u8; HEADER_BYTES] =
            bytes.first_chunk().ok_or("a block's header is cut short")?;
        let [
            _,
            len,
            total_bits,
            flags,
            reserved,
            session,
            index,
            checksum,
        ] = std::array::from_fn(|n| u32::from_le_bytes(header.as_chunks().0[n]));
        let block = Self {
            len: len as usize,
            index,
            session,
            total_bits,
            flags,
        };
        let valid = header.starts_with(&MAGIC)
            && (cfg!(fuzzing) || checksum == crc32c(&header[..HEADER_BYTES - 4]))
            && reserved == 0
            && flags >> 20 == 0
            && block.recent_count() <= 4
            && total_bits > HEADER_BITS + block.prelude_bits();
        if valid {
            Ok(block)
        } else {
            Err("a block's header is invalid")
        }
    }

    /// Bytes that it takes, header included.
    pub fn packed_len(&self) -> usize {
        self.total_bits.div_ceil(8) as usize
    }

    /// How far back a match may reach.
    pub fn window(&self) -> usize {
        1 << (16 + (self.flags >> 13 & 7))
    }

    /// Whether it may come straight after `previous`, or first of all.
    pub fn follows(&self, previous: Option<&Self>) -> bool {
        self.index == 0
            || previous.is_some_and(|previous| {
                (previous.index, previous.session, previous.flags >> 13)
                    == (self.index - 1, self.session, self.flags >> 13)
            })
    }

    fn prelude_bits(&self) -> u32 {
        self.flags & 0x1fff
    }

    /// How many recent offsets are remembered.
    fn recent_count(&self) -> usize {
        2 * (self.flags >> 16 & 3) as usize
    }

    /// The shortest match with an offset of its own, and the shortest with a recent one.
    fn shortest_matches(&self) -> (usize, usize) {
        (
            3 + (self.flags >> 18 & 1) as usize,
            2 + (self.flags >> 19 & 1) as usize,
        )
    }
}

/// CRC-32C, bit by bit: it covers only 28 bytes of each block.
pub(super) fn crc32c(bytes: &[u8]) -> u32 {
    let step = |crc: u32, _| crc >> 1 ^ if crc & 1 == 1 { 0x82f6_3b78 } else { 0 };
    !bytes
        .iter()
        .fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step))
}

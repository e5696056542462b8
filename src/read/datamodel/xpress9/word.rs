//! What a code word means, in the two pieces that the decoder's tables hold.

/// The rank of a match that has a new offset. The recent offsets have the ranks from 0 to 3.
pub(super) const NEW: usize = 6;

/// How many bits a word moves the reader on, in the low six bits, and two flags for its kind. The
/// next look-up depends on this alone, so it has a small table of its own that stays in the cache.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Step(u8);

impl Step {
    /// Stands for any word that is too long for a table.
    pub const UNKNOWN: Self = Self(u8::MAX);
    const MATCH: u8 = 1 << 6;
    const LONGER: u8 = 1 << 7;

    /// The length in bits of the word and of the new offset that follows it, if one does.
    #[inline(always)]
    pub fn span(self) -> usize {
        usize::from(self.0 % Self::MATCH)
    }

    /// The span, unless the word starts a match.
    #[inline(always)]
    pub fn plain_span(self) -> Option<usize> {
        if self.0 < Self::MATCH {
            Some(self.0 as usize)
        } else {
            None
        }
    }

    /// Whether a word of the code of lengths comes between this word and its offset.
    #[inline(always)]
    pub fn is_longer(self) -> bool {
        self.0 >= Self::LONGER
    }
}

/// The rest of a word's meaning. From the lowest bit up: eight bits of value, five for the word's
/// own length and three of rank.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) struct Details(u16);

impl Details {
    /// A literal's byte, or a match's length.
    #[inline(always)]
    pub fn value(self) -> u8 {
        self.0 as u8
    }

    /// The bits of the word alone.
    #[inline(always)]
    pub fn bits(self) -> usize {
        (self.0 >> 8 & 31) as usize
    }

    /// Which offset a match uses.
    #[inline(always)]
    pub fn rank(self) -> usize {
        (self.0 >> 13) as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Word {
    pub step: Step,
    pub details: Details,
}

impl Word {
    /// A word of `bits` bits that stands for a byte.
    pub fn plain(value: usize, bits: usize) -> Self {
        Self {
            step: Step(bits as u8),
            details: Details((bits << 8 | value) as u16),
        }
    }

    /// A word of `bits` bits that starts a match, whose offset takes `width` more.
    pub fn of_match(
        length: usize,
        bits: usize,
        rank: usize,
        width: usize,
        is_longer: bool,
    ) -> Self {
        let kind = if is_longer {
            Step::MATCH | Step::LONGER
        } else {
            Step::MATCH
        };
        Self {
            step: Step(kind | (bits + width) as u8),
            details: Details((rank << 13 | bits << 8 | length) as u16),
        }
    }
}

//! What a word of a prefix code means, in the two pieces that the decoder's tables hold.

/// The rank of a match that brings its own offset. The recent offsets have the ranks from 0 to 3.
pub(super) const NEW: usize = 6;

/// How far a word moves the reader on, and its kind. The next look-up waits for this alone, so it is one byte.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Step(u8);

impl Step {
    /// Stands for any word that is too long for a table.
    pub const UNKNOWN: Self = Self(u8::MAX);
    const MATCH: u8 = 1 << 6;
    const LONGER: u8 = 1 << 7;

    /// The bits of the word and of the offset that it announces.
    #[inline(always)]
    pub fn span(self) -> usize {
        usize::from(self.0 % Self::MATCH)
    }

    /// The span of a word that is no match.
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

/// From the lowest bit up: eight bits of value, five of length and three of rank.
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

//! Megabytes that are written once, from the front.
//!
//! The first touch of each small page costs about as much as decoding into it. Linux can give huge pages instead.

use std::ops::{Deref, DerefMut};

pub(super) enum Buffer {
    Heap(Vec<u8>),
    /// A mapping, and the part of it that is in use.
    #[cfg(target_os = "linux")]
    Mapped(memmap2::MmapMut, std::ops::Range<usize>),
}

impl Default for Buffer {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl Buffer {
    /// An empty one, in huge pages where the system has them.
    pub fn large() -> Self {
        #[cfg(target_os = "linux")]
        {
            const HUGE_PAGE: usize = 2 << 20;
            // Only the pages that are touched take memory.
            const ADDRESSES: usize = 64 << 20;
            if let Ok(map) = memmap2::MmapMut::map_anon(ADDRESSES)
                && map.advise(memmap2::Advice::HugePage).is_ok()
            {
                let start = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
                return Self::Mapped(map, start..start);
            }
        }
        Self::default()
    }

    /// Makes room for `len` bytes in all, so that none of them is moved later.
    pub fn reserve(&mut self, len: usize) {
        match self {
            Self::Heap(bytes) => bytes.reserve_exact(len.saturating_sub(bytes.len())),
            #[cfg(target_os = "linux")]
            Self::Mapped(..) => {}
        }
    }

    /// Sets its length. Bytes that it gains may hold anything.
    pub fn resize(&mut self, len: usize) {
        match self {
            #[cfg(target_os = "linux")]
            Self::Mapped(map, used) if len <= map.len() - used.start => used.end = used.start + len,
            _ => self.on_heap().resize(len, 0),
        }
    }

    /// Its bytes as a vector, to which they move if need be.
    pub fn on_heap(&mut self) -> &mut Vec<u8> {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(target_os = "linux")]
            Self::Mapped(..) => {
                *self = Self::Heap(self.to_vec());
                self.on_heap()
            }
        }
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(target_os = "linux")]
            Self::Mapped(map, used) => &map[used.clone()],
        }
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(target_os = "linux")]
            Self::Mapped(map, used) => &mut map[used.clone()],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_its_bytes_when_it_outgrows_its_mapping() {
        let mut buffer = Buffer::large();
        buffer.resize(3);
        buffer.copy_from_slice(b"abc");
        for len in [5 << 20, 65 << 20, 4] {
            buffer.resize(len);
            buffer[len - 1] = 1;
            assert_eq!((buffer.len(), &buffer[..3]), (len, &b"abc"[..]));
        }
    }
}

//! Stable sorting that is compiled once. The standard sorts are compiled anew for each type and closure, at about
//! 5 KB a time, which made up a fourteenth of the WebAssembly.

use std::cmp::Ordering;

pub(crate) trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Each key is worked out once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let sources = sorted_positions(self.len(), &mut |a, b| compare(&self[a], &self[b]));
        arrange(sources, &mut |a, b| self.swap(a, b));
    }

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        let mut keys = Vec::with_capacity(self.len());
        for item in &*self {
            keys.push(key(item));
        }
        let sources = sorted_positions(self.len(), &mut |a, b| keys[a].cmp(&keys[b]));
        arrange(sources, &mut |a, b| self.swap(a, b));
    }
}

#[inline(never)]
fn sorted_positions(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..length).collect();
    positions.sort_by(|a, b| compare(*a, *b));
    positions
}

/// Moves the item at `sources[place]` to each `place`, by following the cycles of the permutation.
#[inline(never)]
fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for length in 0..60 {
            let mut ours: Vec<_> = (0..length).map(|at| (at * 37 % 11, at)).collect();
            let mut standard = ours.clone();
            ours.order_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
            ours.order_by(|a, b| b.1.cmp(&a.1));
            assert!(ours.iter().rev().map(|item| item.1).eq(0..length));
        }
    }
}

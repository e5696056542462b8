//! Lists that only grow, each with its own type of index, so that one list's index cannot be used
//! for another.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A position in one kind of [`Arena`]. Declare one with [`arena_id`].
pub(super) trait ArenaId: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares types that are an [`ArenaId`].
macro_rules! arena_id {
    ($($(#[$attribute:meta])* $visibility:vis struct $name:ident;)*) => {$(
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $visibility struct $name(u32);

        impl $crate::lineage::m::arena::ArenaId for $name {
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(super) use arena_id;

/// A list of `T` that is indexed by `Id`.
pub(super) struct Arena<Id, T> {
    items: Vec<T>,
    id: PhantomData<Id>,
}

impl<Id: ArenaId, T> Arena<Id, T> {
    pub fn push(&mut self, item: T) -> Id {
        self.items.push(item);
        Id::from_index(self.items.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> + use<Id, T> {
        (0..self.len()).map(Id::from_index)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.items.iter()
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.items.into_iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.ids().zip(&self.items)
    }

    /// A side table, with one `initial` for each item.
    pub fn side_table<U: Clone>(&self, initial: U) -> Arena<Id, U> {
        Arena {
            items: vec![initial; self.len()],
            id: PhantomData,
        }
    }
}

impl<Id, T> Default for Arena<Id, T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            id: PhantomData,
        }
    }
}

impl<Id: ArenaId, T> Index<Id> for Arena<Id, T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.items[id.index()]
    }
}

impl<Id: ArenaId, T> IndexMut<Id> for Arena<Id, T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.items[id.index()]
    }
}

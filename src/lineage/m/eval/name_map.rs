//! A map from names whose copies share their entries, so that each of a thousand steps can keep its own columns.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use foldhash::quality::RandomState;

/// A binary tree in which the bits of a name's hash give its path.
#[derive(Clone)]
pub(super) struct NameMap<T>(Option<Rc<Entry<T>>>);

#[derive(Clone)]
struct Entry<T> {
    name: Arc<str>,
    value: T,
    below: [NameMap<T>; 2],
}

static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

impl<T> Default for NameMap<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> NameMap<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        let (mut entry, mut path) = (self.0.as_ref()?, HASHER.hash_one(name));
        while &*entry.name != name {
            entry = entry.below[(path & 1) as usize].0.as_ref()?;
            path >>= 1;
        }
        Some(&entry.value)
    }

    pub fn insert(&mut self, name: Arc<str>, value: T) {
        let mut path = HASHER.hash_one(&*name);
        let mut slot = &mut self.0;
        while let Some(shared) = slot {
            let entry = Rc::make_mut(shared);
            if entry.name == name {
                entry.value = value;
                return;
            }
            slot = &mut entry.below[(path & 1) as usize].0;
            path >>= 1;
        }
        *slot = Some(Rc::new(Entry {
            name,
            value,
            below: Default::default(),
        }));
    }

    /// In no fixed order.
    pub fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        let mut open: Vec<&Entry<T>> = self.0.as_deref().into_iter().collect();
        std::iter::from_fn(move || {
            let entry = open.pop()?;
            open.extend(entry.below.iter().filter_map(|below| below.0.as_deref()));
            Some(&entry.name)
        })
    }
}

#[test]
fn a_copy_is_not_changed_by_later_inserts() {
    let mut map = NameMap::default();
    (0..100).for_each(|n| map.insert(n.to_string().into(), n));
    let copy = map.clone();
    map.insert("7".into(), -1);
    assert_eq!(
        (map.get("7"), copy.get("7"), copy.get("x")),
        (Some(&-1), Some(&7), None)
    );
    assert_eq!(map.names().count(), 100);
}

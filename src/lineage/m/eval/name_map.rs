//! A persistent map from names. Its copies share their entries, so that each of a thousand steps
//! can keep its own columns.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use foldhash::quality::RandomState;

/// A binary tree in which the bits of a name's hash, lowest first, give its path.
/// An insert copies only the shared entries on that path.
#[derive(Clone)]
pub(super) struct NameMap<T>(Option<Rc<Entry<T>>>);

#[derive(Clone)]
struct Entry<T> {
    name: Arc<str>,
    value: T,
    children: [NameMap<T>; 2],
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
        let mut entry = self.0.as_ref()?;
        let mut path = HASHER.hash_one(name);
        while &*entry.name != name {
            entry = entry.children[(path & 1) as usize].0.as_ref()?;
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
            slot = &mut entry.children[(path & 1) as usize].0;
            path >>= 1;
        }

        *slot = Some(Rc::new(Entry {
            name,
            value,
            children: Default::default(),
        }));
    }

    /// In no fixed order.
    pub fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        let mut pending: Vec<&Entry<T>> = self.0.as_deref().into_iter().collect();
        std::iter::from_fn(move || {
            let entry = pending.pop()?;
            pending.extend(entry.children.iter().filter_map(|child| child.0.as_deref()));
            Some(&entry.name)
        })
    }
}

#[test]
fn a_copy_is_not_changed_by_later_inserts() {
    let mut map = NameMap::default();
    for n in 0..100 {
        map.insert(n.to_string().into(), n);
    }
    let copy = map.clone();
    map.insert("7".into(), -1);
    assert_eq!(
        (map.get("7"), copy.get("7"), copy.get("x")),
        (Some(&-1), Some(&7), None)
    );
    assert_eq!(map.names().count(), 100);
}

//! Masks the other copies of each credential, where nothing around them shows what they are.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::Secret;
use super::judge::is_mixed;
use crate::privacy::texts;
use crate::read::Contents;

/// The credentials found so far.
#[derive(Default)]
pub(super) struct Known(BTreeMap<String, Secret>);

impl Known {
    pub fn add(&mut self, value: &str, secret: Secret) {
        // A literal doubles its quotes, and a copy outside one does not.
        for value in [value.to_owned(), value.replace("\"\"", "\"")] {
            self.0
                .entry(value)
                .and_modify(|known| *known = secret.min(*known))
                .or_insert(secret);
        }
    }

    pub fn spread(mut self, contents: &mut Contents) {
        if self.0.is_empty() {
            return;
        }
        for message in texts::groups(contents).flat_map(|texts| texts.messages) {
            self.mask(message);
        }
        // A password such as `sales` is also an ordinary word or name, whose other uses must stay as they are.
        self.0.retain(|value, _| is_distinctive(value));
        for table in contents.models.iter().flat_map(|model| &model.tables) {
            let fields = table
                .columns
                .iter()
                .map(|column| &column.name)
                .chain(table.measures.iter().map(|measure| &measure.name));
            for name in fields.chain([&table.name]) {
                self.0.remove(name);
            }
        }
        if !self.0.is_empty() {
            texts::rewrite_all(contents, &mut |text, is_path| {
                if !is_path {
                    self.mask(text)
                }
            });
        }
    }

    /// Replaces each known value that does not stand inside a longer word.
    fn mask(&self, text: &mut String) {
        let (mut edits, mut previous) = (Vec::new(), ' ');
        for (at, c) in text.char_indices() {
            // In an address, `%20` or `%3D` may come straight before it.
            let starts = !previous.is_alphanumeric() || at >= 3 && text.as_bytes()[at - 3] == b'%';
            if starts && let Some((length, secret)) = self.at_start_of(&text[at..]) {
                edits.push((at..at + length, secret.marker()));
            }
            previous = c;
        }
        texts::splice(text, edits);
    }

    fn at_start_of(&self, text: &str) -> Option<(usize, Secret)> {
        // A value that starts the text sorts just before it, behind at most a few longer ones.
        const NEIGHBOURS: usize = 4;
        let mut before = self
            .0
            .range::<str, _>((Bound::Unbounded, Bound::Included(text)))
            .rev()
            .take(NEIGHBOURS);
        before.find_map(|(value, secret)| {
            let after = text.strip_prefix(value.as_str())?;
            (value.len() >= 3 && !after.starts_with(char::is_alphanumeric))
                .then_some((value.len(), *secret))
        })
    }
}

fn is_distinctive(value: &str) -> bool {
    let has_symbol = value.contains(['!', '$', '%', '^', '*', '#', '?', '~', '+', '@']);
    value.len() >= 16 && !value.contains(' ') || value.len() >= 7 && (is_mixed(value) || has_symbol)
}

//! The tree that TMSL and TMDL are both lowered to, so that one mapping reads them and they cannot differ.
//!
//! It has TMSL's keys. The items of an array are siblings that share the array's key.

use std::borrow::Cow;
use std::sync::Arc;

use crate::model::{Expression, FieldName, Origin};
use crate::read::json::{Document, Json, JsonKind};

#[derive(Debug, Default)]
pub(super) struct Node<'a> {
    pub key: &'a str,
    pub text: Cow<'a, str>,
    /// None inside a package, where a line helps nobody.
    pub file: Option<&'a Arc<str>>,
    pub line: u32,
    pub children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    pub fn from_json(key: &'a str, value: Json<'a>, file: Option<&'a Arc<str>>) -> Self {
        let line = |value: Json| file.map_or(0, |_| value.line());
        let text = match value.kind() {
            JsonKind::Bool => if value.is_true() { "true" } else { "false" }.into(),
            JsonKind::Number => value.i64().unwrap_or_default().to_string().into(),
            JsonKind::Array => value
                .items()
                .map(Json::text)
                .collect::<Vec<_>>()
                .join("\n")
                .into(),
            _ => value.text().into(),
        };
        let members = value
            .members()
            .filter(|(inner, member)| member.exists() && !is_unread(key, inner));
        let mut children = Vec::with_capacity(members.clone().count());
        for (key, member) in members {
            // Text may be split into lines. A true list has a plural key.
            let is_lines = member.first().str().is_some() && !key.ends_with('s');
            if member.is_array() && !is_lines {
                children.extend(member.items().map(|item| Self::from_json(key, item, file)));
            } else {
                children.push(Self::from_json(key, member, file));
            }
        }
        Self {
            key,
            text,
            file,
            line: line(value.get("name").or(value.first()).or(value)),
            children,
        }
    }

    pub fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.is(key))
    }

    /// Maps each child of that key.
    pub fn list<T>(&self, key: &str, map: impl FnMut(&Self) -> T) -> Vec<T> {
        self.all(key).map(map).collect()
    }

    /// As [`Self::list`], but by `ordinal` where the children have one.
    pub fn ordered<T>(&self, key: &str, map: impl FnMut(&Self) -> T) -> Vec<T> {
        let mut children: Vec<_> = self.all(key).collect();
        children.sort_by_cached_key(|child| child.number("ordinal").unwrap_or(0));
        children.into_iter().map(map).collect()
    }

    pub fn child(&self, key: &str) -> Option<&Self> {
        self.all(key).next()
    }

    pub fn str(&self, key: &str) -> &str {
        self.child(key).map_or("", |child| &child.text)
    }

    pub fn string(&self, key: &str) -> String {
        self.str(key).to_owned()
    }

    pub fn name(&self) -> String {
        self.string("name")
    }

    pub fn number(&self, key: &str) -> Option<i64> {
        self.str(key).parse().ok()
    }

    pub fn says(&self, key: &str, word: &str) -> bool {
        self.str(key).eq_ignore_ascii_case(word)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.says(key, "true")
    }

    /// The meaning of the word under `key`, if it is one of `words`.
    pub fn word<T: Copy>(&self, key: &str, words: &[(&str, T)]) -> Option<T> {
        let found = self.str(key);
        words
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(found))
            .map(|(_, meaning)| *meaning)
    }

    pub fn origin(&self) -> Option<Origin> {
        self.file.map(|file| Origin {
            file: file.clone(),
            line: self.line,
        })
    }

    /// The code under `key`, which may be empty.
    pub fn code(&self, key: &str) -> Expression {
        let origin = self.child(key).unwrap_or(self).origin();
        Expression {
            text: self.string(key),
            origin,
            ..Expression::default()
        }
    }

    /// The code under `key`, unless it is blank.
    pub fn optional_code(&self, key: &str) -> Option<Expression> {
        (!self.str(key).trim().is_empty()).then(|| self.code(key))
    }

    /// The expression of a definition, such as a dynamic format string.
    pub fn definition(&self, key: &str) -> Option<Expression> {
        self.child(key)?.optional_code("expression")
    }

    /// A reference, written as an object or as a name beside that of its table.
    pub fn field(&self, key: &str, table_key: &str) -> Option<FieldName> {
        let reference = self.child(key)?;
        let Some(name) = reference.children.iter().find(|child| !child.is("table")) else {
            return Some(FieldName::new(self.str(table_key), &*reference.text));
        };
        let table = reference.child("table").or_else(|| self.child(table_key));
        Some(FieldName::new(
            table.map_or("", |table| &table.text),
            &*name.text,
        ))
    }

    /// Looks inside a value that TMSL writes as an object, and TMDL as JSON text.
    pub fn as_object<T>(&self, look: impl FnOnce(&Node) -> T) -> T {
        match Document::parse(&self.text) {
            Ok(document) => look(&Node::from_json(self.key, document.root(), None)),
            Err(_) => look(self),
        }
    }
}

/// What the mapping never looks at inside `owner`. It is often most of a model's text.
pub(super) fn is_unread(owner: &str, key: &str) -> bool {
    match key {
        "annotation" | "annotations" => !matches!(owner, "tables" | "model"),
        "translations" | "linguisticMetadata" | "changedProperty" | "changedProperties"
        | "attributeHierarchy" => true,
        _ => false,
    }
}

//! Bundles of derives, used as `#[apply(stored)]` and so on. They keep the spelling of members the same in
//! JSON, in the generated TypeScript and in the generated schemas.
//!
//! All TypeScript types share one namespace, so every `json`, `request` and `word` type needs its own name.

pub(crate) use macro_rules_attribute::apply;

/// A struct that snapshots store. A member that an older snapshot lacks takes its default.
macro_rules! stored {
    ($item:item) => {
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(default, rename_all = "camelCase")]
        $item
    };
}

/// An enum with fields that snapshots store.
macro_rules! stored_enum {
    ($item:item) => {
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
        $item
    };
}

/// An enum without fields, written as one camel-case word.
macro_rules! word {
    ($item:item) => {
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
        )]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

/// A type of the JSON output.
macro_rules! json {
    ($item:item) => {
        #[derive(Debug, Clone, PartialEq, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

/// What the page sends to the worker.
#[cfg(any(target_arch = "wasm32", test))]
macro_rules! request {
    ($item:item) => {
        #[derive(Debug, Clone, PartialEq, serde::Deserialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

#[cfg(any(target_arch = "wasm32", test))]
pub(crate) use request;
pub(crate) use {json, stored, stored_enum, word};

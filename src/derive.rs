//! Bundles of derives, used as `#[apply(snapshot_struct)]` and so on. They keep the spelling of members the same in
//! JSON, in the generated TypeScript and in the generated schemas.
//!
//! All TypeScript types share one namespace, so each type that the page sees needs its own name.

pub(crate) use macro_rules_attribute::apply;

/// A struct that snapshots store. A member that an older snapshot lacks takes its default.
macro_rules! snapshot_struct {
    ($item:item) => {
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(default, rename_all = "camelCase")]
        $item
    };
}

/// An enum with fields that snapshots store.
macro_rules! snapshot_enum {
    ($item:item) => {
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
        $item
    };
}

/// An enum without fields, which JSON writes as a camel-case string.
macro_rules! string_enum {
    ($item:item) => {
        #[derive(
            Debug,
            Clone,
            Copy,
            PartialEq,
            Eq,
            Hash,
            PartialOrd,
            Ord,
            serde::Serialize,
            serde::Deserialize,
        )]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

/// A type of the JSON output.
macro_rules! json_output {
    ($item:item) => {
        #[derive(Debug, Clone, PartialEq, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

/// What the page sends to the worker.
macro_rules! json_input {
    ($item:item) => {
        #[derive(Debug, Clone, PartialEq, serde::Deserialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

pub(crate) use {json_input, json_output, snapshot_enum, snapshot_struct, string_enum};

//! Every type of the release, with its members, variants and traits. Most of this is tested by
//! compiling it.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use pbix_preflight::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

fn is_document<T: Debug + Clone + PartialEq + Serialize + Send + Sync>() {}

fn is_key<T: Debug + Copy + Ord + Hash + Serialize + DeserializeOwned + Send + Sync>() {}

/// Compiles only if each struct has those public members, of exactly those types.
macro_rules! members {
    ($($name:ident { $($member:ident: $type:ty),* })*) => {$(
        const _: fn($name) = |value| {
            is_document::<$name>();
            $(let _: $type = value.$member;)*
        };
    )*};
}

members! {
    DiffDocument {
        schema_version: u32, gaps: Vec<GapEntry>, headline: String, notes: Vec<String>,
        changes: Vec<ChangeEntry>, breaks: Vec<ShownEntry>, republish: Vec<RepublishEntry>
    }
    ChangeEntry {
        change: ChangeKind, kind: Kind, id: Option<ObjectId>, name: String,
        old_name: Option<String>, inferred: bool, details: Vec<DetailEntry>,
        breaks: Vec<ShownEntry>, alters: Vec<ShownEntry>
    }
    DetailEntry { property: String, old: String, new: String, lines: Vec<LineEntry> }
    LineEntry { side: LineSide, text: String }
    ShownEntry { report: String, page: String, visual: String, name: String, id: Option<ObjectId> }
    ImpactDocument {
        schema_version: u32, gaps: Vec<GapEntry>, object: ObjectId, changes: Vec<WhatIfEntry>,
        headline: String, notes: Vec<String>, affected: Vec<AffectedEntry>
    }
    WhatIfEntry { id: ObjectId, label: String, action: Action }
    AffectedEntry {
        id: ObjectId, kind: Kind, name: String, label: String, certain: bool, via: ObjectId,
        edge: Option<EdgeKind>, effect: Option<Effect>, step: Option<String>
    }
    AnalysisDocument {
        summary: SummaryDocument, models: Vec<ModelEntry>, reports: Vec<ReportEntry>,
        lineage: LineageEntry
    }
    ModelEntry {
        id: ObjectId, name: String, tables: Vec<TableEntry>,
        relationships: Vec<RelationshipEntry>, roles: Vec<RoleEntry>, queries: Vec<QueryEntry>
    }
    TableEntry {
        id: ObjectId, name: String, description: String, hidden: bool, auto_date: bool,
        mode: Option<StorageMode>, rows: Option<u64>, bytes: Option<u64>,
        columns: Vec<ColumnEntry>, measures: Vec<MeasureEntry>
    }
    ColumnEntry {
        id: ObjectId, name: String, description: String, hidden: bool, expression: Option<String>,
        bytes: Option<u64>, cardinality: Option<u64>
    }
    MeasureEntry {
        id: ObjectId, name: String, description: String, hidden: bool, expression: String
    }
    RelationshipEntry { id: ObjectId, from: Option<ObjectId>, to: Option<ObjectId>, active: bool }
    RoleEntry { id: ObjectId, name: String, filters: Vec<RowFilterEntry> }
    RowFilterEntry { table: String, expression: String }
    QueryEntry { id: ObjectId, name: String, table: Option<ObjectId>, expression: Option<String> }
    ReportEntry {
        id: ObjectId, name: String, format: ReportFormat, model: Option<ObjectId>,
        pairing: Option<PairingKind>, pages: Vec<PageEntry>
    }
    PageEntry {
        id: ObjectId, name: String, display_name: String, hidden: bool, visuals: Vec<VisualEntry>,
        groups: Vec<GroupEntry>
    }
    VisualEntry {
        id: ObjectId, name: String, visual_type: String, hidden: bool, broken: bool,
        fields: Vec<FieldEntry>
    }
    FieldEntry { name: String }
    GroupEntry { name: String, display_name: String }
    LineageEntry { nodes: Vec<NodeEntry>, edges: Vec<EdgeEntry> }
    NodeEntry {
        id: ObjectId, kind: Kind, name: String, parent: Option<ObjectId>, usage: Option<Usage>
    }
    EdgeEntry { from: ObjectId, to: ObjectId, kind: EdgeKind, certain: bool, step: Option<String> }
    SummaryDocument {
        schema_version: u32, verdict: Verdict, headline: String, today: String,
        inputs: Vec<InputEntry>, findings: Vec<FindingEntry>, suppressed: Vec<SuppressedEntry>,
        notes: Vec<String>, not_checked: Vec<NotCheckedEntry>, gaps: Vec<GapEntry>,
        reports_without_model: Vec<String>, sources: Vec<SourceEntry>
    }
    InputEntry { name: String, bytes: Option<u64>, checksum_skipped: bool }
    FindingEntry {
        check: &'static str, severity: Severity, message: String, fix: String,
        objects: Vec<ObjectId>, subject: Option<String>, file: Option<String>, line: Option<u32>,
        question: Option<&'static str>, fingerprint: ObjectId, new: Option<bool>
    }
    SuppressedEntry { finding: FindingEntry, reason: String }
    NotCheckedEntry { check: &'static str, reason: String }
    GapEntry { file: String, part: String, reason: String }
    SourceEntry {
        id: ObjectId, connector: String, location: String, gateway: Gateway, reason: String,
        credentials: Vec<&'static str>, tables: Vec<ObjectId>
    }
    UnusedDocument {
        schema_version: u32, gaps: Vec<GapEntry>, notes: Vec<String>, objects: Vec<UnusedEntry>
    }
    UnusedEntry {
        id: ObjectId, kind: Kind, name: String, label: String, usage: Usage, reason: String,
        bytes: Option<u64>, saved_bytes: Option<u64>, frees: Vec<ObjectId>, cautions: Vec<String>
    }
    RepublishEntry { fate: Fate, what: &'static str, detail: String }
    Progress { phase: Phase, file: String, fraction: Option<f64> }
}

/// Asserts that each enum has those variants, with those names in JSON.
macro_rules! assert_variants {
    ($($name:ident { $($variant:ident = $json:literal),* })*) => {$(
        is_key::<$name>();
        $(assert_eq!(serde_json::to_value($name::$variant).unwrap(), $json);)*
    )*};
}

#[test]
fn enums_keep_their_variants_and_their_names_in_json() {
    assert_variants! {
        Action { Delete = "delete", Rename = "rename" }
        ChangeKind {
            Removed = "removed", Renamed = "renamed", Modified = "modified", Added = "added"
        }
        EdgeKind {
            Source = "source", Query = "query", Load = "load", Value = "value", Rows = "rows",
            Mention = "mention", Remote = "remote", Dax = "dax", WholeTable = "wholeTable",
            Property = "property", Relationship = "relationship", SortBy = "sortBy",
            GroupBy = "groupBy", Level = "level", Variation = "variation",
            Aggregation = "aggregation", Parameter = "parameter",
            CalculationItem = "calculationItem", RowSecurity = "rowSecurity",
            ObjectSecurity = "objectSecurity", Field = "field", Format = "format",
            Dormant = "dormant", Navigation = "navigation"
        }
        Effect {
            Removed = "removed", Breaks = "breaks", RefreshFails = "refreshFails",
            MayAlter = "mayAlter", LosesFormatting = "losesFormatting", Dormant = "dormant"
        }
        ErrorCode {
            Io = "io", Empty = "empty", Truncated = "truncated", LfsPointer = "lfsPointer",
            Encrypted = "encrypted", Unsupported = "unsupported", Damaged = "damaged",
            TooLarge = "tooLarge", Config = "config", Usage = "usage"
        }
        ExportFormat {
            Html = "html", Markdown = "markdown", Csv = "csv", Mermaid = "mermaid", Dot = "dot",
            Openlineage = "openlineage", Snapshot = "snapshot"
        }
        Fate { Refused = "refused", Replaced = "replaced", Reset = "reset", Kept = "kept" }
        Gateway { Required = "required", NotRequired = "not-required", Unknown = "unknown" }
        Kind {
            Source = "source", SourceTable = "sourceTable", SourceColumn = "sourceColumn",
            Parameter = "parameter", Query = "query", Model = "model", Table = "table",
            Column = "column", Hierarchy = "hierarchy", Calendar = "calendar",
            Relationship = "relationship", Function = "function", Measure = "measure",
            CalculationItem = "calculationItem", Role = "role", Visual = "visual", Page = "page",
            Bookmark = "bookmark", Report = "report"
        }
        LineSide { Old = "old", New = "new", Both = "both" }
        PairingKind { Declared = "declared", Guessed = "guessed", Chosen = "chosen" }
        Phase {
            Opening = "opening", Model = "model", Report = "report", Lineage = "lineage",
            Checks = "checks", Values = "values"
        }
        ReportFormat { Legacy = "legacy", Pbir = "pbir" }
        Severity { Info = "info", Warning = "warning", Error = "error" }
        StorageMode {
            Import = "import", DirectQuery = "directQuery", Dual = "dual",
            DirectLake = "directLake", Mixed = "mixed"
        }
        Usage {
            Used = "used", Held = "held", UsedByUnused = "usedByUnused", Unused = "unused",
            Unknown = "unknown"
        }
        Verdict {
            Blocked = "blocked", Incomplete = "incomplete", Review = "review", Ready = "ready"
        }
    }
}

/// These enums are not `non_exhaustive`, so a program may match them without a wildcard.
const _: fn(Verdict, Severity, LineSide, EntryKind) = |verdict, severity, side, entry| {
    let (Verdict::Blocked | Verdict::Incomplete | Verdict::Review | Verdict::Ready) = verdict;
    let (Severity::Info | Severity::Warning | Severity::Error) = severity;
    let (LineSide::Old | LineSide::New | LineSide::Both) = side;
    let (EntryKind::File | EntryKind::Folder | EntryKind::Link) = entry;
};

const _: fn() = || {
    fn is_error<T: std::error::Error + Clone + Eq + Send + Sync + 'static>() {}
    fn is_builder<T: Clone + Default + Send + Sync>() {}
    fn is_file_source<T: FileSource + Debug + Clone + Default>() {}
    fn is_printable<T: Display>() {}
    fn is_shareable<T: Send + Sync>() {}

    is_error::<Error>();
    is_builder::<Options>();
    is_builder::<ExportOptions>();
    is_file_source::<MemoryFiles>();
    is_file_source::<LocalFiles>();
    is_key::<ObjectId>();
    is_printable::<ObjectId>();
    is_printable::<GapEntry>();
    is_shareable::<Analysis>();
};

#[test]
fn orders_and_defaults_stay() {
    assert!([Severity::Info, Severity::Warning, Severity::Error].is_sorted());
    assert!(
        [
            Verdict::Blocked,
            Verdict::Incomplete,
            Verdict::Review,
            Verdict::Ready
        ]
        .is_sorted()
    );
    assert_eq!(StorageMode::default(), StorageMode::Import);
    assert_eq!(ReportFormat::default(), ReportFormat::Legacy);
}

#[cfg(feature = "cli")]
#[test]
fn an_export_format_can_be_an_argument_of_a_command_line() {
    let format = <ExportFormat as clap::ValueEnum>::from_str("openlineage", false);
    assert_eq!(format, Ok(ExportFormat::Openlineage));
}

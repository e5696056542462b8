//! Every ceiling on input. Each is checked before allocating, and `docs/formats.md` states them all.

const MIB: u64 = 1 << 20;

/// Bytes in one input file: above the service's own 10 GB.
pub(crate) const INPUT_BYTES: u64 = 16 << 30;
/// Unpacked bytes of one text part, the metadata database or one dictionary.
pub(crate) const PART_BYTES: u64 = 256 * MIB;
/// Unpacked bytes of all text parts of a workspace.
pub(crate) const WORKSPACE_TEXT_BYTES: u64 = 1 << 30;
/// Values in one JSON tree held in memory.
pub(crate) const JSON_VALUES: usize = 5_000_000;
/// Tokens in one expression.
pub(crate) const EXPRESSION_TOKENS: usize = 5_000_000;
/// Bytes of a folded M constant. A longer one is unknown.
pub(crate) const FOLDED_BYTES: usize = 1 << 20;
/// Steps spent on folding one query. Past them its value is unknown.
pub(crate) const FOLDING_STEPS: usize = 1_000_000;
/// Bytes of a range read by the backward walk. A longer range is streamed.
pub(crate) const WALK_RANGE_BYTES: u64 = 32 * MIB;
/// Members in a ZIP, or files in a folder.
pub(crate) const FILES: usize = 200_000;
/// Decoded bytes of one XPress9 chunk.
pub(crate) const CHUNK_BYTES: u64 = 64 * MIB;
/// Decoded bytes of a data model, or [`MODEL_RATIO`] times its stored size if that is more.
pub(crate) const MODEL_BYTES: u64 = 4 << 30;
pub(crate) const MODEL_RATIO: u64 = 1000;
/// Rows in one table of a data model's metadata database.
pub(crate) const METADATA_ROWS: usize = 1_000_000;
/// Rows in a preview of a table, and cells in it however wide the table is.
pub(crate) const PREVIEW_ROWS: usize = 1000;
pub(crate) const PREVIEW_CELLS: usize = 100_000;
/// Levels of nesting in JSON, XML, DAX, M, SQL and TMDL. Chains of steps, operators and measures are not nesting.
pub(crate) const DEPTH: usize = 256;

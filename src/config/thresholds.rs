//! The sizes and counts from which checks report a finding.
//!
//! These are our own judgement. The service's limits are facts, and so are not settings.

/// Declares each threshold with its default. A value equal to its default is not written out.
macro_rules! thresholds {
    ($($(#[$doc:meta])* $member:ident, $key:literal = $default:literal;)*) => {
        #[derive(Debug, Clone, PartialEq, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct Thresholds {
            $($(#[$doc])* #[serde(rename = $key)] pub $member: u64,)*
        }

        impl Default for Thresholds {
            fn default() -> Self {
                Self { $($member: $default),* }
            }
        }

        impl serde::Serialize for Thresholds {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;

                let changed = 0 $(+ usize::from(self.$member != $default))*;
                let mut table = serializer.serialize_struct("Thresholds", changed)?;
                $(if self.$member != $default {
                    table.serialize_field($key, &self.$member)?;
                })*
                table.end()
            }
        }
    };
}

thresholds! {
    /// `file-over-upload-limit` warns from this share of the limit.
    upload_warning_percent, "upload-warning-percent" = 80;
    /// `model-over-memory-limit` only warns this close to the limit, since the size is an estimate.
    memory_margin_percent, "memory-margin-percent" = 10;
    /// `model-refresh-headroom` warns over this share of the memory limit.
    refresh_headroom_percent, "refresh-headroom-percent" = 50;
    /// `relationship-bidirectional` warns when the key has more values than this.
    bidirectional_key_values, "bidirectional-key-values" = 100_000;
    /// `auto-date-time` warns over this share of the model, and over `auto-date-mb`.
    auto_date_percent, "auto-date-percent" = 10;
    /// See `auto-date-percent`.
    auto_date_mb, "auto-date-mb" = 10;
    /// `unused-column` warns over this share of the model, and over `unused-columns-mb`.
    unused_columns_percent, "unused-columns-percent" = 25;
    /// See `unused-columns-percent`.
    unused_columns_mb, "unused-columns-mb" = 50;
    /// `column-too-costly` warns over this share of the model, and over `costly-column-mb`.
    costly_column_percent, "costly-column-percent" = 10;
    /// See `costly-column-percent`.
    costly_column_mb, "costly-column-mb" = 10;
    /// `large-table-full-refresh` reports over this many rows.
    large_table_rows, "large-table-rows" = 25_000_000;
    /// `rls-costly-filter` reports over this many rows.
    rls_table_rows, "rls-table-rows" = 100_000;
    /// `dax-filters-whole-table` skips tables with no more rows than this.
    small_table_rows, "small-table-rows" = 10_000;
    /// `page-too-many-visuals` warns over this many data visuals.
    visuals_per_page, "visuals-per-page" = 20;
    /// `visual-heavy-query` reports over this many fields.
    fields_per_visual, "fields-per-visual" = 20;
    /// `visual-heavy-query` reports over this many Top N or measure filters.
    heavy_filters_per_page, "heavy-filters-per-page" = 4;
}

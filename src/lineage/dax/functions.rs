//! What the built-in functions do with tables. A function that is not listed gives a table of
//! unknown columns, if it gives one at all, so a new function never makes valid DAX look broken.

/// How a call treats its arguments, and which columns its result has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Signature {
    /// The argument at this position is a table, and the later ones are evaluated for each of its
    /// rows. The result has its columns, as with `FILTER`.
    Iterates(usize),
    /// It iterates its first argument, but the result does not have its columns, as with `SUMX`.
    Reduces,
    /// The second argument is evaluated for each row of the first. The result has the columns of
    /// both.
    Generates,
    /// The arguments after the first table among them name its columns, as with `OFFSET`.
    Window,
    /// Pairs of a name and an expression derive columns, as with `ADDCOLUMNS`.
    Projects {
        /// The first argument is a table to iterate.
        iterates: bool,
        /// The result also has that table's columns.
        keeps: bool,
    },
    /// The result has the columns of the first argument, as with `CALCULATETABLE`.
    First,
    /// The result has the columns of all arguments. A string among them names a new column.
    Concatenates,
    /// Whole rows are compared or matched. The result has the columns of the first argument.
    Compares,
    /// Whole rows are matched. The result has the columns of all arguments.
    Joins,
    /// The first argument is matched with the columns that follow.
    TreatAs,
    /// The result has one new column, of this name.
    Derives(&'static str),
    /// It takes a table, and gives none of its rows, as with `COUNTROWS`.
    Consumes,
    /// It is not listed.
    Other,
}

/// The functions that shift or select dates. Each takes a column of dates or a calendar.
pub(crate) const DATE_SETS: &[&str] = &[
    "DATEADD",
    "DATESBETWEEN",
    "DATESINPERIOD",
    "DATESMTD",
    "DATESQTD",
    "DATESWTD",
    "DATESYTD",
    "ENDOFMONTH",
    "ENDOFQUARTER",
    "ENDOFWEEK",
    "ENDOFYEAR",
    "NEXTDAY",
    "NEXTMONTH",
    "NEXTQUARTER",
    "NEXTWEEK",
    "NEXTYEAR",
    "PARALLELPERIOD",
    "PREVIOUSDAY",
    "PREVIOUSMONTH",
    "PREVIOUSQUARTER",
    "PREVIOUSWEEK",
    "PREVIOUSYEAR",
    "SAMEPERIODLASTYEAR",
    "STARTOFMONTH",
    "STARTOFQUARTER",
    "STARTOFWEEK",
    "STARTOFYEAR",
];

/// The functions whose first argument is a column or a table, and never a measure.
pub(super) const TAKES_COLUMN: &[&str] = &[
    "ALL",
    "ALLNOBLANKROW",
    "ALLSELECTED",
    "AVERAGE",
    "AVERAGEA",
    "COUNT",
    "COUNTA",
    "COUNTBLANK",
    "DISTINCT",
    "DISTINCTCOUNT",
    "DISTINCTCOUNTNOBLANK",
    "EARLIER",
    "EARLIEST",
    "FILTERS",
    "FIRSTDATE",
    "FIRSTNONBLANK",
    "HASONEFILTER",
    "HASONEVALUE",
    "ISCROSSFILTERED",
    "ISFILTERED",
    "ISINSCOPE",
    "LASTDATE",
    "LASTNONBLANK",
    "LOOKUPVALUE",
    "MEDIAN",
    "PRODUCT",
    "RELATED",
    "REMOVEFILTERS",
    "SELECTEDVALUE",
    "STDEV.P",
    "STDEV.S",
    "SUM",
    "VALUES",
    "VAR.P",
    "VAR.S",
];

/// The bare words that are neither variables nor tables.
const OPTIONS: &[&str] = &[
    "ABS",
    "ALPHABETICAL",
    "ANCHORED",
    "ASC",
    "BLANK",
    "BLANKS",
    "BOOLEAN",
    "BOTH",
    "COLUMNS",
    "CURRENCY",
    "DATETIME",
    "DAY",
    "DECIMAL",
    "DEFAULT",
    "DEFINITION",
    "DENSE",
    "DESC",
    "DOUBLE",
    "ENDALIGNED",
    "EXTENDING",
    "FALSE",
    "FIRST",
    "HIGHESTPARENT",
    "HOUR",
    "INT64",
    "INTEGER",
    "KEEP",
    "LAST",
    "LOGICAL",
    "LOWESTPARENT",
    "MINUTE",
    "MONTH",
    "NONE",
    "NUMERIC",
    "ONEWAY",
    "ONEWAY_LEFTFILTERSRIGHT",
    "ONEWAY_RIGHTFILTERSLEFT",
    "PRECISE",
    "QUARTER",
    "REL",
    "ROWS",
    "SECOND",
    "SKIP",
    "STRING",
    "TEXT",
    "TRUE",
    "VARIANT",
    "WEEK",
    "YEAR",
];

pub(super) fn is_option(word: &str) -> bool {
    OPTIONS
        .iter()
        .any(|option| option.eq_ignore_ascii_case(word))
}

/// `function` is in capitals.
pub(super) fn signature(function: &str) -> Signature {
    match function {
        "FILTER" | "FIRSTNONBLANK" | "LASTNONBLANK" => Signature::Iterates(0),
        "TOPN" | "SAMPLE" | "TOPNPERLEVEL" => Signature::Iterates(1),
        "TOPNSKIP" => Signature::Iterates(2),
        "SUMX" | "AVERAGEX" | "MINX" | "MAXX" | "COUNTX" | "COUNTAX" | "PRODUCTX"
        | "CONCATENATEX" | "RANKX" | "MEDIANX" | "GEOMEANX" | "PERCENTILEX.INC"
        | "PERCENTILEX.EXC" | "STDEVX.P" | "STDEVX.S" | "VARX.P" | "VARX.S" | "XIRR" | "XNPV"
        | "LINESTX" | "CONTAINS" | "FIRSTNONBLANKVALUE" | "LASTNONBLANKVALUE" => Signature::Reduces,
        "GENERATE" | "GENERATEALL" => Signature::Generates,
        "INDEX" | "OFFSET" | "WINDOW" | "RANK" | "ROWNUMBER" => Signature::Window,
        "ADDCOLUMNS" => Signature::Projects {
            iterates: true,
            keeps: true,
        },
        "SELECTCOLUMNS" | "SUMMARIZE" | "GROUPBY" => Signature::Projects {
            iterates: true,
            keeps: false,
        },
        "ROW" | "SUMMARIZECOLUMNS" | "DATATABLE" => Signature::Projects {
            iterates: false,
            keeps: false,
        },
        "CALCULATETABLE" | "VALUES" | "FILTERS" | "ALLEXCEPT" | "KEEPFILTERS" | "RELATEDTABLE"
        | "FIRSTDATE" | "LASTDATE" | "EVALUATEANDLOG" | "NONVISUAL" => Signature::First,
        "ALL"
        | "ALLSELECTED"
        | "ALLNOBLANKROW"
        | "CROSSJOIN"
        | "CURRENTGROUP"
        | "ROLLUP"
        | "ROLLUPGROUP"
        | "ROLLUPADDISSUBTOTAL" => Signature::Concatenates,
        "DISTINCT" | "UNION" | "EXCEPT" | "INTERSECT" | "TOCSV" | "TOJSON" | "CONTAINSROW" => {
            Signature::Compares
        }
        "NATURALINNERJOIN" | "NATURALLEFTOUTERJOIN" => Signature::Joins,
        "TREATAS" => Signature::TreatAs,
        "CALENDAR" | "CALENDARAUTO" => Signature::Derives("date"),
        "GENERATESERIES" => Signature::Derives("value"),
        "CALCULATE" | "COUNTROWS" | "ISEMPTY" | "ISFILTERED" | "ISCROSSFILTERED"
        | "REMOVEFILTERS" | "ALLCROSSFILTERED" | "NAMEOF" => Signature::Consumes,
        _ if DATE_SETS.contains(&function) => Signature::First,
        _ => Signature::Other,
    }
}

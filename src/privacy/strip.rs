//! Drops the data that is written in code, which no export may hold. Column names stay.

use std::ops::Range;

use super::flow::{Flow, Value};
use super::texts::{self, Code, Texts, splice};
use crate::read::Contents;
use crate::syntax::dax::{self, Class, Syntax};
use crate::syntax::m::{self, Expr, Operator, TokenKind};

type Edits = Vec<(Range<usize>, String)>;

/// What "Enter data" writes for a table with no rows.
const NO_ROWS: &str = "i44FAA==";

/// What shows, in lower case, that a text may hold rows.
const SIGNS: &[&str] = &[
    "#table",
    "table.from",
    "datatable",
    "csv.document",
    "json.document",
    "xml.tables",
];

/// Drops the rows of typed-in tables, and drafts.
pub(crate) fn strip_values(contents: &mut Contents) {
    contents
        .inputs
        .iter_mut()
        .for_each(|input| input.drafts.clear());
    for Texts {
        m,
        dax,
        dax_tables,
        prose,
        settings,
        messages,
    } in texts::groups(contents)
    {
        for (edits, code) in m_edits(&m).into_iter().zip(m) {
            splice(code.text, edits);
            empty_blobs(code.text);
            let comments = m::tokens(code.text)
                .into_iter()
                .filter(|token| token.kind == TokenKind::Comment);
            drop_rows_in_comments(
                comments.map(|token| token.span.range()).collect(),
                code.text,
            );
        }
        for (code, is_table) in dax
            .into_iter()
            .map(|code| (code, false))
            .chain(dax_tables.into_iter().map(|code| (code, true)))
        {
            if is_table || may_hold_rows(code.text) {
                splice(code.text, dax_edits(code.text, is_table));
                let comments = dax::tokens(code.text).filter(|token| token.class == Class::Comment);
                drop_rows_in_comments(
                    comments.map(|token| token.span.range()).collect(),
                    code.text,
                );
            }
        }
        for text in prose
            .into_iter()
            .chain(messages)
            .chain(settings.into_iter().map(|setting| setting.text))
        {
            empty_blobs(text);
            drop_rows_in_prose(text);
        }
    }
}

fn may_hold_rows(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    SIGNS.iter().any(|sign| text.contains(sign))
}

/// Empties the Base64 after each `Binary.FromText(`, in code, comments and JSON alike.
fn empty_blobs(text: &mut String) {
    let blob = |(at, call): (usize, &str)| {
        let opened = text[at + call.len()..]
            .trim_start()
            .strip_prefix('(')?
            .trim_start();
        let rest = opened
            .trim_start_matches('\\')
            .strip_prefix('"')?
            .trim_start_matches('"');
        let start = text.len() - rest.len();
        let length = rest.find(['"', '\\', ',', ')']).unwrap_or(rest.len());
        (length > 0).then_some((start..start + length, NO_ROWS))
    };
    let edits = text
        .match_indices("Binary.FromText")
        .filter_map(blob)
        .collect();
    splice(text, edits);
}

/// Rows that were commented out may run over many lines, so the whole run of comments goes.
fn drop_rows_in_comments(comments: Vec<Range<usize>>, text: &mut String) {
    let runs = comments.chunk_by(|first, next| text[first.end..next.start].trim().is_empty());
    let runs = runs.map(|run| run[0].start..run[run.len() - 1].end);
    let edits = runs
        .filter(|run| rows_start(&text[run.clone()]).is_some())
        .map(|run| (run, "/* rows removed */"))
        .collect();
    splice(text, edits);
}

/// An engine's message or a description that quotes rows is cut where they start.
fn drop_rows_in_prose(text: &mut String) {
    if let Some(start) = rows_start(text) {
        text.replace_range(start.., "…");
    }
}

/// Where a list opens after the name of a function that makes a table of it.
fn rows_start(text: &str) -> Option<usize> {
    let lower = text.to_ascii_lowercase();
    let call = [
        "#table",
        "table.fromr",
        "table.fromc",
        "table.froml",
        "datatable",
    ]
    .iter()
    .filter_map(|sign| lower.find(sign))
    .min()?;
    lower[call..].find('{').map(|list| call + list)
}

fn m_edits(group: &[Code]) -> Vec<Edits> {
    let flow = Flow::new(group);
    let mut edits = vec![Edits::new(); group.len()];
    for query in (0..flow.queries.len()).filter(|query| may_hold_rows(flow.queries[*query].text)) {
        let (tree, root) = (flow.tree(query), flow.root(query));
        for (function, arguments) in tree.nodes().filter_map(|(node, _)| tree.call(node)) {
            let Some(&argument) = arguments.get(usize::from(function == "#table")) else {
                continue;
            };
            let data = flow.definition(root.at(argument));
            let found = match function {
                "#table" | "Table.FromRows" | "Table.FromList" | "Table.FromValue" => {
                    drop_rows(&flow, data, false)
                }
                "Table.FromRecords" => drop_rows(&flow, data, true),
                "Table.FromColumns" => flow
                    .items(data)
                    .flat_map(|column| drop_rows(&flow, flow.definition(column), false))
                    .collect(),
                "Csv.Document" | "Json.Document" | "Xml.Tables" => {
                    empty_document(&flow, data, function).into_iter().collect()
                }
                _ => continue,
            };
            for (value, replacement) in found {
                edits[flow.queries[value.query].code].push((flow.range(value), replacement));
            }
        }
    }
    edits
}

/// Whether it is written out in full: it names no step, query or function but the likes of `#date`.
fn is_written_out(flow: &Flow, value: Value) -> bool {
    flow.tree(value.query)
        .within(value.node)
        .all(|(_, expr)| match expr {
            Expr::Name { name, .. } => name.starts_with('#'),
            Expr::Range(..) => false,
            _ => true,
        })
}

/// Rows that name something stay, so that lineage does; only their written-out cells go.
fn drop_rows(flow: &Flow, list: Value, rows_name_columns: bool) -> Vec<(Value, String)> {
    if let Expr::Chain { first, rest } = flow.expr(list) {
        let parts = rest
            .iter()
            .filter(|(operator, _)| *operator == Operator::Concatenate)
            .map(|(_, part)| part);
        let parts = parts
            .chain([first])
            .map(|part| flow.definition(list.at(*part)));
        let lists = parts.filter(|part| matches!(flow.expr(*part), Expr::List(_)));
        return lists
            .flat_map(|part| drop_rows(flow, part, rows_name_columns))
            .collect();
    }
    let Some(first) = flow.items(list).next() else {
        return Vec::new();
    };
    if is_written_out(flow, list) {
        let names = flow
            .tree(list.query)
            .bindings(first.node)
            .iter()
            .filter(|_| rows_name_columns);
        let fields: Vec<String> = names
            .map(|field| format!("#{} = null", m::quote(&field.name)))
            .collect();
        return vec![(
            list,
            if fields.is_empty() {
                "{}".into()
            } else {
                format!("{{[{}]}}", fields.join(", "))
            },
        )];
    }
    let cells = flow.items(list).flat_map(|item| {
        let row = flow.definition(item);
        match flow.expr(row) {
            Expr::List(_) => flow.items(row).collect(),
            Expr::Record(fields) => fields.iter().map(|field| row.at(field.value)).collect(),
            _ => vec![item],
        }
    });
    cells
        .filter(|cell| is_written_out(flow, *cell))
        .map(|cell| (cell, "null".into()))
        .collect()
}

/// A document that is parsed from a literal. CSV keeps its first line, which names its columns.
fn empty_document(flow: &Flow, document: Value, reader: &str) -> Option<(Value, String)> {
    let tree = flow.tree(document.query);
    let document = match tree.call(document.node) {
        Some(("Text.ToBinary", [text, ..])) => flow.definition(document.at(*text)),
        _ => document,
    };
    let text = flow.tree(document.query).text(document.node)?.trim_start();
    let kept = match reader {
        "Csv.Document" => text.lines().next().unwrap_or_default(),
        "Json.Document" if text.starts_with('{') => "{}",
        "Json.Document" => "[]",
        _ => "<rows/>",
    };
    Some((document, m::quote(kept)))
}

/// `DATATABLE` holds rows anywhere. `{…}` and `ROW` do so only in a calculated table: elsewhere they are logic.
fn dax_edits(text: &str, is_table: bool) -> Edits {
    let tree = dax::parse(text);
    let mut edits = Edits::new();
    for expr in tree.root().descendants() {
        if expr.is_call(&["DATATABLE"]) {
            edits.extend(
                expr.children()
                    .filter(|rows| rows.syntax() == Syntax::Braces)
                    .map(|rows| (rows.span().range(), "{{}}".into())),
            );
        } else if is_table && expr.is_call(&["ROW"]) {
            edits.extend(
                expr.children()
                    .skip(1)
                    .step_by(2)
                    .filter(|cell| is_constant(*cell))
                    .map(blank),
            );
        } else if is_table && expr.syntax() == Syntax::Braces && is_rows(expr) {
            edits.extend(empty_constructor(expr));
        }
    }
    edits
}

/// A list after `IN` or in `TREATAS` is a condition, and a field parameter's rows are names.
fn is_rows(braces: dax::Expr) -> bool {
    let is_condition = braces.operator() == Some(dax::Operator::In)
        || braces
            .parent()
            .is_some_and(|parent| parent.is_call(&["TREATAS"]));
    let in_datatable = braces
        .ancestors()
        .take(2)
        .any(|outer| outer.is_call(&["DATATABLE"]));
    !is_condition && !in_datatable && !braces.descendants().any(|inner| inner.is_call(&["NAMEOF"]))
}

fn empty_constructor(braces: dax::Expr) -> Edits {
    fn cells(row: dax::Expr<'_>) -> Vec<dax::Expr<'_>> {
        if row.syntax() == Syntax::Parentheses {
            row.children().collect()
        } else {
            vec![row]
        }
    }
    match braces.child(0) {
        // One blank row keeps the number of columns.
        Some(first) if is_constant(braces) => {
            vec![(
                braces.span().range(),
                format!("{{({})}}", vec!["BLANK()"; cells(first).len()].join(", ")),
            )]
        }
        _ => braces
            .children()
            .flat_map(cells)
            .filter(|cell| is_constant(*cell))
            .map(blank)
            .collect(),
    }
}

fn is_constant(expr: dax::Expr) -> bool {
    expr.descendants().all(|inner| match inner.syntax() {
        Syntax::Call => inner.is_call(&[
            "DATE",
            "TIME",
            "BLANK",
            "TRUE",
            "FALSE",
            "CURRENCY",
            "DATEVALUE",
        ]),
        Syntax::Name => inner.boolean().is_some(),
        Syntax::Table | Syntax::Field => false,
        _ => true,
    })
}

fn blank(cell: dax::Expr) -> (Range<usize>, String) {
    (cell.span().range(), "BLANK()".into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::PartitionSource;

    fn stripped(fixture: Fixture) -> String {
        let mut contents = fixture.contents;
        strip_values(&mut contents);
        let once = contents.models.clone();
        strip_values(&mut contents);
        assert_eq!(contents.models, once);
        let (code, error) = match &once[0].tables[0].partitions[0].source {
            PartitionSource::M(code) => (code, m::parse(&code.text).error),
            PartitionSource::Calculated(code) => (code, dax::parse(&code.text).error),
            other => panic!("{other:?}"),
        };
        assert_eq!(error, None, "{}", code.text);
        code.text.clone()
    }

    #[test]
    fn m_loses_its_rows_and_keeps_its_columns() {
        for (code, wanted) in [
            (
                r#"#table({"Name"}, {{"Ada"}, {#date(1990, 1, 2)}})"#,
                r#"#table({"Name"}, {})"#,
            ),
            (
                r#"let r = {{"Ada"}} in Table.FromRows(r, {"Name"})"#,
                r#"let r = {} in Table.FromRows(r, {"Name"})"#,
            ),
            (
                r#"Table.FromRecords({[Full Name = "Ada"], [Full Name = "Bo"]})"#,
                r##"Table.FromRecords({[#"Full Name" = null]})"##,
            ),
            (
                r#"Table.FromColumns({{1, 2}, {"a", "b"}}, {"N", "T"})"#,
                r#"Table.FromColumns({{}, {}}, {"N", "T"})"#,
            ),
            (
                r#"#table({"A", "B"}, {{"Ada", Other}})"#,
                r#"#table({"A", "B"}, {{null, Other}})"#,
            ),
            (r#"Csv.Document("Name#(lf)Ada")"#, r#"Csv.Document("Name")"#),
            (
                r#"Binary.Decompress(Binary.FromText("i45WMlSKjQUA", 0), 1)"#,
                r#"Binary.Decompress(Binary.FromText("i44FAA==", 0), 1)"#,
            ),
            (
                "// #table({\"Name\"}, {\n//  {\"Ada\"}})\n1 // kept",
                "/* rows removed */\n1 // kept",
            ),
            (
                r#"Table.FromList({1..12}, null, {"Month"})"#,
                r#"Table.FromList({1..12}, null, {"Month"})"#,
            ),
        ] {
            assert_eq!(stripped(Fixture::new().query("T", code)), wanted);
        }
    }

    #[test]
    fn dax_loses_its_rows_and_keeps_its_logic() {
        for (code, wanted) in [
            (
                r#"DATATABLE("Name", STRING, {{"Ada"}, {"Bo"}})"#,
                r#"DATATABLE("Name", STRING, {{}})"#,
            ),
            (r#"{("Ada", 1), ("Bo", -2)}"#, "{(BLANK(), BLANK())}"),
            (
                r#"UNION(ROW("Name", "Ada", "N", [M]), S)"#,
                r#"UNION(ROW("Name", BLANK(), "N", [M]), S)"#,
            ),
            (r#"FILTER(S, S[A] IN {"x"})"#, r#"FILTER(S, S[A] IN {"x"})"#),
            (
                r#"{("Sales", NAMEOF(S[A]), 0)}"#,
                r#"{("Sales", NAMEOF(S[A]), 0)}"#,
            ),
        ] {
            assert_eq!(
                stripped(Fixture::new().calculated_table("T", code, &[])),
                wanted
            );
        }
    }
}

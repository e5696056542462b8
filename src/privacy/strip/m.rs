//! Drops the rows that are written in M.

use super::{drop_rows_in_comments, empty_blobs, may_hold_rows};
use crate::privacy::texts::{self, NamedText};
use crate::syntax::edit::TextEdit;
use crate::syntax::m::flow::{Flow, FlowNode};
use crate::syntax::m::{self, Expr, NodeId, Operator, TokenKind};

/// Strips a group of queries together, since one may hold the rows that another makes a table of.
pub(super) fn strip(queries: &mut [NamedText]) {
    let edits = row_edits(queries);
    texts::apply_edits(queries, edits);

    for query in queries {
        empty_blobs(query.text);
        let comments: Vec<_> = m::tokens(query.text)
            .into_iter()
            .filter(|token| token.kind == TokenKind::Comment)
            .map(|token| token.span.range())
            .collect();
        drop_rows_in_comments(query.text, &comments);
    }
}

/// The edits for each query.
fn row_edits(queries: &[NamedText]) -> Vec<Vec<TextEdit>> {
    let flow = texts::flow(queries);
    let mut stripper = RowStripper {
        flow: &flow,
        edits: vec![Vec::new(); queries.len()],
    };
    for root in flow.roots(|query| may_hold_rows(query.text)) {
        let tree = flow.tree(root);
        for (function, arguments) in tree.nodes().filter_map(|(node, _)| tree.call(node)) {
            stripper.strip_call(root, function, arguments);
        }
    }
    stripper.edits
}

/// Where the names of a table's columns are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ColumnNames {
    /// In another argument, if anywhere.
    Elsewhere,
    /// In each row, as the names of its fields.
    InRows,
}

struct RowStripper<'a> {
    flow: &'a Flow<'a>,
    edits: Vec<Vec<TextEdit>>,
}

impl RowStripper<'_> {
    fn strip_call(&mut self, root: FlowNode, function: &str, arguments: &[NodeId]) {
        let flow = self.flow;
        let data = |argument: &NodeId| flow.definition(root.at(*argument));
        match (function, arguments) {
            ("#table", [_, rows, ..])
            | ("Table.FromRows" | "Table.FromList" | "Table.FromValue", [rows, ..]) => {
                self.strip_rows(data(rows), ColumnNames::Elsewhere);
            }
            ("Table.FromRecords", [rows, ..]) => self.strip_rows(data(rows), ColumnNames::InRows),
            ("Table.FromColumns", [columns, ..]) => {
                for column in flow.items(data(columns)) {
                    self.strip_rows(flow.definition(column), ColumnNames::Elsewhere);
                }
            }
            ("Csv.Document" | "Json.Document" | "Xml.Tables", [document, ..]) => {
                self.strip_document(data(document), function);
            }
            _ => {}
        }
    }

    /// Strips a list of rows, or each list in `a & b & c`.
    fn strip_rows(&mut self, rows: FlowNode, names: ColumnNames) {
        let Expr::Chain { first, rest } = self.flow.expr(rows) else {
            return self.strip_list(rows, names);
        };

        self.strip_list(self.flow.definition(rows.at(*first)), names);
        for (operator, operand) in rest {
            if *operator == Operator::Concatenate {
                self.strip_list(self.flow.definition(rows.at(*operand)), names);
            }
        }
    }

    fn strip_list(&mut self, list: FlowNode, names: ColumnNames) {
        let flow = self.flow;
        let Some(first_row) = flow.items(list).next() else {
            return;
        };

        if is_literal(flow, list) {
            let empty = match names {
                ColumnNames::Elsewhere => "{}".to_owned(),
                ColumnNames::InRows => list_of_null_record(flow, first_row),
            };
            return self.replace(list, empty);
        }

        // Rows that name a step or a query stay, so that lineage does. Only their literals go.
        for cell in flow.items(list).flat_map(|row| cells(flow, row)) {
            if is_literal(flow, cell) {
                self.replace(cell, "null".to_owned());
            }
        }
    }

    /// Empties a document that `reader` parses from a literal.
    fn strip_document(&mut self, mut document: FlowNode, reader: &str) {
        if let Some(("Text.ToBinary", [text, ..])) = self.flow.call(document) {
            document = self.flow.definition(document.at(*text));
        }
        let Some(text) = self.flow.tree(document).text(document.node) else {
            return;
        };

        let text = text.trim_start();
        let kept = match reader {
            // The first line names the columns.
            "Csv.Document" => text.lines().next().unwrap_or_default(),
            "Json.Document" if text.starts_with('{') => "{}",
            "Json.Document" => "[]",
            _ => "<rows/>",
        };
        self.replace(document, m::quote(kept));
    }

    fn replace(&mut self, value: FlowNode, replacement: String) {
        let edit = TextEdit::new(self.flow.range(value), replacement);
        self.edits[self.flow.query(value).document].push(edit);
    }
}

/// Whether it is written out in full: it names no step, query or function but the likes of `#date`.
fn is_literal(flow: &Flow, value: FlowNode) -> bool {
    flow.tree(value)
        .within(value.node)
        .all(|(_, expr)| match expr {
            Expr::Name { name, .. } => name.starts_with('#'),
            Expr::Range(..) => false,
            _ => true,
        })
}

/// The items of a row that is a list, the fields of one that is a record, or else the row itself.
fn cells(flow: &Flow, row: FlowNode) -> Vec<FlowNode> {
    let definition = flow.definition(row);
    match flow.expr(definition) {
        Expr::List(_) => flow.items(definition).collect(),
        Expr::Record(fields) => fields
            .iter()
            .map(|field| definition.at(field.value))
            .collect(),
        _ => vec![row],
    }
}

/// `{[a = null, b = null]}`, with the fields of `record`. An empty list if it has none.
fn list_of_null_record(flow: &Flow, record: FlowNode) -> String {
    let fields = flow.tree(record).bindings(record.node);
    if fields.is_empty() {
        return "{}".to_owned();
    }

    let fields: Vec<String> = fields
        .iter()
        .map(|field| format!("#{} = null", m::quote(&field.name)))
        .collect();
    format!("{{[{}]}}", fields.join(", "))
}

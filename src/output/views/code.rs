//! Code as lines of styled tokens, so that the page needs neither a lexer nor offsets.

use crate::checks::{CodeSite, WorkspaceContext};
use crate::derive::{apply, json_output, string_enum};
use crate::model::{DaxPart, DaxSite, Language, Object, ObjectId, PartitionSource, QueryId};
use crate::syntax::{Span, dax, m};

/// Past this many tokens the rest of a line is plain, so that one long line cannot flood the page.
const MOST_TOKENS_IN_A_LINE: usize = 300;

#[apply(json_output)]
pub(crate) struct CodeView {
    /// Which of its object's expressions this is.
    pub title: String,
    pub language: Language,
    pub lines: Vec<Vec<CodeToken>>,
}

#[apply(json_output)]
pub(crate) struct CodeToken {
    pub text: String,
    pub style: TokenStyle,
    /// The object that it names.
    pub target: Option<ObjectId>,
}

#[apply(string_enum)]
pub(crate) enum TokenStyle {
    Plain,
    Keyword,
    Function,
    Text,
    Number,
    Comment,
    Reference,
}

/// A line in one of the blocks of an object's code.
#[apply(json_output)]
pub(crate) struct CodePlace {
    pub object: ObjectId,
    pub block: usize,
    /// Counted from 1.
    pub line: u32,
}

impl CodePlace {
    pub(super) fn new(cx: &WorkspaceContext, site: CodeSite, span: Span) -> Option<Self> {
        let owner = owner(site);
        let blocks = blocks(cx, owner);
        let block = blocks.iter().position(|(found, _)| *found == site)?;
        let text = blocks[block].1;
        let line = span
            .line(text)
            .saturating_sub(blank_start(text).matches('\n').count() as u32)
            .max(1);
        Some(Self {
            object: cx.lineage.graph.id(owner),
            block,
            line,
        })
    }
}

pub(super) fn owner(site: CodeSite) -> Object {
    match site {
        CodeSite::Dax(site) => site.owner,
        CodeSite::M(query) => query.into(),
    }
}

/// All the code that defines an object. A table shows the queries that load it.
pub(super) fn code_of(cx: &WorkspaceContext, object: Object) -> Vec<CodeView> {
    let view = |(site, text)| {
        let (title, language, marks) = match site {
            CodeSite::Dax(site) => (
                dax_title(cx, site),
                Language::Dax,
                dax_marks(cx, site, text),
            ),
            CodeSite::M(query) if cx.workspace.m(query).is_none() => {
                ("Query".into(), Language::Sql, Vec::new())
            }
            CodeSite::M(query) => (m_title(cx, query), Language::M, m_marks(cx, query, text)),
        };
        CodeView {
            title,
            language,
            lines: lines(text, marks),
        }
    };
    blocks(cx, object).into_iter().map(view).collect()
}

fn blocks<'a>(cx: &WorkspaceContext<'a>, object: Object) -> Vec<(CodeSite, &'a str)> {
    let ws = cx.workspace;
    let queries = match object {
        Object::Query(query) => vec![query],
        Object::Table(table) => {
            let partitions = ws.partitions(table).map(|(id, _)| QueryId::Partition(id));
            partitions.chain([QueryId::Policy(table)]).collect()
        }
        _ => Vec::new(),
    };
    let text_of = |query| match query {
        QueryId::Partition(id) if let PartitionSource::Native { query, .. } = &ws[id].source => {
            Some(query)
        }
        _ => ws.m(query),
    };
    let queries = queries
        .into_iter()
        .filter_map(|query| Some((query.into(), text_of(query)?)));
    let formulas = ws
        .dax_of(object)
        .into_iter()
        .map(|(site, expression)| (site.into(), expression));
    let all = queries
        .chain(formulas)
        .map(|(site, expression)| (site, expression.text.as_str()));
    all.filter(|(_, text)| !text.trim().is_empty()).collect()
}

fn m_title(cx: &WorkspaceContext, query: QueryId) -> String {
    match query {
        QueryId::Partition(id) if cx.workspace[id.table].partitions.len() > 1 => {
            format!("Partition {}", cx.workspace[id].name)
        }
        QueryId::Policy(_) => "Incremental refresh query".into(),
        QueryId::Polling(_) => "Polling query".into(),
        _ => "Query".into(),
    }
}

fn dax_title(cx: &WorkspaceContext, site: DaxSite) -> String {
    let title = match (site.part, site.owner) {
        (DaxPart::RowFilter(index), Object::Role(role)) => {
            return format!(
                "Filter on {}",
                cx.workspace[role].permissions[index as usize].table
            );
        }
        (DaxPart::Calculation(index), Object::Visual(visual)) => {
            &cx.workspace[visual].calculations[index as usize].name
        }
        (DaxPart::FormatString, _) => "Format string",
        (DaxPart::DetailRows, _) => "Detail rows",
        (DaxPart::KpiTarget, _) => "KPI target",
        (DaxPart::KpiStatus, _) => "KPI status",
        (DaxPart::KpiTrend, _) => "KPI trend",
        (DaxPart::Coverage(_), _) => "Data coverage",
        (DaxPart::NoSelection, _) => "With no selection",
        (DaxPart::NoSelectionFormat, _) => "Format with no selection",
        (DaxPart::MultipleSelection, _) => "With several selected",
        (DaxPart::MultipleSelectionFormat, _) => "Format with several selected",
        _ => "Definition",
    };
    title.to_owned()
}

/// A stretch of code that is not plain.
struct Mark {
    span: Span,
    style: TokenStyle,
    target: Option<ObjectId>,
}

impl Mark {
    fn link(cx: &WorkspaceContext, span: Span, target: impl Into<Object>) -> Self {
        Self {
            span,
            style: TokenStyle::Reference,
            target: Some(cx.lineage.graph.id(target)),
        }
    }
}

fn dax_marks(cx: &WorkspaceContext, site: DaxSite, text: &str) -> Vec<Mark> {
    let references = cx
        .lineage
        .dax
        .at(site)
        .into_iter()
        .flat_map(|formula| &formula.references);
    let links = references
        .filter(|found| found.certain)
        .map(|found| Mark::link(cx, found.span, found.target));
    let styled = dax::tokens(text).filter_map(|token| {
        let style = match token.class {
            dax::Class::Comment => TokenStyle::Comment,
            dax::Class::Text => TokenStyle::Text,
            dax::Class::Number => TokenStyle::Number,
            dax::Class::Keyword => TokenStyle::Keyword,
            dax::Class::Function => TokenStyle::Function,
            _ => return None,
        };
        Some(Mark {
            span: token.span,
            style,
            target: None,
        })
    });
    links.chain(styled).collect()
}

fn m_marks(cx: &WorkspaceContext, id: QueryId, text: &str) -> Vec<Mark> {
    let Some((query, tree)) = cx
        .lineage
        .m
        .query(id)
        .and_then(|query| Some((query, query.tree.as_ref()?)))
    else {
        return Vec::new();
    };
    let links = query
        .references
        .iter()
        .map(|found| Mark::link(cx, found.span, found.target));
    let styled = tree.tokens.iter().filter_map(|token| {
        let is_called = text
            .get(token.span.end as usize..)
            .is_some_and(|rest| rest.starts_with('('));
        let style = match token.kind {
            m::TokenKind::Comment => TokenStyle::Comment,
            m::TokenKind::Text => TokenStyle::Text,
            m::TokenKind::Number => TokenStyle::Number,
            m::TokenKind::Keyword => TokenStyle::Keyword,
            m::TokenKind::Name if is_called => TokenStyle::Function,
            _ => return None,
        };
        Some(Mark {
            span: token.span,
            style,
            target: None,
        })
    });
    links.chain(styled).collect()
}

/// The empty lines before the code, which are not shown.
fn blank_start(text: &str) -> &str {
    let blank = &text[..text.len() - text.trim_start().len()];
    &blank[..blank.rfind('\n').map_or(0, |at| at + 1)]
}

/// Cuts `text` at its marks and its line ends. Of marks that overlap, the one that starts or is listed first wins.
fn lines(text: &str, mut marks: Vec<Mark>) -> Vec<Vec<CodeToken>> {
    marks.sort_by_key(|mark| mark.span.start);
    let mut lines = vec![Vec::new()];
    let mut at = blank_start(text).len();
    for Mark {
        span,
        style,
        target,
    } in marks
    {
        if let (Some(before), Some(marked)) =
            (text.get(at..span.start as usize), text.get(span.range()))
        {
            append(&mut lines, before, TokenStyle::Plain, None);
            append(&mut lines, marked, style, target);
            at = span.end as usize;
        }
    }
    append(&mut lines, text[at..].trim_end(), TokenStyle::Plain, None);
    lines
}

fn append(
    lines: &mut Vec<Vec<CodeToken>>,
    text: &str,
    style: TokenStyle,
    target: Option<ObjectId>,
) {
    for (index, piece) in text.split('\n').enumerate() {
        if index > 0 {
            lines.push(Vec::new());
        }
        let text = piece.trim_end_matches('\r').to_owned();
        let Some(line) = lines.last_mut().filter(|_| !text.is_empty()) else {
            continue;
        };
        if line.len() < MOST_TOKENS_IN_A_LINE {
            line.push(CodeToken {
                text,
                style,
                target,
            });
        } else if let Some(rest) = line.get_mut(MOST_TOKENS_IN_A_LINE) {
            rest.text.push_str(&text);
        } else {
            line.push(CodeToken {
                text,
                style: TokenStyle::Plain,
                target: None,
            });
        }
    }
}

//! What the refresh checks share: the sources and queries that a refresh runs, and the rules that temper a finding.

use foldhash::{HashMap, HashSet};

use crate::checks::{Context, Finding, Findings, Need, Severity};
use crate::config::Question;
use crate::lineage::Traversal;
use crate::lineage::m::{Query, Source, SourceCall};
use crate::model::{
    Connection, Gap, GapScope, Object, QueryId, ReportId, SourceId, StorageMode, TableId,
};
use crate::publish::routes::{self, Gateway, Route};
use crate::service::connectors::Trait;
use crate::syntax::m::Tree;
use crate::text::{fold, list};

/// A source that a loaded table depends on.
pub(super) struct Used<'a> {
    pub id: SourceId,
    pub source: &'a Source,
    pub route: Route,
}

impl<'a> Used<'a> {
    pub fn calls(&self) -> impl Iterator<Item = &'a SourceCall> + use<'a> {
        self.source.calls.iter().filter(|call| call.used)
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.source
            .connector
            .is_some_and(|connector| connector.has(wanted))
    }

    /// The same for all that one connector reads from one host.
    pub fn server(&self) -> String {
        let location = &self.source.location;
        format!(
            "{}\n{}",
            self.source.connector_name(),
            location.host().unwrap_or_else(|| fold(&location.address))
        )
    }
}

pub(super) fn sources<'a>(cx: &Context<'a>) -> impl Iterator<Item = Used<'a>> {
    let used = cx.sources().filter(|(_, source)| source.is_used());
    used.map(|(id, source)| Used {
        id,
        source,
        route: routes::route(source, cx.config),
    })
}

/// The used calls that `wanted` accepts, once for each place in the text, with the tables that their source feeds.
pub(super) fn calls<'a>(
    cx: &Context<'a>,
    wanted: impl Fn(&SourceCall) -> bool,
) -> Vec<(&'a SourceCall, &'a [TableId])> {
    let all = cx
        .sources()
        .flat_map(|(_, source)| source.calls.iter().map(|call| (call, &source.tables[..])));
    let mut found: Vec<_> = all.filter(|(call, _)| call.used && wanted(call)).collect();
    found.sort_by_key(|(call, _)| (call.site, std::cmp::Reverse((call.taken, call.resolution))));
    let mut seen = HashSet::default();
    // A refresh policy repeats its table's query.
    found.retain(|(call, _)| {
        seen.insert(call.site.map(|site| {
            (
                site.query.model(),
                cx.workspace.query_name(site.query),
                site.span,
            )
        }))
    });
    found
}

/// The used queries that could be parsed. A table's partitions and policy often repeat one text, which is given once.
pub(super) fn queries<'a>(cx: &Context<'a>) -> impl Iterator<Item = (&'a Query, &'a Tree)> {
    let mut seen = HashSet::default();
    let parsed = cx
        .queries()
        .filter(|query| query.used)
        .filter_map(|query| Some((query, query.tree.as_ref()?)));
    parsed.filter(move |(query, tree)| {
        let is_new = |table| {
            seen.insert((
                table,
                cx.workspace.m(query.id).map(|found| found.text.as_str()),
            ))
        };
        tree.error.is_none() && query.id.table().is_none_or(is_new)
    })
}

/// Each report that is connected live, with its server.
pub(super) fn live_connections<'a>(
    cx: &Context<'a>,
) -> impl Iterator<Item = (ReportId, &'a str, Route)> {
    cx.reports()
        .filter_map(|(id, report)| match &report.connection {
            Connection::Live(live) => Some((
                id,
                live.server.as_str(),
                routes::live_route(live, cx.config),
            )),
            _ => None,
        })
}

/// Sources that one finding covers. Never empty.
pub(super) struct Group<'a> {
    pub key: String,
    pub members: Vec<Used<'a>>,
}

/// In the order of each group's first source.
pub(super) fn grouped<'a>(
    sources: impl Iterator<Item = Used<'a>>,
    key: impl Fn(&Used<'a>) -> String,
) -> Vec<Group<'a>> {
    let (mut groups, mut positions) = (Vec::new(), HashMap::default());
    for found in sources {
        let position = *positions.entry(key(&found)).or_insert_with_key(|key| {
            groups.push(Group {
                key: key.clone(),
                members: Vec::new(),
            });
            groups.len() - 1
        });
        groups[position].members.push(found);
    }
    groups
}

impl<'a> Group<'a> {
    pub fn first(&self) -> &Used<'a> {
        &self.members[0]
    }

    pub fn is_plural(&self) -> bool {
        self.members.len() > 1
    }

    /// "SQL Server source sql01 / shop".
    pub fn names(&self) -> String {
        let source = self.first().source;
        let start = format!(
            "{} source{}",
            source.connector_name(),
            if self.is_plural() { "s" } else { "" }
        );
        if source.location.to_string().is_empty() {
            return start;
        }
        format!(
            "{start} {}",
            list(self.members.iter().map(|found| found.source.name()), 3)
        )
    }

    pub fn tables(&self) -> Vec<TableId> {
        let mut tables: Vec<TableId> = self
            .members
            .iter()
            .flat_map(|found| &found.source.tables)
            .copied()
            .collect();
        tables.sort();
        tables.dedup();
        tables
    }

    pub fn table_names(&self, cx: &Context) -> String {
        list(
            self.tables()
                .into_iter()
                .map(|table| &cx.workspace[table].name),
            3,
        )
    }

    /// What happens if the service cannot reach these sources.
    pub fn consequence(&self, cx: &Context) -> String {
        let names = self.table_names(cx);
        match self.tables().into_iter().any(|table| is_direct(cx, table)) {
            true => format!("Until the service can reach it, visuals on {names} will fail."),
            false => format!("Until the service can reach it, {names} will not refresh."),
        }
    }

    pub fn report<'f>(
        &self,
        cx: &Context,
        out: &'f mut Findings,
        message: String,
    ) -> &'f mut Finding {
        let tables = self.tables();
        let finding = out.add(self.first().id, message).key(&self.key);
        finding
            .also(self.members[1..].iter().map(|found| found.id))
            .also(tables.iter().copied());
        let mut calls = self.members.iter().flat_map(Used::calls);
        if let Some(site) = self.first().calls().find_map(|call| call.site) {
            finding.at(site.query, site.span);
        }
        if !calls.any(|call| call.taken) {
            finding.at_most(Severity::Warning);
        }
        unless_no_refresh(cx, finding, tables)
    }
}

/// "step "Source" of Sales".
pub(super) fn place_of(cx: &Context, call: &SourceCall) -> String {
    let query = cx.label(call.query);
    call.step.as_ref().map_or_else(
        || format!("query {query}"),
        |step| format!("step \"{step}\" of {query}"),
    )
}

pub(super) fn report_call<'f>(
    cx: &Context,
    out: &'f mut Findings,
    call: &SourceCall,
    tables: &[TableId],
    message: String,
) -> &'f mut Finding {
    let finding = out.add(call.query, message).key(format!(
        "{} {}",
        call.function,
        call.step.as_deref().unwrap_or_default()
    ));
    if let Some(site) = call.site {
        finding.at(site.query, site.span);
    }
    if !call.taken {
        finding.at_most(Severity::Warning);
    }
    unless_no_refresh(cx, finding, tables.iter().copied())
}

pub(super) fn report_query<'f>(
    cx: &Context,
    out: &'f mut Findings,
    query: QueryId,
    message: String,
) -> &'f mut Finding {
    let tables: Vec<TableId> = match query.table() {
        Some(table) => vec![table],
        None => {
            let users = cx
                .lineage
                .graph
                .reach(Traversal::DEPENDENT_QUERIES, [query.into()]);
            users.into_iter().filter_map(Object::table).collect()
        }
    };
    unless_no_refresh(cx, out.add(query, message), tables)
}

/// Whether readers' visuals query the table's source.
pub(super) fn is_direct(cx: &Context, table: TableId) -> bool {
    cx.workspace[table]
        .partitions
        .iter()
        .any(|partition| partition.mode != StorageMode::Import)
}

/// A fault that only a refresh would meet is advice if none is planned, and uncertain if the tables are left out of it.
pub(super) fn unless_no_refresh<'f>(
    cx: &Context,
    finding: &'f mut Finding,
    tables: impl IntoIterator<Item = TableId>,
) -> &'f mut Finding {
    let ceiling = |table| match is_direct(cx, table) {
        false if !cx.config.profile.plans_refresh() => Severity::Info,
        false if cx.workspace[table].excluded_from_refresh => Severity::Warning,
        _ => Severity::Error,
    };
    finding.at_most(
        tables
            .into_iter()
            .map(ceiling)
            .max()
            .unwrap_or(Severity::Error),
    )
}

/// Names the gateway question if the profile leaves it open.
pub(super) fn unless_gateway<'f>(cx: &Context, finding: &'f mut Finding) -> &'f mut Finding {
    if cx.config.profile.gateway.is_none() {
        finding.asks(Question::Gateway)
    } else {
        finding
    }
}

/// The gravest finding that a route can support.
pub(super) fn ceiling(route: &Route) -> Severity {
    if route.verified && route.gateway == Gateway::Required {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// For a check that also judges live connections, and so cannot declare that it needs a model.
pub(super) fn note_unread(cx: &Context, out: &mut Findings) {
    let hides_sources = |gap: &Gap| matches!(gap.scope, GapScope::Model | GapScope::Query);
    if let Some(reason) = Need::Model.lacking(cx) {
        out.not_checked(reason);
    } else if cx.gaps().any(hides_sources) {
        out.not_checked("Checked in part: some queries could not be read.");
    }
}

//! Each source with its route, and the list for the gateway's administrator.

use super::ObjectRef;
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output};
use crate::lineage::m::Source;
use crate::model::{Connection, QueryId, Report, ReportId, SourceId};
use crate::output::escape;
use crate::publish::routes::{Cause, Gateway, live_route, route};
use crate::text::count;

#[apply(json_output)]
pub(crate) struct SourcesSlice {
    pub headline: String,
    pub detail: &'static str,
    /// Those that need a gateway first.
    pub sources: Vec<SourceCard>,
    pub csv: String,
}

#[apply(json_output)]
pub(crate) struct SourceCard {
    /// The source, or the report that has this live connection.
    pub object: ObjectRef,
    pub connector: String,
    pub location: String,
    pub gateway: Gateway,
    pub reason: String,
    /// The host, if the user can say or has said whether it needs a gateway.
    pub host: Option<String>,
    pub credentials: Vec<&'static str>,
    pub parameters: Vec<ObjectRef>,
    pub tables: Vec<ObjectRef>,
    pub used: bool,
}

pub(crate) fn sources(cx: &WorkspaceContext) -> SourcesSlice {
    let queried = cx
        .lineage
        .m
        .sources()
        .map(|(id, source)| card(cx, id, source));
    let live = cx
        .workspace
        .reports()
        .filter_map(|(id, report)| live_card(cx, id, report));
    let mut sources: Vec<_> = queried.chain(live).collect();
    sources.sort_by_key(|card| {
        (
            !card.used,
            card.gateway == Gateway::NotRequired,
            card.gateway,
        )
    });
    let is_partial = cx.all_gaps().next().is_some();
    let detail = if is_partial {
        "Part of the files could not be read, so there may be more sources than these."
    } else {
        "Where each query gets its data, and how the service will reach it."
    };
    SourcesSlice {
        headline: headline(&sources),
        detail,
        csv: csv(&sources),
        sources,
    }
}

fn card(cx: &WorkspaceContext, id: SourceId, source: &Source) -> SourceCard {
    let (graph, route) = (&cx.lineage.graph, route(source, cx.config));
    let mut parameters: Vec<_> = source
        .calls
        .iter()
        .flat_map(|call| &call.parameters)
        .copied()
        .collect();
    parameters.sort();
    parameters.dedup();
    SourceCard {
        object: ObjectRef::new(graph, id),
        connector: source.connector_name().to_owned(),
        location: source.location.to_string(),
        host: source.location.host().filter(|host| {
            route.cause == Cause::ProbablyOnPremises || cx.config.needs_gateway(host).is_some()
        }),
        gateway: route.gateway,
        reason: route.reason,
        credentials: route.credentials,
        parameters: ObjectRef::all(graph, parameters.into_iter().map(QueryId::Shared)),
        tables: ObjectRef::all(graph, source.tables.iter().copied()),
        used: source.is_used(),
    }
}

fn live_card(cx: &WorkspaceContext, id: ReportId, report: &Report) -> Option<SourceCard> {
    let Connection::Live(connection) = &report.connection else {
        return None;
    };
    let route = live_route(connection, cx.config);
    let parts = [&connection.server, &connection.database]
        .into_iter()
        .filter(|part| !part.is_empty());
    cx.workspace.model_of(id).is_none().then(|| SourceCard {
        object: ObjectRef::new(&cx.lineage.graph, id),
        connector: format!("Live connection of {}", report.name),
        location: parts.map(String::as_str).collect::<Vec<_>>().join(" / "),
        gateway: route.gateway,
        reason: route.reason,
        credentials: route.credentials,
        host: None,
        parameters: Vec::new(),
        tables: Vec::new(),
        used: true,
    })
}

fn headline(sources: &[SourceCard]) -> String {
    let used = || sources.iter().filter(|card| card.used);
    let with = |gateway| used().filter(|card| card.gateway == gateway).count();
    let all = count(used().count(), "source");
    let need = |n| if n == 1 { "needs" } else { "need" };
    match (
        used().count(),
        with(Gateway::Required),
        with(Gateway::Unknown),
    ) {
        (0, ..) => "No table is loaded from a source".to_owned(),
        (1, 0, 0) => "The service reaches the source directly".to_owned(),
        (1, 1, _) => "The source needs a gateway".to_owned(),
        (1, ..) => "The source may need a gateway".to_owned(),
        (_, 0, 0) => format!("The service reaches all {all} directly"),
        (_, 0, maybe) => format!("{maybe} of {all} may need a gateway"),
        (_, sure, 0) => format!("{sure} of {all} {} a gateway", need(sure)),
        (_, sure, maybe) => format!("{sure} of {all} {} a gateway, and {maybe} may", need(sure)),
    }
}

fn csv(sources: &[SourceCard]) -> String {
    let head = [
        "Connector",
        "Location",
        "Gateway",
        "Reason",
        "Credentials",
        "Tables",
    ]
    .map(String::from);
    let rows = sources.iter().filter(|card| card.used).map(|card| {
        let gateway = match card.gateway {
            Gateway::Required => "Required",
            Gateway::NotRequired => "Not required",
            Gateway::Unknown => "Unknown",
        };
        let tables: Vec<_> = card
            .tables
            .iter()
            .map(|table| table.name.as_str())
            .collect();
        [
            &card.connector,
            &card.location,
            gateway,
            &card.reason,
            &card.credentials.join(", "),
            &tables.join(", "),
        ]
        .map(String::from)
    });
    escape::csv(std::iter::once(head).chain(rows))
}

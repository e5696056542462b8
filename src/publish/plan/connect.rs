//! The steps that reach the sources: connecting, refreshing and querying.

use super::pages::*;
use super::{Endpoint, PlanRow, PlanStep, Planner};
use crate::config::{GatewayKind, Question};
use crate::lineage::Traversal;
use crate::lineage::m::Resolution;
use crate::model::{Object, Page, PageId, Period, StorageMode, Table, TableId};
use crate::publish::routes::Gateway;
use crate::service::connectors::Trait;
use crate::service::facts::{Capacity, FACTS};
use crate::text::{count, thousands};

pub(super) fn route_name(gateway: Gateway) -> &'static str {
    match gateway {
        Gateway::Required => "Gateway",
        Gateway::NotRequired => "Direct",
        Gateway::Unknown => "Not known",
    }
}

fn with_route(endpoints: &[Endpoint], gateway: Gateway) -> usize {
    endpoints
        .iter()
        .filter(|endpoint| endpoint.route.gateway == gateway)
        .count()
}

impl Planner<'_> {
    pub(super) fn connect(self, endpoints: &[Endpoint]) -> PlanStep {
        let checks = [
            "gateway-required",
            "local-file-source",
            "synced-folder-path",
            "source-on-localhost",
            "web-page-needs-gateway",
            "legacy-office-file",
            "script-needs-personal-gateway",
            "personal-gateway-unsupported",
            "custom-connector",
            "cloud-source-via-gateway",
            "secret-in-query",
        ];
        let step = PlanStep::new("Connect", &checks, &[REFRESH, CREATOR_SECURITY]);
        let (required, unknown) = (
            with_route(endpoints, Gateway::Required),
            with_route(endpoints, Gateway::Unknown),
        );
        let sources = count(endpoints.len(), "source");
        let some_of = |some: usize| match endpoints.len() {
            1 => "the only source".to_owned(),
            2 if some == 2 => "both sources".to_owned(),
            all if some == all => format!("all {sources}"),
            _ => format!("{some} of {sources}"),
        };
        let answer = match (required, unknown) {
            _ if endpoints.is_empty() && self.is_partial() => {
                return step.answer("No source was found in what could be read.");
            }
            _ if endpoints.is_empty() => return step.skip("There is no source to connect to."),
            (0, 0) => format!("The service reaches {sources} directly, with no gateway."),
            (0, _) => format!("A gateway may be needed for {}.", some_of(unknown)),
            (_, 0) => format!("A gateway is needed for {}.", some_of(required)),
            _ => format!(
                "A gateway is needed for {required} of {sources}, and perhaps for {unknown} more."
            ),
        };
        let row = |endpoint: &Endpoint| {
            let Endpoint {
                object,
                name,
                connector,
                route,
                tables,
            } = endpoint;
            let credentials = if route.credentials.is_empty() {
                "Not known".into()
            } else {
                route.credentials.join(", ")
            };
            let cells = [
                name,
                connector,
                route_name(route.gateway),
                &route.reason,
                &credentials,
                &self.names(tables.iter().copied(), 6),
            ];
            PlanRow {
                object: Some(self.lineage.graph.id(*object)),
                ..PlanRow::plain(cells)
            }
        };
        step.answer(answer)
            .fact("Credentials and privacy levels are not in the file. They are entered in the service, or on the gateway.")
            .fact_if(required > 1, "A model uses one gateway for all its sources that need one.")
            .table("Sources", &["Source", "Connector", "Route", "Why", "Credentials it accepts", "Tables"], endpoints.iter().map(row))
            .asks(if required + unknown > 0 { &[Question::Gateway] } else { &[] })
    }

    /// Whether a source feeds rows that the model stores.
    pub(super) fn is_imported(self, endpoint: &Endpoint) -> bool {
        endpoint
            .tables
            .iter()
            .any(|table| self.workspace[*table].is_cached())
    }

    /// Whether visuals send their queries to it.
    pub(super) fn is_queried(self, endpoint: &Endpoint) -> bool {
        endpoint.tables.is_empty()
            || endpoint
                .tables
                .iter()
                .any(|table| self.workspace[*table].mode() != Some(StorageMode::Import))
    }

    pub(super) fn refresh(self, endpoints: &[Endpoint]) -> PlanStep {
        let checks = [
            "dynamic-data-source",
            "refresh-frequency-over-limit",
            "connector-unsupported",
            "query-reference-missing",
            "query-column-missing",
            "privacy-levels-ignored",
            "firewall-source-feeds-source",
            "utc-clock",
            "incremental-setup-invalid",
            "incremental-boundary-overlap",
            "incremental-filter-not-folding",
            "incremental-policy-missing",
        ];
        let step = PlanStep::new("Refresh", &checks, &[SCHEDULE, REFRESH, INCREMENTAL]);
        let imported: Vec<&Endpoint> = endpoints
            .iter()
            .filter(|endpoint| self.is_imported(endpoint))
            .collect();
        if let Some(answer) =
            self.without_model("Refresh belongs to the model that the report reads.")
        {
            return step.skip(answer);
        } else if imported.is_empty() && self.is_partial() {
            return step.answer(
                "Whether it can refresh is not known, because some of it could not be read.",
            );
        } else if imported.is_empty() {
            return step
                .skip("No table stores rows from a source, so there is nothing to refresh.");
        } else if !self.profile().plans_refresh() {
            return step.skip(
                "No refresh is planned, so readers see the data as it was when you published.",
            );
        }
        let limits = |capacity: Capacity| {
            format!(
                "{} times a day, for up to {} hours each",
                capacity.refreshes_per_day(),
                capacity.refresh_hours()
            )
        };
        let capacity = self.profile().capacity;
        let policy = |(id, table): (TableId, &Table)| {
            let period = |period: &Period| {
                count(
                    usize::try_from(period.count).unwrap_or_default(),
                    &period.unit,
                )
            };
            table.refresh_policy.as_ref().map(|policy| {
                self.row(
                    id,
                    [period(&policy.rolling_window), period(&policy.incremental)],
                )
            })
        };
        step.answer(self.can_refresh(&imported))
            .fact("Publishing sets no schedule. The model's owner has to switch one on.")
            .fact(match capacity {
                Some(capacity) => format!("On {capacity} it can be scheduled {}.", limits(capacity)),
                None => format!(
                    "On shared capacity it can be scheduled {}. Elsewhere it is {}.",
                    limits(Capacity::Shared),
                    limits(Capacity::Ppu)
                ),
            })
            .fact_if(
                capacity == Some(Capacity::Shared),
                format!(
                    "One refresh may read {} GB of uncompressed data.",
                    FACTS.shared_refresh_data_gb.value
                ),
            )
            .fact(format!(
                "The schedule stops after {} failures in a row, and pauses after {} months without a viewer.",
                FACTS.failures_before_schedule_stops.value, FACTS.idle_months_before_schedule_pauses.value
            ))
            .table("Incremental refresh", &["Table", "Keeps", "Reloads"], self.tables().filter_map(policy))
            .asks(&[Question::RefreshesPerDay, Question::Capacity])
    }

    fn can_refresh(self, imported: &[&Endpoint]) -> String {
        let sources = imported.iter().filter_map(|endpoint| {
            if let Object::Source(id) = endpoint.object {
                Some(&self.lineage.m[id])
            } else {
                None
            }
        });
        let is_dynamic = sources
            .clone()
            .flat_map(|source| &source.calls)
            .any(|call| call.used && call.resolution >= Resolution::FromRow);
        let stuck = sources.clone().find(|source| {
            source
                .connector
                .is_some_and(|connector| connector.has(Trait::NotRefreshable))
        });
        let needs = |gateway| {
            imported
                .iter()
                .any(|endpoint| endpoint.route.gateway == gateway)
        };
        match stuck {
            Some(source) => format!(
                "It cannot refresh: the service does not refresh {} sources.",
                source.connector_name()
            ),
            None if is_dynamic => {
                "It cannot refresh as it is: the address of a source is known only once its query runs."
                    .into()
            }
            None if !self.lineage.m.missing_columns.is_empty() => {
                "It cannot refresh as it is: a query lacks a column that is asked of it.".into()
            }
            None if !needs(Gateway::Required) && needs(Gateway::Unknown) => {
                "Before it can refresh, it needs credentials, and perhaps a gateway.".into()
            }
            None if !needs(Gateway::Required) => {
                "Before it can refresh, it needs credentials for each source.".into()
            }
            None if self.profile().gateway == Some(GatewayKind::None) => {
                "It cannot refresh: it needs a gateway, and there is none.".into()
            }
            None => "Before it can refresh, it needs a gateway and credentials.".into(),
        }
    }

    pub(super) fn query(self) -> PlanStep {
        let ws = self.workspace;
        let checks = [
            "page-too-many-visuals",
            "visual-heavy-query",
            "directquery-shared-identity",
            "page-refresh-overridden",
        ];
        let step = PlanStep::new("Query", &checks, &[MODES, DIRECT_QUERY]);
        if ws.reports.is_empty() {
            return step.skip("No report is open.");
        }
        let direct = self.tables().filter(|(_, table)| {
            table
                .partitions
                .iter()
                .any(|partition| partition.mode == StorageMode::DirectQuery)
        });
        let fields = direct.flat_map(|(table, _)| {
            ws.columns(table)
                .map(|(column, _)| column.into())
                .chain([table.into()])
        });
        let at_source = self
            .lineage
            .graph
            .reach(Traversal::TOUCHING_QUERIES, fields);
        let counts = |page: PageId| {
            let querying = ws
                .visuals(page)
                .filter(|(_, visual)| visual.runs_query() && !visual.hidden);
            (
                querying.clone().count(),
                querying
                    .filter(|(visual, _)| at_source.contains(&(*visual).into()))
                    .count(),
            )
        };
        let direct_pages = ws
            .all_pages()
            .filter(|(page, _)| counts(*page).1 > 0)
            .count();
        let row = |(page, _): (PageId, &Page)| {
            let (querying, direct) = counts(page);
            let direct = if ws.model_of(page.report).is_some() {
                direct.to_string()
            } else {
                "not known".into()
            };
            self.row(page, [querying.to_string(), direct])
        };
        let memory = match self.profile().capacity {
            Some(Capacity::Sku(_, size)) => format!(" and {} GB of memory", size.query_gb),
            _ => String::new(),
        };
        step.answer(match direct_pages {
            0 if ws.models.is_empty() => "Each click sends the queries of the page's visuals to a model that is not open here.".into(),
            0 if self.has_mode(StorageMode::DirectLake) => "Each click queries the model, which reads its Direct Lake tables from OneLake.".into(),
            0 => "Each click queries the model's stored rows, and no page queries a source.".into(),
            _ => format!("Each click queries the model, and on {} it also queries the source.", count(direct_pages, "page")),
        })
        .fact(format!("A visual's query may take {} seconds{memory}.", FACTS.visual_seconds.value))
        .fact_if(
            direct_pages > 0,
            format!(
                "A query of the source may return {} rows. Everyone reads it as one account, unless single sign-on is on.",
                thousands(FACTS.direct_query_rows.value)
            ),
        )
        .cites("Query limits", &FACTS.visual_seconds)
.table("Pages", &["Page", "Visuals that query", "Of those, to the source"], ws.all_pages().map(row))
    }
}

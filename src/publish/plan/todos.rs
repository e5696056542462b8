//! What the file cannot do for its author.

use super::pages::*;
use super::{Endpoint, PlanTodo, Planner};
use crate::config::{Audience, Sharing, WorkspaceKind};
use crate::model::{Model, ModelId, QueryId, RoleId};
use crate::privacy::sensitive::Sensitive;
use crate::publish::routes::Gateway;
use crate::service::facts::{Capacity, FACTS, GB};
use crate::text::{count, list};

fn todo(
    id: &'static str,
    title: &'static str,
    detail: impl Into<String>,
    pages: &[DocsPage],
) -> PlanTodo {
    PlanTodo {
        id,
        title,
        detail: detail.into(),
        urgent: false,
        objects: Vec::new(),
        sources: links(pages),
    }
}

impl Planner<'_> {
    pub(super) fn todos(self, endpoints: &[Endpoint]) -> Vec<PlanTodo> {
        // A source that only fills stored tables matters only if they are to be refreshed.
        let needed: Vec<&Endpoint> = endpoints
            .iter()
            .filter(|endpoint| self.profile().plans_refresh() || self.is_queried(endpoint))
            .collect();
        let refreshes = self.profile().plans_refresh()
            && endpoints.iter().any(|endpoint| self.is_imported(endpoint));
        [
            self.credentials(&needed),
            self.gateway(&needed),
            refreshes.then(schedule),
            self.large_storage(),
            self.role_members(),
            self.workspace_roles(),
            self.sharing(),
            self.app(),
            self.after_overwrite(),
            Some(todo(
                "T10",
                "Keep this file, and edit in one place",
                KEEP_THE_FILE,
                &[PUBLISH, HISTORY],
            )),
            self.endorse(),
            refreshes.then(|| todo("T12", "Agree who takes over", TAKE_OVER, &[REFRESH])),
            (self.config.has_pipeline() == Some(true))
                .then(|| todo("T13", "Set up each stage", EACH_STAGE, &[PIPELINES, RULES])),
            (self.profile().exports == Some(true)).then(exports),
            self.audit(),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// A to-do about some sources. It is urgent if visuals query one of them.
    fn about(self, endpoints: &[&Endpoint], todo: PlanTodo) -> Option<PlanTodo> {
        (!endpoints.is_empty()).then(|| PlanTodo {
            urgent: endpoints.iter().any(|endpoint| self.is_queried(endpoint)),
            objects: endpoints
                .iter()
                .map(|endpoint| self.lineage.graph.id(endpoint.object))
                .collect(),
            ..todo
        })
    }

    fn credentials(self, endpoints: &[&Endpoint]) -> Option<PlanTodo> {
        let until = if endpoints.iter().any(|endpoint| self.is_queried(endpoint)) {
            "visuals show errors"
        } else {
            "it cannot refresh"
        };
        let detail = format!(
            "In the model's settings, sign in to {} and set privacy levels. Until then, {until}.",
            count(endpoints.len(), "source")
        );
        self.about(
            endpoints,
            todo("T1", "Enter credentials", detail, &[CREATOR_SECURITY]),
        )
    }

    fn gateway(self, endpoints: &[&Endpoint]) -> Option<PlanTodo> {
        let behind: Vec<&Endpoint> = endpoints
            .iter()
            .copied()
            .filter(|endpoint| endpoint.route.gateway != Gateway::NotRequired)
            .collect();
        let sentence = |gateway, opening: &str| {
            let names = list(
                behind
                    .iter()
                    .filter(|endpoint| endpoint.route.gateway == gateway)
                    .map(|endpoint| &endpoint.name),
                3,
            );
            (!names.is_empty()).then(|| format!("{opening} {names}."))
        };
        let sentences = [
            sentence(Gateway::Required, "Ask the gateway's admin to add"),
            sentence(Gateway::Unknown, "Find out whether a gateway is needed for"),
            Some("Then map each in the model's settings.".to_owned()),
        ];
        let detail = sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        self.about(
            &behind,
            todo("T2", "Map sources to the gateway", detail, &[REFRESH]),
        )
    }

    fn large_storage(self) -> Option<PlanTodo> {
        let advised = FACTS.large_storage_advised_gb.value;
        let may_outgrow = |(id, model): (ModelId, &Model)| {
            model
                .tables
                .iter()
                .any(|table| table.refresh_policy.is_some())
                || self
                    .stored_bytes(id)
                    .is_some_and(|size| size > advised * GB / 2)
        };
        let detail = format!(
            "Do it before the first refresh if the model may grow past {advised} GB. Past {} GB it is required.",
            FACTS.large_storage_required_gb.value
        );
        let has_capacity = self
            .profile()
            .capacity
            .is_some_and(|capacity| capacity != Capacity::Shared);
        (has_capacity && self.workspace.models().any(may_outgrow)).then(|| {
            todo(
                "T4",
                "Switch on large model storage",
                detail,
                &[LARGE_MODELS],
            )
        })
    }

    fn role_members(self) -> Option<PlanTodo> {
        let roles: Vec<RoleId> = self.roles().map(|(role, _)| role).collect();
        let detail = format!(
            "Add security groups to {}, then test as each role. Microsoft 365 groups cannot be members.",
            self.names(roles.clone(), 5)
        );
        (!roles.is_empty()).then(|| PlanTodo {
            urgent: self.profile().has_audience() != Some(false) && !self.overwrites(),
            objects: roles
                .into_iter()
                .map(|role| self.lineage.graph.id(role))
                .collect(),
            ..todo("T5", "Add members to each role", detail, &[RLS])
        })
    }

    fn workspace_roles(self) -> Option<PlanTodo> {
        let detail = "Give roles to groups, not to people. Readers get Viewer, or only the app.";
        let profile = self.profile();
        let is_shared = profile
            .workspace
            .map_or(profile.has_audience() != Some(false), |kind| {
                kind == WorkspaceKind::Shared
            });
        is_shared.then(|| {
            todo(
                "T6",
                "Review the workspace's roles",
                detail,
                &[WORKSPACE_ROLES],
            )
        })
    }

    fn sharing(self) -> Option<PlanTodo> {
        let detail = match self.profile().audience {
            Some(Audience::OnlyMe) => return None,
            Some(Audience::PublicWeb) => {
                "Create the embed code only when you are sure that everything in the model may be public."
            }
            _ => "Choose a link, an app or a workspace role, and check who gets Reshare and Build.",
        };
        Some(todo("T7", "Share it", detail, &[SHARE, WAYS]))
    }

    fn app(self) -> Option<PlanTodo> {
        let detail = "Its readers see changes to the report only after that. A deployment does not update it.";
        (self.profile().sharing == Some(Sharing::App))
            .then(|| todo("T8", "Publish or update the app", detail, &[PIPELINES]))
    }

    fn overwrites(self) -> bool {
        self.baseline.is_some() || self.profile().overwrite == Some(true)
    }

    fn after_overwrite(self) -> Option<PlanTodo> {
        let parameters = self.names(
            self.lineage
                .m
                .parameters
                .iter()
                .map(|parameter| QueryId::Shared(parameter.id)),
            5,
        );
        let check = if parameters.is_empty() {
            parameters
        } else {
            format!("Check {parameters}: the file's values go up. ")
        };
        let detail = format!(
            "{check}Run the service's impact analysis, and tell the owners of what depends on this."
        );
        self.overwrites().then(|| {
            todo(
                "T9",
                "Check what the overwrite changed",
                detail,
                &[PARAMETERS, IMPACT],
            )
        })
    }

    fn endorse(self) -> Option<PlanTodo> {
        let is_built_on =
            |(model, _): (ModelId, &Model)| self.workspace.reports_of(model).count() != 1;
        let detail = "Others will build on it: promote it, or ask a reviewer to certify it.";
        self.workspace
            .models()
            .any(is_built_on)
            .then(|| todo("T11", "Endorse the model", detail, &[ENDORSE]))
    }

    fn audit(self) -> Option<PlanTodo> {
        let mut columns = self.tables().flat_map(|(_, table)| &table.columns);
        let is_regulated = self
            .workspace
            .inputs
            .iter()
            .any(|input| input.label.is_some())
            || columns.any(|column| Sensitive::of(column).is_some_and(|kind| !kind.is_contact()));
        let detail =
            "The data may be regulated. Ask an admin how to see who viewed or exported it.";
        is_regulated.then(|| todo("T15", "Find the audit log", detail, &[AUDIT]))
    }
}

const KEEP_THE_FILE: &str = "It is your way back. Edits made in the service never reach it, and the next publish replaces them.";
const TAKE_OVER: &str = "Refresh runs on the owner's credentials, so it stops when they leave or their password expires.";
const EACH_STAGE: &str = "In each stage, set the rules, credentials, gateway, schedule and role members. Agree who approves a \
    deployment, and automate it through the API if you need to.";

fn schedule() -> PlanTodo {
    todo(
        "T3",
        "Refresh once, then set the schedule",
        "Look at the refresh history after the first scheduled run.",
        &[SCHEDULE],
    )
}

fn exports() -> PlanTodo {
    let detail = format!(
        "An export stops at {} pages or {} MB, and shows a table only as far as it fits.",
        FACTS.export_pages.value, FACTS.export_mb.value
    );
    todo(
        "T14",
        "Use a paginated report for long printouts",
        detail,
        &[PDF],
    )
}

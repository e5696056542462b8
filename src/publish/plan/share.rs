//! The steps about people: roles, labels and sharing.

use super::pages::*;
use super::{PlanRow, PlanStep, Planner};
use crate::config::{Audience, Question, Sharing, WorkspaceRole};
use crate::model::{ColumnId, Object, TableId};
use crate::publish::exposure::{self, ExposedTable};
use crate::publish::roles::{self, RoleReach, TableAccess};
use crate::service::facts::Capacity;
use crate::text::{count, list};

impl Planner<'_> {
    pub(super) fn secure(self) -> PlanStep {
        let checks = [
            "rls-members-needed",
            "rls-bypassed-by-editors",
            "rls-role-unfiltered",
            "rls-filter-goes-nowhere",
            "rls-table-unprotected",
            "rls-calculated-table-copy",
            "rls-fails-open",
            "rls-username-format",
            "rls-unsupported-combination",
            "rls-userelationship",
            "user-filter-without-rls",
            "ols-breaks-visual",
            "ols-rls-split-roles",
        ];
        let step = PlanStep::new("Secure", &checks, &[RLS, PERMISSIONS]);
        if let Some(answer) =
            self.without_model("Security roles belong to the model that the report reads.")
        {
            return step.skip(answer);
        }
        let reaches = self
            .workspace
            .models()
            .flat_map(|(model, _)| roles::of_model(self.workspace, self.lineage, model));
        let rows: Vec<PlanRow> = reaches.map(|reach| self.role_row(&reach)).collect();
        if rows.is_empty() && self.workspace.models.iter().any(|model| model.partial) {
            return step.answer("No role was found in what could be read.");
        } else if rows.is_empty() {
            return step.skip("There are no security roles, so every reader sees all the data.");
        }
        let editors = self.profile().audience_role.filter(|role| role.can_edit());
        step.answer(format!(
            "{} will apply from the moment you publish, and a viewer who is in no role gets no data.",
            count(rows.len(), "role")
        ))
        .fact("Members are added in the service. Someone in several roles sees all that any of them allows.")
        .fact(roles::BYPASS)
        .facts(
            editors.map(|role| {
                format!("Your readers have the {role} role, so no security role applies to them.")
            }),
        )
        .table(
            "What each role lets its members see",
            &["Role", "Filtered", "Reached through relationships", "Left open", "Hidden"],
            rows,
        )
        .asks(&[Question::AudienceRole])
    }

    fn role_row(self, reach: &RoleReach) -> PlanRow {
        const MOST: usize = 8;
        let with = |access| {
            let tables = reach.tables().filter(move |(table, found)| {
                found.access() == access && !self.workspace[*table].is_auto_date()
            });
            tables.map(|(table, _)| Object::from(table))
        };
        let hidden_columns = reach
            .tables()
            .flat_map(|(_, found)| found.hidden_columns.iter().copied().map(Object::from));
        let [filtered, open] =
            [TableAccess::Filtered, TableAccess::Open].map(|access| self.names(with(access), MOST));
        let hops = with(TableAccess::Reached).filter_map(|table| reach[table.table()?].via);
        let name = |table: TableId| &self.workspace[table].name;
        let reached = list(
            hops.map(|hop| format!("{} (from {})", name(hop.to), name(hop.from))),
            MOST,
        );
        self.row(
            reach.role,
            [
                filtered,
                reached,
                open,
                self.names(with(TableAccess::Hidden).chain(hidden_columns), MOST),
            ],
        )
    }

    pub(super) fn label(self) -> PlanStep {
        let mut labels: Vec<&str> = self
            .workspace
            .inputs
            .iter()
            .filter_map(|input| input.label.as_deref())
            .collect();
        labels.sort();
        labels.dedup();
        let custom = self
            .workspace
            .reports
            .iter()
            .map(|report| report.custom_visuals.len())
            .sum();
        let answer = match (&labels[..], self.profile().labels_required) {
            ([], Some(true)) => {
                "No sensitivity label was found, and your tenant requires one.".to_owned()
            }
            ([], _) => {
                "No sensitivity label was found. The tenant may apply a default one.".to_owned()
            }
            _ => format!(
                "The file's sensitivity label, {}, goes onto both the model and the report.",
                list(&labels, 3)
            ),
        };
        PlanStep::new(
            "Label",
            &["label-missing", "label-encrypts-file", "custom-visual-may-be-blocked"],
            &[LABELS],
        )
        .answer(answer)
        .fact_if(
            !labels.is_empty(),
            "In the service a label does not by itself restrict access. It protects exports, except CSV.",
        )
        .fact_if(
            custom > 0,
            format!("The report registers {}, which the tenant may block.", count(custom, "custom visual")),
        )
        .asks(&[Question::LabelsRequired])
        .asks(if custom > 0 { &[Question::CustomVisuals] } else { &[] })
    }

    pub(super) fn share(self) -> PlanStep {
        let checks = [
            "audience-needs-licence",
            "hidden-is-not-secure",
            "public-web-exposes-model",
            "public-web-unsupported",
            "sensitive-column-exposed",
            "sensitive-values-exposed",
            "data-values-in-definition",
            "export-underlying-data",
        ];
        let profile = self.profile();
        let is_public = profile.audience == Some(Audience::PublicWeb);
        let step = PlanStep::new(
            "Share",
            &checks,
            &[if is_public { WEB } else { SHARE }, WAYS, LICENCES],
        );
        let readers = match profile.audience {
            Some(Audience::OnlyMe) => {
                return step.skip(
                    "It is only for you, but anyone with a role in the workspace can open it.",
                );
            }
            Some(Audience::PublicWeb) => "Anyone on the internet, with no sign-in,",
            _ => "Anyone who can open the report",
        };
        let tables: Vec<ExposedTable> = self
            .workspace
            .models()
            .flat_map(|(model, _)| exposure::of_model(self.workspace, self.lineage, model))
            .collect();
        let unshown: usize = tables.iter().map(|table| table.unshown.len()).sum();
        let beyond = if unshown == 0 || self.workspace.reports.is_empty() {
            String::new()
        } else {
            format!(
                ", including {} that no visual shows",
                count(unshown, "column")
            )
        };
        let row = |found: &ExposedTable| {
            let field_names = |columns: &mut dyn Iterator<Item = ColumnId>| {
                list(columns.map(|column| &self.workspace[column].name), 6)
            };
            let sensitive = field_names(&mut found.sensitive.iter().map(|(column, _)| *column));
            self.row(
                found.table,
                [
                    found.shown.len().to_string(),
                    field_names(&mut found.unshown.iter().copied()),
                    sensitive,
                ],
            )
        };
        let has_account = !matches!(
            profile.audience,
            Some(Audience::PublicWeb | Audience::Customers)
        );
        step.answer(format!("{readers} can query the whole model{beyond}."))
            .fact(if self.roles().next().is_some() {
                "Only the security roles narrow that. Hiding a page, table or column does not."
            } else {
                "Hiding a page, table or column does not narrow that. Only security roles do."
            })
            .fact(self.viewer_licence())
            .fact_if(has_account, way_in(profile.sharing, profile.audience_role))
            .fact_if(
                has_account,
                "Build permission adds new reports, Analyze in Excel and export of the underlying data.",
            )
            .table(
                "What readers can reach",
                &["Table", "Columns in visuals", "Columns in no visual", "Named like personal data"],
                tables.iter().map(row),
            )
            .asks(&[Question::Audience])
            .asks(if has_account {
                &[Question::Sharing, Question::AudienceLicence, Question::Capacity]
            } else {
                &[]
            })
    }

    fn viewer_licence(self) -> String {
        match (self.profile().audience, self.profile().capacity) {
            (Some(Audience::PublicWeb), _) => {
                "Readers need no licence. An admin must allow Publish to web.".into()
            }
            (Some(Audience::Customers), _) => {
                "Your customers need no licence, but the workspace needs a capacity.".into()
            }
            (_, Some(Capacity::Ppu)) => "Every reader needs a Premium Per User licence.".into(),
            (_, Some(capacity)) => match capacity.free_viewers() {
                Some(true) => {
                    format!("On {capacity}, readers with the Viewer role need only a Free licence.")
                }
                Some(false) => format!("On {capacity}, every reader needs Pro or Premium Per User."),
                None => format!("Ask your admin which licence readers need on {capacity}."),
            },
            (_, None) => {
                "Every reader needs Pro or Premium Per User, except on F64 or above, or a P capacity.".into()
            }
        }
    }
}

fn way_in(sharing: Option<Sharing>, role: Option<WorkspaceRole>) -> &'static str {
    match sharing {
        _ if role.is_some_and(WorkspaceRole::can_edit) => {
            "With their workspace role, readers can also edit the model and build on it."
        }
        Some(Sharing::App) => {
            "An app keeps readers out of the workspace, and has to be updated after the report changes."
        }
        Some(Sharing::Link) => {
            "By default a link lets its readers share it on, and does not give them Build."
        }
        Some(Sharing::Workspace) => {
            "A workspace role opens everything in the workspace, not only this report."
        }
        Some(Sharing::Embed) => {
            "Teams, SharePoint and secure embeds let in only people who already have access."
        }
        None => "Sharing a report, by link or by app, gives Read on its model.",
    }
}

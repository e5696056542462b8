//! The pages of Microsoft's documentation that the plan rests on.

use super::PlanLink;
use crate::service::facts::learn;

/// A title and a path.
pub(super) type DocsPage = (&'static str, &'static str);

pub(super) fn links(pages: &[DocsPage]) -> Vec<PlanLink> {
    pages
        .iter()
        .map(|(title, path)| PlanLink {
            title,
            url: learn(path),
        })
        .collect()
}

pub(super) const AUDIT: DocsPage = ("The audit log", "fabric/admin/track-user-activities");
pub(super) const CAPACITIES: DocsPage = (
    "Capacities",
    "fabric/enterprise/powerbi/service-premium-what-is",
);
pub(super) const CREATOR_SECURITY: DocsPage = (
    "Security for content creators",
    "power-bi/guidance/powerbi-implementation-planning-security-content-creator-planning",
);
pub(super) const DIRECT_QUERY: DocsPage = (
    "DirectQuery",
    "power-bi/connect-data/desktop-use-directquery",
);
pub(super) const ENDORSE: DocsPage = ("Endorsement", "fabric/governance/endorsement-overview");
pub(super) const HISTORY: DocsPage = (
    "Version history",
    "power-bi/transform-model/service-semantic-model-version-history",
);
pub(super) const IMPACT: DocsPage = ("Impact analysis", "fabric/governance/impact-analysis");
pub(super) const INCREMENTAL: DocsPage = (
    "Incremental refresh",
    "power-bi/connect-data/incremental-refresh-overview",
);
pub(super) const LABELS: DocsPage = (
    "Sensitivity labels",
    "fabric/enterprise/powerbi/service-security-sensitivity-label-overview",
);
pub(super) const LARGE_MODELS: DocsPage = (
    "Large semantic models",
    "fabric/enterprise/powerbi/service-premium-large-models",
);
pub(super) const LICENCES: DocsPage = ("Licences", "fabric/enterprise/licenses");
pub(super) const LIVE: DocsPage = (
    "Live connections",
    "power-bi/connect-data/desktop-report-lifecycle-datasets",
);
pub(super) const MODES: DocsPage = (
    "Storage modes",
    "power-bi/connect-data/service-dataset-modes-understand",
);
pub(super) const PARAMETERS: DocsPage = (
    "Parameters in the service",
    "power-bi/connect-data/service-parameters",
);
pub(super) const PDF: DocsPage = ("Export to PDF", "power-bi/collaborate-share/end-user-pdf");
pub(super) const PERMISSIONS: DocsPage = (
    "Model permissions",
    "power-bi/connect-data/service-datasets-permissions",
);
pub(super) const PIPELINES: DocsPage = (
    "Deployment pipelines",
    "fabric/cicd/deployment-pipelines/understand-the-deployment-process",
);
pub(super) const PROJECTS: DocsPage = (
    "Power BI projects",
    "power-bi/developer/projects/projects-overview",
);
pub(super) const PUBLISH: DocsPage = (
    "Publish from Desktop",
    "power-bi/create-reports/desktop-upload-desktop-files",
);
pub(super) const REFRESH: DocsPage = ("Data refresh", "power-bi/connect-data/refresh-data");
pub(super) const RLS: DocsPage = (
    "Row-level security",
    "fabric/security/service-admin-row-level-security",
);
pub(super) const RULES: DocsPage = (
    "Deployment rules",
    "fabric/cicd/deployment-pipelines/create-rules",
);
pub(super) const SCHEDULE: DocsPage = (
    "Scheduled refresh",
    "power-bi/connect-data/refresh-scheduled-refresh",
);
pub(super) const SHARE: DocsPage = (
    "Sharing reports",
    "power-bi/collaborate-share/service-share-dashboards",
);
pub(super) const STORAGE: DocsPage = (
    "Storage limits",
    "power-bi/admin/service-admin-manage-your-data-storage-in-power-bi",
);
pub(super) const WAYS: DocsPage = (
    "Ways to share",
    "power-bi/collaborate-share/service-how-to-collaborate-distribute-dashboards-reports",
);
pub(super) const WEB: DocsPage = (
    "Publish to web",
    "power-bi/collaborate-share/service-publish-to-web",
);
pub(super) const WORKSPACE_ROLES: DocsPage = (
    "Workspace roles",
    "power-bi/collaborate-share/service-roles-new-workspaces",
);

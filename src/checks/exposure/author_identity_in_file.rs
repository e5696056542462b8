use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::lineage::m::Query;
use crate::model::{Draft, Language, QueryId};
use crate::syntax::dax;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "author-identity-in-file",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Queries],
    title: "A path names its author",
    finds: "A Windows profile path or a personal OneDrive address in a query or a saved DAX query, \
        when people outside the organisation will read the report.",
    why: "It gives away a user name to anyone who gets the file or its definition.",
    fix: "Move the source to a shared location, and delete saved queries that name the old one.",
    sources: &["https://learn.microsoft.com/power-bi/collaborate-share/service-share-dashboards"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (id, input) in cx.inputs() {
        let queries: Vec<QueryId> = cx
            .queries()
            .filter(|query| {
                cx.workspace.input_of(query.id.into()) == Some(id) && query_names_a_person(query)
            })
            .map(|query| query.id)
            .collect();
        let drafts = input
            .drafts
            .iter()
            .filter(|draft| draft_names_a_person(draft));

        let mut places: Vec<String> = queries.iter().map(|query| cx.label(*query)).collect();
        places.extend(drafts.map(|draft| draft.name.clone()));
        if places.is_empty() {
            continue;
        }

        let audience = out.answer(Question::Audience, cx.config.profile.audience);
        if audience.is_some_and(|audience| audience.is_external()) {
            let message = format!(
                "In {}, someone's personal folder is named by {}.",
                input.name,
                list(places, 4)
            );
            out.add_for_input(id, message).also(queries);
        }
    }
}

fn query_names_a_person(query: &Query) -> bool {
    let Some(tree) = &query.tree else {
        return false;
    };
    tree.nodes()
        .filter_map(|(node, _)| tree.text(node))
        .any(names_a_person)
}

/// A saved DAX query is a whole statement, which has no tree, so its string tokens are read.
fn draft_names_a_person(draft: &Draft) -> bool {
    let text = &draft.expression.text;
    draft.language == Language::Dax
        && dax::tokens(text)
            .any(|token| token.class == dax::Class::Text && names_a_person(&token.value(text)))
}

/// Whether a path is in someone's Windows profile or personal OneDrive.
fn names_a_person(text: &str) -> bool {
    let path = text.to_lowercase().replace('\\', "/");
    let user = path
        .split_once(":/users/")
        .and_then(|(_, rest)| rest.split('/').next());
    user.is_some_and(|user| !matches!(user, "" | "public" | "default" | "all users"))
        || path.contains("-my.sharepoint.com/personal/")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn reading(path: &str, audience: &str) -> Fixture {
        Fixture::new()
            .query(
                "Budget",
                &format!("Csv.Document(File.Contents(\"{path}\"))"),
            )
            .profile(&format!("audience = '{audience}'"))
    }

    #[test]
    fn a_profile_path_matters_only_to_outsiders() {
        reading(r"C:\Users\sam\budget.csv", "guests").assert_fires(
            &CHECK,
            Severity::Info,
            "Budget",
        );
        reading(r"C:\Users\sam\budget.csv", "colleagues").assert_silent(&CHECK);
    }

    #[test]
    fn the_public_profile_names_nobody() {
        reading(r"C:\Users\Public\budget.csv", "guests").assert_silent(&CHECK);
    }
}

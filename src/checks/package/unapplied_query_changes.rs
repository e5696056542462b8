use foldhash::HashMap;

use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Draft, InputId, QueryId};
use crate::syntax::m::tokens;
use crate::text::{count, list};

pub(super) const CHECK: Check = Check {
    id: "unapplied-query-changes",
    severity: Severity::Warning,
    needs: &[Need::Queries],
    title: "Query changes not applied",
    finds: "Edits in Power Query that were saved with the file but never applied to the model.",
    why: "The service gets the queries as they were last applied, which is not what the editor \
        shows. The other checks read the applied text too.",
    fix: "Open the file in Power BI Desktop and choose Apply changes or Discard changes.",
    sources: &["https://github.com/microsoft/json-schemas/tree/main/fabric/item"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    let drafts = &cx.workspace[InputId(model.input)].unapplied_queries;
    if drafts.is_empty() {
        return;
    }

    let mut applied: HashMap<&str, Vec<QueryId>> = HashMap::default();
    for (query, _) in cx.workspace.queries(id) {
        applied
            .entry(cx.workspace.query_name(query))
            .or_default()
            .push(query);
    }

    let mut names = Vec::new();
    let mut edited = Vec::new();
    for draft in drafts {
        match applied.get(draft.name.as_str()) {
            Some(queries) if differs_from_all(cx, draft, queries) => {
                names.push(&draft.name);
                edited.push(queries[0]);
            }
            // It is a new query, unless it is in a part of the model that was not read.
            None if !model.partial => names.push(&draft.name),
            _ => {}
        }
    }

    if !names.is_empty() {
        let message = format!(
            "{} holds unapplied changes to {}: {}.",
            model.name,
            count(names.len(), "query"),
            list(&names, 5)
        );
        out.add(id, message).also(edited);
    }
}

/// Whether some of the queries have M, and none has the draft's.
fn differs_from_all(cx: &Context, draft: &Draft, queries: &[QueryId]) -> bool {
    let applied: Vec<_> = queries
        .iter()
        .filter_map(|query| cx.workspace.m(*query))
        .collect();
    !applied.is_empty()
        && !applied
            .iter()
            .any(|m| same_code(&m.text, &draft.expression.text))
}

/// Whether two texts differ only in line ends, and in the white space between tokens.
fn same_code(a: &str, b: &str) -> bool {
    a == b || token_characters(a).eq(token_characters(b))
}

fn token_characters(text: &str) -> impl Iterator<Item = char> {
    tokens(text)
        .into_iter()
        .flat_map(|token| text[token.span.range()].chars())
        .filter(|c| *c != '\r')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::Draft;

    fn edited(name: &str, m: &str) -> Fixture {
        let draft = Draft {
            name: name.into(),
            expression: m.into(),
            ..Draft::default()
        };
        let file = Fixture::new().query("Sales", "let a = \"x y\" in a");
        file.edit(|contents| contents.inputs[0].unapplied_queries.push(draft))
    }

    #[test]
    fn an_edited_or_new_query_is_a_change() {
        edited("Sales", "let a = \"xy\" in a").assert_fires(
            &CHECK,
            Severity::Warning,
            "1 query: Sales",
        );
        edited("Costs", "1").assert_fires(&CHECK, Severity::Warning, "Costs");
    }

    #[test]
    fn white_space_is_no_change() {
        edited("Sales", "let\r\n    a=\"x y\"\r\nin\r\n    a").assert_silent(&CHECK);
    }
}

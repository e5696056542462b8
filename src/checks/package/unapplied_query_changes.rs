use crate::checks::{Check, Context, Findings, Need, Severity};
use foldhash::HashMap;

use crate::model::{InputId, QueryId};
use crate::syntax::m::tokens;
use crate::text::{count, list};

pub(super) const CHECK: Check = Check {
    id: "unapplied-query-changes",
    severity: Severity::Warning,
    needs: &[Need::Queries],
    title: "Query changes not applied",
    finds: "Edits in Power Query that were saved with the file but never applied to the model.",
    why: "The service gets the queries as they were last applied, which is not what the editor shows. \
        The other checks read the applied text too.",
    fix: "Open the file in Power BI Desktop and choose Apply changes or Discard changes.",
    sources: &["https://github.com/microsoft/json-schemas/tree/main/fabric/item"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let workspace = cx.workspace;
    for (id, model) in cx.models() {
        let drafts = &workspace[InputId(model.input)].unapplied_queries;
        if drafts.is_empty() {
            continue;
        }
        let mut applied: HashMap<&str, Vec<QueryId>> = HashMap::default();
        for (query, _) in workspace.queries(id) {
            applied
                .entry(workspace.query_name(query))
                .or_default()
                .push(query);
        }
        let changed = drafts
            .iter()
            .filter(|draft| match applied.get(draft.name.as_str()) {
                Some(queries) => {
                    let mut texts = queries
                        .iter()
                        .filter_map(|query| workspace.m(*query))
                        .peekable();
                    texts.peek().is_some()
                        && !texts.any(|m| same_code(&m.text, &draft.expression.text))
                }
                None => !model.partial,
            });
        let names: Vec<&str> = changed.map(|draft| draft.name.as_str()).collect();
        if !names.is_empty() {
            let message = format!(
                "{} holds unapplied changes to {}: {}.",
                model.name,
                count(names.len(), "query"),
                list(&names, 5)
            );
            out.add(id, message).also(
                names
                    .iter()
                    .filter_map(|name| applied.get(name)?.first().copied()),
            );
        }
    }
}

/// Whether two texts differ only in white space.
fn same_code(a: &str, b: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = impl Iterator<Item = char>> {
        tokens(text)
            .into_iter()
            .map(|token| text[token.span.range()].chars().filter(|c| *c != '\r'))
    }
    a == b || words(a).flatten().eq(words(b).flatten())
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

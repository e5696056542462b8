use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::model::{Object, PageId, PageKind, TableId};
use crate::publish::exposure::holds_data;
use crate::text::{count, list};

pub(super) const CHECK: Check = Check {
    id: "hidden-is-not-secure",
    severity: Severity::Info,
    needs: &[Need::Model],
    title: "Hidden is not secure",
    finds: "Hidden pages, hidden tables with data, or hidden or locked report filters, in a shared \
        report whose model has no roles.",
    why: "Hiding changes what readers see first, not what they can reach: they have access to the \
        whole model.",
    fix: "If any of it is confidential, secure it with a role or leave it out of the model.",
    sources: &["https://learn.microsoft.com/power-bi/collaborate-share/service-share-dashboards"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    if !model.roles.is_empty() || model.partial {
        return;
    }

    let pages: Vec<PageId> = cx
        .pages()
        .filter(|(_, page)| page.hidden && page.kind == PageKind::Normal)
        .map(|(page, _)| page)
        .collect();
    let tables: Vec<TableId> = cx
        .tables()
        .map(|(table, _)| table)
        .filter(|table| hides_data(cx, *table))
        .collect();
    let filters = cx
        .reports()
        .flat_map(|(_, report)| &report.filters)
        .filter(|filter| filter.condition.is_some() && (filter.hidden || filter.locked));

    let counts = [
        (pages.len(), "hidden page"),
        (tables.len(), "hidden table"),
        (filters.count(), "hidden or locked report filter"),
    ];
    let hidden: Vec<String> = counts
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    if hidden.is_empty() {
        return;
    }

    if out.answer(Question::Audience, cx.config.profile.has_audience()) == Some(true) {
        let message = format!(
            "{} has {}, and no roles. Readers can still reach all of its data.",
            model.name,
            list(hidden, 3)
        );
        out.add(id, message).also(pages).also(tables);
    }
}

/// A table of nothing but keys, such as a bridge, is hidden only to keep the field list tidy.
fn hides_data(cx: &Context, id: TableId) -> bool {
    let is_key = |column| {
        cx.lineage
            .graph
            .users(column)
            .any(|(user, _)| matches!(user, Object::Relationship(_)))
    };
    let table = &cx.workspace[id];
    table.hidden && holds_data(table) && cx.workspace.columns(id).any(|(column, _)| !is_key(column))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn hidden_page(kind: PageKind) -> Fixture {
        Fixture::new().table("T", &["A"]).edit_page(|page| {
            page.hidden = true;
            page.kind = kind;
        })
    }

    #[test]
    fn pages_and_tables_give_one_finding() {
        let hidden = hidden_page(PageKind::Normal).edit_table("T", |table| table.hidden = true);
        hidden.assert_not_checked(&CHECK, "`audience`");
        hidden.profile("audience = 'colleagues'").assert_fires(
            &CHECK,
            Severity::Info,
            "1 hidden page and 1 hidden table",
        );
    }

    #[test]
    fn tooltips_and_bridges_are_hidden_for_tidiness() {
        let tidy = hidden_page(PageKind::Tooltip)
            .relationship("Bridge[A]", "T[A]")
            .edit_table("Bridge", |table| table.hidden = true);
        tidy.profile("audience = 'colleagues'")
            .assert_silent(&CHECK);
    }
}

use super::secured;
use super::unknown_user::{AbstractEvaluator, AbstractValue};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::syntax::dax::Operator;

pub(super) const CHECK: Check = Check {
    id: "rls-fails-open",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Row filter lets strangers see everything",
    finds: "A row filter that branches on the user's identity and gives TRUE() when nothing \
        matches.",
    why: "A new colleague, a changed address or a typing slip then gets every row instead of none.",
    fix: "List those who may see everything, and end the filter with FALSE().",
    sources: &["https://learn.microsoft.com/power-bi/guidance/rls-guidance"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let mut evaluator = AbstractEvaluator::new(&cx.lineage.dax);
    for (role, table, formula) in secured::filters(cx) {
        let root = formula.value(formula.root());
        let branches = root.is_call(&["IF", "IF.EAGER", "SWITCH", "OR"])
            || root.chain_operator() == Some(Operator::Or);
        if !branches || formula.tree.error.is_some() {
            continue;
        }

        if evaluator.evaluate(formula) == AbstractValue::Dependent(true) {
            let message = format!(
                "In the role {}, a user whom the filter on {} does not recognise sees all its \
                 rows.",
                cx.label(role),
                cx.label(table)
            );
            out.add(role, message)
                .key(cx.label(table))
                .at(formula.site, root.span());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn filter(dax: &str) -> Fixture {
        let model = secured::sales()
            .table("User", &["Mail", "Team"])
            .measure("User[Me]", "USERPRINCIPALNAME()");
        let dax = dax.replace(
            "TEAM",
            "LOOKUPVALUE(User[Team], User[Mail], USERPRINCIPALNAME())",
        );
        model.role("Readers", "Region", &dax)
    }

    #[test]
    fn the_branch_for_an_unknown_user_is_true() {
        for dax in [
            r#"IF(USERPRINCIPALNAME() = "a@example.com", Region[Name] = "North", TRUE())"#,
            r#"SWITCH([Me], "a@example.com", Region[Name] = "North", TRUE)"#,
            r#"VAR t = TEAM
            RETURN SWITCH(TRUE(), t = "N", Region[Name] = t, t IN {"X"}, FALSE(), TRUE())"#,
            "VAR t = TEAM RETURN IF(ISBLANK(t), TRUE(), Region[Name] = t)",
            "VAR t = TEAM RETURN ISBLANK(t) || Region[Name] = t",
            "IF(COUNTROWS(FILTER(User, User[Mail] = USERNAME())) > 0, Region[Name] = 1, TRUE())",
        ] {
            assert_eq!(filter(dax).findings(&CHECK).len(), 1, "{dax}");
        }
    }

    #[test]
    fn true_for_a_named_group_is_right() {
        for dax in [
            r#"IF(TEAM = "Managers", TRUE(), FALSE())"#,
            r#"SWITCH(TRUE(), TEAM = "Managers", TRUE(), Region[Name] = TEAM)"#,
            r#"IF(TEAM <> "Managers", Region[Name] = TEAM, TRUE())"#,
            "IF(ISBLANK(TEAM), FALSE(), TRUE())",
            r#"IF(COALESCE(TEAM, "none") = "none", FALSE(), TRUE())"#,
            r#"IF(Region[Name] = "Secret", USERNAME() = "a@example.com", TRUE())"#,
            r#"IF(Region[Name] = "Secret", FALSE(), TRUE())"#,
        ] {
            assert_eq!(filter(dax).findings(&CHECK), [], "{dax}");
        }
    }

    #[test]
    fn zero_is_zero_however_it_is_written() {
        let matches = "COUNTROWS(FILTER(User, User[Mail] = USERNAME()))";
        for zero in ["0", "0.0", "00", "/* none */ 0", "(0 // none\n)"] {
            let open = format!("IF({matches} = {zero}, TRUE(), Region[Name] = 1)");
            filter(&open).assert_subjects(&CHECK, &["Readers"]);

            let shut = format!("IF({matches} = {zero}, FALSE(), TRUE())");
            filter(&shut).assert_silent(&CHECK);
        }
    }
}

use crate::checks::{Check, Context, Findings, Need, Severity};
use foldhash::HashMap;

use super::used;
use crate::checks::CodeSite;
use crate::config::Question;
use crate::lineage::Usage;
use crate::lineage::dax::Formula;
use crate::lineage::m::Query;
use crate::model::Object;
use crate::syntax::{Span, dax, m};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "utc-clock",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax, Need::Queries],
    title: "The service's clock is on UTC",
    finds: "A formula or query that reads the local time, where the author is not on UTC.",
    why: "In the service, \"now\" and \"today\" are in UTC. For some hours of each day the date differs \
        from the one in Desktop.",
    fix: "Start from UTCNOW() or DateTimeZone.UtcNow(), and apply the offset yourself.",
    sources: &[
        "https://learn.microsoft.com/dax/now-function-dax",
        "https://learn.microsoft.com/powerquery-m/m-local-fixed-utc-variants",
    ],
    run,
};

const M_CLOCKS: [&str; 5] = [
    "DateTime.LocalNow",
    "DateTime.FixedLocalNow",
    "DateTimeZone.LocalNow",
    "DateTimeZone.FixedLocalNow",
    "DateTimeZone.ToLocal",
];

fn run(cx: &Context, out: &mut Findings) {
    let is_utc = cx.config.profile.is_utc();
    if is_utc == Some(true) {
        return;
    }
    let formulas = cx.formulas().filter(|formula| {
        !matches!(
            cx.lineage.usage(formula.site.owner),
            Some(Usage::Unused | Usage::UsedByUnused)
        )
    });
    let in_dax = formulas
        .filter_map(|formula| Some((formula.site.owner, formula.site.into(), dax_clock(formula)?)));
    let queries = used::queries(cx).filter(|_| cx.config.profile.plans_refresh());
    let in_m = queries.filter_map(|(query, tree)| {
        Some((query.id.into(), query.id.into(), m_clock(query, tree)?))
    });
    let mut places: Vec<(Object, CodeSite, Span)> = in_dax.chain(in_m).collect();
    let holder = |object: Object| {
        object
            .model()
            .map(Object::from)
            .or(object.report().map(Object::from))
    };
    places.dedup_by_key(|(object, ..)| *object);
    places.sort_by_key(|(object, ..)| holder(*object));
    for places in places.chunk_by(|a, b| holder(a.0) == holder(b.0)) {
        let (first, site, span) = places[0];
        let names = list(places.iter().map(|(object, ..)| cx.label(*object)), 3);
        let message = format!("The local time is read in {names}. In the service it will be UTC.");
        let finding = out
            .add(holder(first).unwrap_or(first), message)
            .also(places.iter().map(|place| place.0))
            .at(site, span);
        if is_utc.is_none() {
            finding.asks(Question::TimeZone).at_most(Severity::Info);
        }
    }
}

/// A reading of the clock that is neither shifted by hours nor reduced to its year.
fn dax_clock(formula: &Formula) -> Option<Span> {
    const CLOCKS: &[&str] = &["NOW", "TODAY"];
    let is_clock = |expr: dax::Expr| expr.is_call(CLOCKS);
    formula.calls(CLOCKS).next()?;
    // A variable that holds the clock is judged where it is read.
    let readings = formula.root().descendants().filter(|expr| {
        matches!(expr.syntax(), dax::Syntax::Call | dax::Syntax::Name)
            && is_clock(formula.value(*expr))
    });
    let is_hours = |expr: dax::Expr| {
        let is_fraction = |part: dax::Expr| {
            part.operator() == Some(dax::Operator::Divide) && part.syntax() == dax::Syntax::Number
        };
        formula
            .contributors(expr)
            .into_iter()
            .any(|part| part.is_call(&["TIME"]) || is_fraction(part))
    };
    let is_handled = |reading: &dax::Expr| match reading
        .ancestors()
        .find(|outer| outer.syntax() != dax::Syntax::Parentheses)
    {
        Some(outer) if outer.syntax() == dax::Syntax::Chain => {
            let is_sum = outer.children().any(|part| {
                matches!(
                    part.operator(),
                    Some(dax::Operator::Add | dax::Operator::Subtract)
                )
            });
            is_sum && is_hours(outer)
        }
        Some(outer) => outer.syntax() == dax::Syntax::Variable || outer.is_call(&["YEAR"]),
        None => false,
    };
    readings
        .into_iter()
        .find(|reading| !is_handled(reading))
        .map(dax::Expr::span)
}

/// The same in M: follows each reading outwards, through conversions and steps, until something uses it.
fn m_clock(query: &Query, tree: &m::Tree) -> Option<Span> {
    let clocks: Vec<m::NodeId> = query
        .outside_names()
        .filter(|(_, name)| M_CLOCKS.contains(name))
        .map(|(node, _)| node)
        .collect();
    clocks.first()?;
    let mut users: HashMap<m::NodeId, Vec<m::NodeId>> = HashMap::default();
    for (node, expr) in tree.nodes() {
        let parts = tree
            .children(node)
            .filter(|child| !matches!(expr, m::Expr::Let { body, .. } if body != child));
        for part in parts.chain(tree.binding(node).map(|step| step.value)) {
            users.entry(part).or_default().push(node);
        }
    }
    let is_hours =
        |part: m::NodeId| match tree.call(tree.binding(part).map_or(part, |step| step.value)) {
            Some(("#duration", &[_, hours, minutes, _])) => [hours, minutes]
                .iter()
                .any(|n| tree[*n] != m::Expr::Number(0.0)),
            _ => false,
        };
    clocks.into_iter().find_map(|clock| {
        let mut open = vec![clock];
        while let Some(node) = open.pop() {
            if node == tree.root() {
                return Some(tree.span(clock));
            }
            for user in users.remove(&node).unwrap_or_default() {
                match (&tree[user], tree.call(user).map_or("", |(name, _)| name)) {
                    (
                        _,
                        "Date.Year" | "DateTimeZone.SwitchZone" | "DateTimeZone.ToUtc" | "DateTime.AddZone",
                    ) => {}
                    (m::Expr::Chain { .. }, _) if tree.children(user).any(is_hours) => {}
                    (m::Expr::Name { .. } | m::Expr::Let { .. }, _)
                    | (_, "Date.From" | "DateTime.Date" | "DateTime.From" | "DateTimeZone.From") => {
                        open.push(user)
                    }
                    (_, name) if M_CLOCKS.contains(&name) => open.push(user),
                    _ => return Some(tree.span(clock)),
                }
            }
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::loading;
    use crate::fixture::Fixture;

    fn showing(dax: &str) -> Fixture {
        Fixture::new().measure("Sales[Age]", dax).card("Sales[Age]")
    }

    #[test]
    fn the_time_zone_decides() {
        let file = showing("TODAY() - 30");
        file.assert_fires(&CHECK, Severity::Info, "Sales[Age]");
        file.clone()
            .profile("time-zone = 'Asia/Tokyo'")
            .assert_fires(&CHECK, Severity::Warning, "UTC");
        file.profile("time-zone = 'UTC'").assert_silent(&CHECK);
        loading("let now = DateTime.LocalNow() in #table({\"At\"}, {{now}})").assert_fires(
            &CHECK,
            Severity::Info,
            "Sales",
        );
    }

    #[test]
    fn an_offset_or_a_year_is_left_alone() {
        for dax in [
            "NOW() + TIME(9, 0, 0)",
            "VAR n = NOW() RETURN n - (5 / 24)",
            "YEAR(TODAY())",
            "UTCNOW()",
        ] {
            showing(dax).assert_silent(&CHECK);
        }
        loading("let now = DateTime.LocalNow() in {now + #duration(0, 9, 0, 0), Date.Year(Date.From(now))}")
            .assert_silent(&CHECK);
        showing("1")
            .measure("Sales[Unused]", "NOW()")
            .assert_silent(&CHECK);
    }
}

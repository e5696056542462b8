//! The steps of publishing, and the to-do list.

use super::{Paint, Text, Tone};
use crate::output::PlanDocument;

pub(crate) fn plan(plan: &PlanDocument, paint: Paint) -> String {
    let mut out = Text::new(paint);
    out.heading(plan.verdict, &plan.headline);
    out.gaps(&plan.gaps);
    for step in &plan.plan.steps {
        out.heading(
            if step.applies {
                Tone::Strong
            } else {
                Tone::Faint
            },
            &format!("{} {}", step.id, step.title),
        );
        out.line(1, Tone::Plain, &step.answer);
        for fact in &step.facts {
            out.line(1, Tone::Plain, &format!("- {fact}"));
        }
        for table in &step.tables {
            out.line(
                1,
                Tone::Faint,
                &format!("{} ({})", table.title, table.columns.join(" | ")),
            );
            for row in &table.rows {
                out.line(2, Tone::Plain, &row.cells.join(" | "));
            }
        }
    }
    let todos = plan.plan.todos.iter().map(|todo| {
        let urgent = if todo.urgent { " (at once)" } else { "" };
        format!("[ ] {}{urgent}. {}", todo.title, todo.detail)
    });
    out.section(Tone::Strong, "After you publish", todos);
    out.text
}

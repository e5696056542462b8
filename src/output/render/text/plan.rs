//! The steps of publishing, and the to-do list.

use super::{Paint, Printer, Tone};
use crate::output::PlanDocument;
use crate::publish::plan::PlanStep;

pub(crate) fn plan(plan: &PlanDocument, paint: Paint) -> String {
    let mut out = Printer::new(paint);
    out.heading(plan.verdict, &plan.headline);
    out.gaps(&plan.gaps);

    for step in &plan.steps {
        print_step(&mut out, step);
    }

    let todos = plan.todos.iter().map(|todo| {
        let urgent = if todo.urgent { " (at once)" } else { "" };
        format!("[ ] {}{urgent}. {}", todo.title, todo.detail)
    });
    out.section(Tone::Strong, "After you publish", todos);
    out.text
}

fn print_step(out: &mut Printer, step: &PlanStep) {
    let tone = if step.applies {
        Tone::Strong
    } else {
        Tone::Faint
    };
    out.heading(tone, &format!("{} {}", step.id, step.title));
    out.line(1, Tone::Plain, &step.answer);
    for fact in &step.facts {
        out.line(1, Tone::Plain, &format!("- {fact}"));
    }

    for table in &step.tables {
        let columns = table.columns.join(" | ");
        out.line(1, Tone::Faint, &format!("{} ({columns})", table.title));
        for row in &table.rows {
            out.line(2, Tone::Plain, &row.cells.join(" | "));
        }
    }
}

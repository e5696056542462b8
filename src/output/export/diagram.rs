//! A slice of the lineage, for Mermaid and for Graphviz.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::unread;
use crate::analysis::Analysis;
use crate::lineage::{Edge, Graph};
use crate::model::Object;
use crate::output::escape;

pub(super) struct Diagram<'a> {
    graph: &'a Graph,
    focus: Option<Object>,
    objects: HashSet<Object>,
    /// From what is depended on to what depends on it, and whether that is certain.
    links: BTreeMap<(Object, Object), bool>,
    gaps: Vec<String>,
}

impl<'a> Diagram<'a> {
    fn new(analysis: &'a Analysis, focus: Option<Object>) -> Self {
        let gaps = analysis.gap_entries().iter().map(unread).collect();
        Self {
            graph: &analysis.lineage.graph,
            focus,
            objects: focus.into_iter().collect(),
            links: BTreeMap::new(),
            gaps,
        }
    }

    fn link(&mut self, from: Object, to: Object, certain: bool) {
        self.objects.extend([from, to]);
        *self.links.entry((from, to)).or_default() |= certain;
    }

    /// Sources, the tables that they feed, and the pages that show those.
    pub fn overview(analysis: &'a Analysis) -> Self {
        let (ws, graph) = (&analysis.workspace, &analysis.lineage.graph);
        let mut diagram = Self::new(analysis, None);
        let shown = |table: &crate::model::TableId| !ws[*table].is_auto_date();
        diagram.objects.extend(
            ws.all_tables()
                .map(|(table, _)| table)
                .filter(shown)
                .map(Object::from),
        );
        for (id, source) in analysis.lineage.m.sources() {
            source
                .tables
                .iter()
                .for_each(|table| diagram.link(id.into(), (*table).into(), true));
        }
        for (page, _) in ws.all_pages() {
            diagram.objects.insert(page.into());
            let owners = ws
                .visuals(page)
                .map(|(visual, _)| visual.into())
                .chain([page.into()]);
            let needed = graph.upstream(owners, Edge::is_queried);
            for table in needed.into_iter().filter_map(Object::table).filter(shown) {
                diagram.link(table.into(), page.into(), true);
            }
        }
        diagram
    }

    /// All that one object rests on, and all that its loss would reach.
    pub fn around(analysis: &'a Analysis, focus: Object) -> Self {
        let (ws, lineage) = (&analysis.workspace, &analysis.lineage);
        let mut diagram = Self::new(analysis, Some(focus));
        for reached in lineage.dependencies(ws, focus) {
            diagram.link(reached.object, reached.via, reached.certain);
        }
        for found in lineage.impact(ws, focus).affected {
            diagram.link(
                found.reached.via,
                found.reached.object,
                found.reached.certain,
            );
        }
        // Those are the shortest paths. The other edges between the same objects belong in the picture too.
        for (from, to, edge) in lineage
            .graph
            .edges()
            .filter(|(.., edge)| edge.kind.is_use())
        {
            if diagram.objects.contains(&from.object) && diagram.objects.contains(&to.object) {
                diagram.link(from.object, to.object, edge.certain);
            }
        }
        diagram
    }

    /// Each object's name in the diagram, its kind, its label, and whether it is the focus.
    fn nodes(&self) -> impl Iterator<Item = (String, &'static str, String, bool)> {
        let nodes = self
            .graph
            .nodes()
            .filter(|node| self.objects.contains(&node.object));
        nodes.map(|node| {
            (
                self.key(node.object),
                node.kind.noun(),
                self.graph.label(node.object),
                self.focus == Some(node.object),
            )
        })
    }

    fn key(&self, object: Object) -> String {
        format!("n{}", self.graph.id(object))
    }

    pub fn mermaid(&self) -> String {
        // Mermaid has no escape but the entity, and reads markup even inside quotes.
        let plain = |text: &str| -> String {
            let safe = |c: char| c.is_alphanumeric() || matches!(c, ' ' | '.' | ',' | '-' | '/');
            escape::terminal(text)
                .chars()
                .map(|c| {
                    if safe(c) {
                        c.to_string()
                    } else {
                        format!("#{};", c as u32)
                    }
                })
                .collect()
        };
        let nodes = self.nodes().map(|(key, kind, label, focus)| {
            let style = if focus {
                format!("\n  style {key} stroke-width:3px")
            } else {
                String::new()
            };
            format!("  {key}[\"{}<br>({kind})\"]{style}\n", plain(&label))
        });
        let links = self.links.iter().map(|((from, to), certain)| {
            format!(
                "  {} {} {}\n",
                self.key(*from),
                if *certain { "-->" } else { "-.->" },
                self.key(*to)
            )
        });
        let gaps = self
            .gaps
            .iter()
            .enumerate()
            .map(|(index, gap)| format!("  gap{index}[\"{}\"]\n", plain(gap)));
        std::iter::once("flowchart LR\n".to_owned())
            .chain(nodes)
            .chain(links)
            .chain(gaps)
            .collect()
    }

    pub fn dot(&self) -> String {
        let plain = |text: &str| {
            escape::terminal(text)
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;")
        };
        let nodes = self.nodes().map(|(key, kind, label, focus)| {
            format!(
                "  {key} [label=\"{}\\n({kind})\"{}];\n",
                plain(&label),
                if focus { ", penwidth=3" } else { "" }
            )
        });
        let links = self.links.iter().map(|((from, to), certain)| {
            format!(
                "  {} -> {}{};\n",
                self.key(*from),
                self.key(*to),
                if *certain { "" } else { " [style=dashed]" }
            )
        });
        let gaps =
            self.gaps.iter().enumerate().map(|(index, gap)| {
                format!("  gap{index} [shape=note, label=\"{}\"];\n", plain(gap))
            });
        let body: String = nodes.chain(links).chain(gaps).collect();
        format!("digraph lineage {{\n  rankdir=LR;\n  node [shape=box, style=rounded];\n{body}}}\n")
    }
}

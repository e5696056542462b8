//! The result of `inspect`: the summary with the models, the reports and the graph.

use super::{SummaryDocument, document};
use crate::analysis::Analysis;
use crate::derive::apply;
use crate::lineage::{EdgeKind, Usage};
use crate::model::{
    Cardinality, DataType, Direction, Kind, ModelId, ObjectId, ReferenceClass, ReportFormat,
    ReportId, StorageMode, TableId, TablePermission, VisualId,
};
use crate::workspace::PairingKind;

/// The whole analysis.
#[apply(document)]
pub struct AnalysisDocument {
    #[serde(flatten)]
    pub summary: SummaryDocument,
    pub models: Vec<ModelEntry>,
    pub reports: Vec<ReportEntry>,
    pub lineage: LineageEntry,
}

#[apply(document)]
pub struct ModelEntry {
    pub id: ObjectId,
    pub name: String,
    pub tables: Vec<TableEntry>,
    pub relationships: Vec<RelationshipEntry>,
    pub roles: Vec<RoleEntry>,
    pub queries: Vec<QueryEntry>,
}

#[apply(document)]
pub struct TableEntry {
    pub id: ObjectId,
    pub name: String,
    pub description: String,
    pub hidden: bool,
    /// Power BI made it for auto date/time.
    pub auto_date: bool,
    pub mode: Option<StorageMode>,
    pub rows: Option<u64>,
    /// In memory.
    pub bytes: Option<u64>,
    pub columns: Vec<ColumnEntry>,
    pub measures: Vec<MeasureEntry>,
}

#[apply(document)]
pub struct ColumnEntry {
    pub id: ObjectId,
    pub name: String,
    pub description: String,
    pub hidden: bool,
    pub(crate) data_type: DataType,
    /// The DAX of a calculated column.
    pub expression: Option<String>,
    /// In memory.
    pub bytes: Option<u64>,
    /// Distinct values, blank included.
    pub cardinality: Option<u64>,
}

#[apply(document)]
pub struct MeasureEntry {
    pub id: ObjectId,
    pub name: String,
    pub description: String,
    pub hidden: bool,
    /// As stored, but for masked secrets.
    pub expression: String,
}

#[apply(document)]
pub struct RelationshipEntry {
    pub id: ObjectId,
    /// A column. Null if the file names one that it does not have.
    pub from: Option<ObjectId>,
    pub to: Option<ObjectId>,
    pub active: bool,
    pub(crate) cardinality: Cardinality,
    pub(crate) cross_filter: Direction,
}

#[apply(document)]
pub struct RoleEntry {
    pub id: ObjectId,
    pub name: String,
    pub filters: Vec<RowFilterEntry>,
}

#[apply(document)]
pub struct RowFilterEntry {
    /// The table's name.
    pub table: String,
    pub expression: String,
}

/// A piece of Power Query.
#[apply(document)]
pub struct QueryEntry {
    pub id: ObjectId,
    pub name: String,
    /// The table that it loads.
    pub table: Option<ObjectId>,
    /// Its M as stored, but for masked secrets. Null for a partition that has none.
    pub expression: Option<String>,
}

#[apply(document)]
pub struct ReportEntry {
    pub id: ObjectId,
    pub name: String,
    pub format: ReportFormat,
    pub model: Option<ObjectId>,
    pub pairing: Option<PairingKind>,
    /// In report order.
    pub pages: Vec<PageEntry>,
}

#[apply(document)]
pub struct PageEntry {
    pub id: ObjectId,
    pub name: String,
    pub display_name: String,
    pub hidden: bool,
    pub visuals: Vec<VisualEntry>,
    pub groups: Vec<GroupEntry>,
}

#[apply(document)]
pub struct VisualEntry {
    pub id: ObjectId,
    /// Its internal name. Its node in the lineage has the name that people know.
    pub name: String,
    #[serde(rename = "type")]
    pub visual_type: String,
    pub hidden: bool,
    /// Its own query needs a field that the model lacks.
    pub broken: bool,
    /// The fields that it names, each once for each class.
    pub fields: Vec<FieldEntry>,
}

#[apply(document)]
pub struct FieldEntry {
    /// `Table[Field]`, as the report names it.
    pub name: String,
    pub(crate) class: ReferenceClass,
}

#[apply(document)]
pub struct GroupEntry {
    pub name: String,
    pub display_name: String,
}

#[apply(document)]
pub struct LineageEntry {
    pub nodes: Vec<NodeEntry>,
    pub edges: Vec<EdgeEntry>,
}

#[apply(document)]
pub struct NodeEntry {
    pub id: ObjectId,
    pub kind: Kind,
    pub name: String,
    pub parent: Option<ObjectId>,
    /// Only model objects have one.
    pub usage: Option<Usage>,
}

#[apply(document)]
pub struct EdgeEntry {
    /// What is depended on.
    pub from: ObjectId,
    /// What depends on it.
    pub to: ObjectId,
    pub kind: EdgeKind,
    pub certain: bool,
    /// The query step at which it arises.
    pub step: Option<String>,
}

impl Analysis {
    /// The whole analysis: the JSON of `inspect`.
    pub fn inspect(&self) -> AnalysisDocument {
        let graph = &self.lineage.graph;
        let nodes = graph.nodes().map(|node| NodeEntry {
            id: node.id,
            kind: node.kind,
            name: node.name.clone(),
            parent: node.parent.map(|parent| graph.id(parent)),
            usage: self.lineage.usage(node.object),
        });
        let edges = graph.edges().map(|(from, to, edge)| EdgeEntry {
            from: from.id,
            to: to.id,
            kind: edge.kind,
            certain: edge.certain,
            step: edge.step.as_deref().map(str::to_owned),
        });
        AnalysisDocument {
            summary: self.summary(),
            models: self
                .workspace
                .models()
                .map(|(id, _)| self.model_entry(id))
                .collect(),
            reports: self
                .workspace
                .reports()
                .map(|(id, _)| self.report_entry(id))
                .collect(),
            lineage: LineageEntry {
                nodes: nodes.collect(),
                edges: edges.collect(),
            },
        }
    }

    fn model_entry(&self, model: ModelId) -> ModelEntry {
        let (ws, graph) = (&self.workspace, &self.lineage.graph);
        let column = |name| {
            self.lineage
                .names
                .field(model, name)
                .map(|column| graph.id(column))
        };
        let relationships = ws
            .relationships(model)
            .map(|(id, relationship)| RelationshipEntry {
                id: graph.id(id),
                from: column(&relationship.from),
                to: column(&relationship.to),
                active: !relationship.inactive,
                cardinality: relationship.cardinality,
                cross_filter: relationship.cross_filter,
            });
        let filter = |permission: &TablePermission| {
            Some(RowFilterEntry {
                table: permission.table.clone(),
                expression: permission.filter.as_ref()?.text.clone(),
            })
        };
        let roles = ws.roles(model).map(|(id, role)| RoleEntry {
            id: graph.id(id),
            name: role.name.clone(),
            filters: role.permissions.iter().filter_map(filter).collect(),
        });
        let queries = ws.queries(model).map(|(id, m)| QueryEntry {
            id: graph.id(id),
            name: ws.query_name(id).to_owned(),
            table: id.table().map(|table| graph.id(table)),
            expression: m.map(|m| m.text.clone()),
        });
        ModelEntry {
            id: graph.id(model),
            name: ws[model].name.clone(),
            tables: ws
                .tables(model)
                .map(|(id, _)| self.table_entry(id))
                .collect(),
            relationships: relationships.collect(),
            roles: roles.collect(),
            queries: queries.collect(),
        }
    }

    fn table_entry(&self, id: TableId) -> TableEntry {
        let (ws, graph) = (&self.workspace, &self.lineage.graph);
        let columns = ws.columns(id).map(|(id, column)| ColumnEntry {
            id: graph.id(id),
            name: column.name.clone(),
            description: column.description.clone(),
            hidden: column.hidden,
            data_type: column.data_type,
            expression: column
                .expression
                .as_ref()
                .map(|expression| expression.text.clone()),
            bytes: column.bytes(),
            cardinality: column.size.as_ref().and_then(|size| size.cardinality),
        });
        let measures = ws.measures(id).map(|(id, measure)| MeasureEntry {
            id: graph.id(id),
            name: measure.name.clone(),
            description: measure.description.clone(),
            hidden: measure.hidden,
            expression: measure.expression.text.clone(),
        });
        let table = &ws[id];
        TableEntry {
            id: graph.id(id),
            name: table.name.clone(),
            description: table.description.clone(),
            hidden: table.hidden,
            auto_date: table.is_auto_date(),
            mode: table.mode(),
            rows: table.rows,
            bytes: table.bytes(),
            columns: columns.collect(),
            measures: measures.collect(),
        }
    }

    fn report_entry(&self, id: ReportId) -> ReportEntry {
        let (ws, graph) = (&self.workspace, &self.lineage.graph);
        let pages = ws.pages(id).map(|(id, page)| PageEntry {
            id: graph.id(id),
            name: page.name.clone(),
            display_name: page.display_name.clone(),
            hidden: page.hidden,
            visuals: ws
                .visuals(id)
                .map(|(id, _)| self.visual_entry(id))
                .collect(),
            groups: page
                .groups
                .iter()
                .map(|group| GroupEntry {
                    name: group.name.clone(),
                    display_name: group.display_name.clone(),
                })
                .collect(),
        });
        ReportEntry {
            id: graph.id(id),
            name: ws[id].name.clone(),
            format: ws[id].format,
            model: ws.model_of(id).map(|model| graph.id(model)),
            pairing: ws.pairing(id).map(|pairing| pairing.kind),
            pages: pages.collect(),
        }
    }

    fn visual_entry(&self, id: VisualId) -> VisualEntry {
        let visual = &self.workspace[id];
        let fields: std::collections::BTreeSet<_> = visual
            .references
            .iter()
            .map(|found| (found.class, found.field.to_string()))
            .collect();
        VisualEntry {
            id: self.lineage.graph.id(id),
            name: visual.name.clone(),
            visual_type: visual.visual_type.clone(),
            hidden: visual.hidden,
            broken: self.lineage.fields.is_broken(id),
            fields: fields
                .into_iter()
                .map(|(class, name)| FieldEntry { name, class })
                .collect(),
        }
    }
}

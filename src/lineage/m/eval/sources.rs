//! Calls to connectors: where each points, and how much of that is known before it runs.

use std::sync::Arc;

use super::library::Arguments;
use super::value::{Leaf, Marks, Shape, Value};
use super::{Evaluator, Segment};
use crate::lineage::m::connection::ConnectionSettings;
use crate::lineage::m::{AddressKind, HOLE_START, Location, Resolution, Site, SourceCall};
use crate::model::QueryId;
use crate::service::connectors::{self, Connector, Namespace};
use crate::syntax::address::Address;
use crate::syntax::m::{Expr, NodeId, Tree};

pub(in crate::lineage::m) struct Call {
    pub connector: Option<&'static Connector>,
    pub location: Location,
    pub facts: SourceCall,
    /// The call to a server from which navigation chose this one's database.
    pub parent: Option<usize>,
    /// Navigation made its location more exact, in another call.
    pub is_refined: bool,
}

/// The arguments that say where a source is, with the kind of address that each holds.
const ADDRESSES: [(&str, AddressKind); 8] = [
    ("server", AddressKind::Server),
    ("url", AddressKind::Url),
    ("path", AddressKind::Path),
    ("account", AddressKind::Name),
    ("cluster", AddressKind::Name),
    ("mailbox", AddressKind::Name),
    ("dsn", AddressKind::Name),
    ("connectionString", AddressKind::Name),
];

/// Whether a name outside the file reaches a source when it is called.
pub(super) fn is_source(name: &str) -> bool {
    match connectors::find(name) {
        Some(connector) => !connector.is_reader(),
        None => {
            connectors::namespace_of(name).is_some_and(|namespace| namespace != Namespace::Library)
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn call_source(&mut self, function: &str, arguments: Arguments) -> Value {
        let connector = connectors::find(function);
        let mut call = self.new_call(function, Location::default());
        match connector {
            Some(connector) => self.locate(&mut call, connector, arguments),
            // Any other argument of an unknown connector might be a secret.
            None => {
                let url = self
                    .text(arguments.at(0))
                    .filter(|text| Address::parse(text).is_web());
                if let Some(url) = url {
                    call.location = Location {
                        kind: AddressKind::Url,
                        address: bare_url(&url),
                        ..call.location
                    };
                }
            }
        }
        let option = |name: &str| {
            arguments
                .0
                .iter()
                .find_map(|argument| self.option(*argument, name))
        };
        call.facts.implementation = option("Implementation").and_then(|version| self.text(version));
        let is_web = connector.is_some_and(|connector| connector.category == "web");
        let native = connector
            .and_then(|connector| connector.argument("query"))
            .map(|index| arguments.at(index));
        let native = native
            .or_else(|| option("Query").filter(|_| !is_web))
            .filter(|text| text.shape != Shape::Null);
        if let Some(path) = option("RelativePath").filter(|_| is_web) {
            call.location.relative_path = bare_url(&self.written(path));
        }
        let given = self.computed(arguments.0);
        let is_script = connector.is_some_and(|connector| connector.category == "script");
        call.facts.fed_by = if is_script {
            None
        } else {
            self.feeding_query(given)
        };
        let (source, place) = self.connect(call);
        let source = self.after(
            source,
            Value {
                marks: given.marks.without(Marks::START | Marks::END),
                ..given
            },
        );
        let source = self.chosen_by_range(source, given.marks, None);
        match native {
            Some(text) => self.run_native(source, place, text),
            None if is_script || (connector.is_none() && given.marks.any(Marks::SOURCE)) => {
                let result = self.unfollowed(function, &[given, source.with(Shape::Opaque)]);
                self.after(result, source)
            }
            None => source,
        }
    }

    pub(super) fn new_call(&self, function: &str, location: Location) -> Call {
        let facts = SourceCall {
            function: function.into(),
            query: self.query_id(),
            step: self.step.clone(),
            site: self.site_within(|_, node| Some(node)),
            used: self.queries.list[self.query].used,
            taken: false,
            resolution: Resolution::Constant,
            parameters: Vec::new(),
            native_queries: Vec::new(),
            readers: Vec::new(),
            implementation: None,
            fed_by: None,
            address_site: None,
            database_site: None,
        };
        Call {
            connector: connectors::find(function),
            location,
            facts,
            parent: None,
            is_refined: false,
        }
    }

    /// Records a call, and gives the value and the place at which it starts.
    pub(super) fn connect(&mut self, call: Call) -> (Value, usize) {
        self.spend(16);
        self.trace.calls.push(call);
        let call = self.trace.calls.len() - 1;
        let place = self.add_place(call, None, Segment::Root);
        let value = self.place_value(place);
        (self.add_origin(value, Leaf::Call(call)), place)
    }

    /// A part of the call or item access that is being evaluated.
    pub(super) fn site_within(
        &self,
        part: impl Fn(&Tree, NodeId) -> Option<NodeId>,
    ) -> Option<Site> {
        let (position, node) = self.site?;
        let query = &self.queries.list[position];
        let tree = query.tree.as_ref()?;
        Some(Site {
            query: query.id,
            span: tree.span(part(tree, node)?),
        })
    }

    fn argument_site(&self, index: usize) -> Option<Site> {
        self.site_within(|tree, node| match &tree[node] {
            Expr::Call { arguments, .. } => arguments.get(index).copied(),
            _ => None,
        })
    }

    fn locate(&mut self, call: &mut Call, connector: &Connector, arguments: Arguments) {
        let address = ADDRESSES
            .iter()
            .find_map(|(role, kind)| Some((*role, *kind, connector.argument(role)?)));
        if let Some((role, kind, index)) = address.filter(|(.., index)| *index < arguments.0.len())
        {
            let value = arguments.at(index);
            let text = self.written(value);
            call.location = match (role, value.shape) {
                ("connectionString" | "dsn", Shape::Record(record)) => {
                    let mut settings = ConnectionSettings::default();
                    for (key, value) in self.records[record].iter() {
                        settings.push(key, &self.written(*value));
                    }
                    settings.location()
                }
                ("connectionString" | "dsn", _) if text.contains('=') => {
                    ConnectionSettings::parse(&text).location()
                }
                _ if Address::parse(&text).is_url() => Location {
                    kind,
                    address: bare_url(&text),
                    ..Location::default()
                },
                _ => Location {
                    kind,
                    address: Location::part(&text),
                    ..Location::default()
                },
            };
            let is_text = matches!(value.shape, Shape::Text(_) | Shape::PartialText(_));
            call.facts.address_site = self.argument_site(index).filter(|_| is_text);
            self.rests_on(&mut call.facts, value);
        }
        if let Some(index) = connector
            .argument("database")
            .filter(|index| arguments.has(*index) || arguments.at(*index).marks.any(Marks::UNSET))
        {
            call.location.database = Location::part(&self.written(arguments.at(index)));
            call.facts.database_site = self.argument_site(index);
            self.rests_on(&mut call.facts, arguments.at(index));
        }
    }

    /// Notes that the location of a call is computed from `value`.
    fn rests_on(&mut self, call: &mut SourceCall, value: Value) {
        call.resolution = call.resolution.max(self.resolution(value));
        self.note_parameters(call, value);
    }

    pub(super) fn note_parameters(&mut self, call: &mut SourceCall, value: Value) {
        if value.marks.any(Marks::SOURCE) {
            return;
        }
        for (leaf, _) in self.leaves([value.origin]) {
            if let Leaf::Parameter(position) = leaf
                && let QueryId::Shared(id) = self.queries.list[position].id
            {
                call.parameters.push(id);
            }
        }
        call.parameters.sort();
        call.parameters.dedup();
    }

    fn resolution(&self, value: Value) -> Resolution {
        let is_query_string = |text: &Arc<str>| {
            text.split(HOLE_START)
                .next()
                .is_some_and(|known| known.contains("://") && known.contains('?'))
        };
        let varies = value.marks.any(Marks::SOURCE | Marks::ROW);
        match value.shape {
            _ if value.is_known() => Resolution::Constant,
            Shape::Record(record)
                if self.records[record]
                    .iter()
                    .all(|(_, field)| field.is_known()) =>
            {
                Resolution::Constant
            }
            _ if !varies
                && value
                    .marks
                    .any(Marks::UNSET | Marks::UNREAD | Marks::START | Marks::END) =>
            {
                Resolution::Unset
            }
            Shape::PartialText(text) if is_query_string(&self.texts[text]) => {
                Resolution::QueryStringVaries
            }
            _ if value.marks.any(Marks::ROW) => Resolution::FromRow,
            _ if value.marks.any(Marks::SOURCE) => Resolution::FromData,
            _ => Resolution::Computed,
        }
    }

    /// Another query that read, from a source, data that `value` depends on.
    pub(super) fn feeding_query(&mut self, value: Value) -> Option<QueryId> {
        let here = self.query_id();
        let leaves = if value.marks.any(Marks::SOURCE) {
            self.leaves([value.origin])
        } else {
            Vec::new()
        };
        leaves.into_iter().find_map(|(leaf, _)| match leaf {
            Leaf::Call(call) => {
                Some(self.trace.calls[call].facts.query).filter(|query| *query != here)
            }
            _ => None,
        })
    }
}

/// A URL without its user, password, query string and fragment.
fn bare_url(url: &str) -> String {
    Location::part(&Address::parse(url).without_credentials())
}

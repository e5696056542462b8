//! Hides servers, paths, addresses and user names, for sharing outside the organisation.
//!
//! Each word of a location gets a numbered stand-in, the same wherever it occurs. Punctuation, schemes, file
//! extensions and the domains of cloud services stay, so that each source keeps its kind and its route.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::ops::Range;

use foldhash::HashSet;

use super::flow::{Flow, Value};
use super::texts::{self, Code, splice};
use crate::model::Connection;
use crate::read::Contents;
use crate::service::connectors::{self, Network, network_of};
use crate::syntax::m::{self, Expr, TokenKind};
use crate::text::fold;

const STAND_IN: &str = "anon";

/// The arguments of a connector that say nothing about where its source is.
const NOT_LOCATIONS: &[&str] = &["query", "options", "script"];

/// The fields of options and of navigation steps that are a part of a location.
const LOCATION_FIELDS: &[&str] = &[
    "workspaceId",
    "workspaceName",
    "dataflowId",
    "lakehouseId",
    "warehouseId",
    "RelativePath",
    "Folder Path",
];

/// What, in the name of a parameter, says that it holds a location.
const LOCATION_NAMES: &[&str] = &["server", "host", "database"];

/// Words that identify nobody, and on which a route or a check depends.
const KEPT: &str = "http https ftp file tcp np lpc powerbi pbiazure asazure myorg v1 www api com net org localhost local \
    localdb privatelink public secondary users onedrive my sites teams personal dev test uat qa sandbox lf cr tab \
    accdb csv json mdb parquet pdf txt xls xlsb xlsm xlsx xml zip data source server database initial catalog driver \
    provider dsn uid user id pwd password host port true false key token signature authorization";

/// Puts stand-ins for servers, paths, addresses and user names. The names of tables and fields stay.
pub(crate) fn anonymise(contents: &mut Contents) {
    anonymise_together([contents]);
}

/// As [`anonymise`], with the same stand-ins in each version, so that they can still be compared.
pub(crate) fn anonymise_together<'a>(versions: impl IntoIterator<Item = &'a mut Contents>) {
    let mut names = StandIns::default();
    versions
        .into_iter()
        .for_each(|contents| hide_all(&mut names, contents));
}

fn hide_all(names: &mut StandIns, contents: &mut Contents) {
    for input in &mut contents.inputs {
        input.drafts.clear();
        input.label = input.label.take().map(|label| names.hide(&label));
    }
    for texts in texts::groups(contents) {
        names.hide_in_queries(texts.m);
    }
    for model in &mut contents.models {
        for source in &mut model.data_sources {
            let parts = source.address.iter_mut().map(|part| &mut part.value);
            parts
                .chain([&mut source.connection_string])
                .for_each(|part| names.hide_location(part));
        }
        let members = model.roles.iter_mut().flat_map(|role| &mut role.members);
        members
            .chain(&mut model.remote_ids)
            .for_each(|name| *name = names.hide(name));
        // Tools keep server names and accounts there.
        model.annotations.clear();
    }
    for report in &mut contents.reports {
        if let Connection::Live(live) = &mut report.connection {
            names.hide_location(&mut live.server);
            // The name of a model in the service pairs the report with it.
            if !live.service || live.database == live.model_id {
                names.hide_location(&mut live.database);
            }
            live.model_id = names.hide(&live.model_id);
        }
    }
    let folders = folders(contents);
    for path in contents
        .inputs
        .iter_mut()
        .flat_map(|input| &mut input.unread_models)
    {
        names.hide_folder(path, &folders);
    }
    texts::rewrite_all(contents, &mut |text, is_path| {
        if is_path {
            names.hide_folder(text, &folders)
        } else {
            names.hide_mentions(text)
        }
    });
}

/// The folders that hold the open files, the deepest first.
fn folders(contents: &Contents) -> Vec<String> {
    let paths = contents
        .inputs
        .iter()
        .map(|input| &input.path)
        .chain(contents.gaps.iter().map(|gap| &gap.file));
    let mut folders: Vec<String> = paths
        .filter_map(|path| Some(path[..=path.rfind('/')?].to_owned()))
        .collect();
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));
    folders.dedup();
    folders
}

#[derive(Default)]
struct StandIns {
    /// By word in lower case. They are numbered as they are met: a hash could be undone by guessing.
    numbers: BTreeMap<String, usize>,
    /// The servers found, in lower case, so that a mention of one is known.
    servers: HashSet<String>,
}

impl StandIns {
    fn number(&mut self, word: &str) -> usize {
        let next = self.numbers.len() + 1;
        *self.numbers.entry(fold(word)).or_insert(next)
    }

    /// Rewrites the literals that reach a location argument of a connector.
    fn hide_in_queries(&mut self, group: Vec<Code>) {
        let flow = Flow::new(&group);
        let (mut edits, mut seen) = (vec![Vec::new(); group.len()], HashSet::default());
        for query in 0..flow.queries.len() {
            for location in locations(&flow, query) {
                for literal in flow.literals(location, &mut seen, &|_| ()) {
                    let Some((start, content)) = flow.content(literal) else {
                        continue;
                    };
                    let mut hidden = content.to_owned();
                    self.hide_location(&mut hidden);
                    edits[flow.queries[literal.query].code]
                        .push((start..start + content.len(), hidden));
                }
            }
        }
        for (code, edits) in group.into_iter().zip(edits) {
            splice(code.text, edits);
            self.hide_in_comments(code.text);
        }
    }

    /// A connector's call that was commented out still names its source, in its leading literals.
    fn hide_in_comments(&mut self, text: &mut String) {
        let mut edits = Vec::new();
        for comment in m::tokens(text)
            .into_iter()
            .filter(|token| token.kind == TokenKind::Comment)
        {
            let (mut at, mut in_call) = (comment.span.range().start, false);
            for (index, piece) in text[comment.span.range()].split('"').enumerate() {
                if index % 2 == 0 {
                    in_call = opens_connector(piece) || (in_call && piece.trim() == ",");
                } else if in_call {
                    edits.push((at..at + piece.len(), self.hide(piece)));
                }
                at += piece.len() + 1;
            }
        }
        splice(text, edits);
    }

    /// The names of the open files stay, since their models and reports are called after them.
    fn hide_folder(&mut self, path: &mut String, folders: &[String]) {
        if let Some(folder) = folders.iter().find(|folder| path.starts_with(*folder)) {
            path.replace_range(..folder.len(), &self.hide(folder));
        }
    }

    fn hide_location(&mut self, location: &mut String) {
        let host = connectors::host_of(location);
        // A short plain word is as likely to be the name of a table.
        if host.len() >= 4 && !host.chars().all(char::is_alphabetic) && !host.contains(' ') {
            self.servers.insert(host);
        }
        *location = self.hide(location);
    }

    /// Gives each word of a location its stand-in.
    fn hide(&mut self, location: &str) -> String {
        let mut edits = Vec::new();
        for (start, name) in runs(location, |c| {
            c.is_alphanumeric() || matches!(c, '.' | '-' | '_')
        }) {
            if let Ok(address) = name.parse::<Ipv4Addr>() {
                edits.push((start..start + name.len(), self.hide_address(address)));
                continue;
            }
            let own = &name[..name.len() - service_domain(name)];
            for (at, word) in runs(own, char::is_alphanumeric) {
                let before = &location[..start + at];
                let is_port = word.bytes().all(|byte| byte.is_ascii_digit())
                    && (word.len() <= 2 || before.ends_with([':', ',']));
                if !is_port && !is_kept(word) && !before.ends_with("#(") {
                    edits.push((
                        start + at..start + at + word.len(),
                        format!("{STAND_IN}{}", self.number(word)),
                    ));
                }
            }
        }
        let mut hidden = location.to_owned();
        splice(&mut hidden, edits);
        hidden
    }

    /// A private address stays private. A public one moves to a range that is reserved for tests.
    fn hide_address(&mut self, address: Ipv4Addr) -> String {
        let network = match address.octets() {
            [127, ..] | [10, 254, ..] | [198, 18, ..] => return address.to_string(),
            _ if network_of(&address.to_string()) == Network::Private => "10.254",
            _ => "198.18",
        };
        let number = self.number(&address.to_string());
        format!("{network}.{}.{}", number / 256 % 256, number % 256)
    }

    /// Rewrites what looks like an address, a path or an account in any text, and the servers found before.
    fn hide_mentions(&mut self, text: &mut String) {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for (start, word) in runs(text, |c| {
            !c.is_whitespace() && !"\"'()[]{}<>,;=|".contains(c)
        }) {
            if ranges.last().is_some_and(|last| last.end > start) {
                continue;
            }
            if is_path(word) {
                // A path may hold spaces, so it runs to the end of its literal or line.
                let length = text[start..]
                    .find(['"', '\'', ']', '\n', '\r', '*'])
                    .unwrap_or(text.len() - start);
                ranges.push(start..start + length.max(word.len()));
            } else if is_address(word) {
                ranges.push(start..start + word.len());
            } else {
                let names = runs(word, |c| {
                    c.is_alphanumeric() || matches!(c, '.' | '-' | '_')
                });
                let names = names.map(|(at, name)| (start + at, name.trim_end_matches('.')));
                ranges.extend(
                    names
                        .filter(|(_, name)| self.servers.contains(&fold(name)))
                        .map(|(at, name)| at..at + name.len()),
                );
            }
        }
        let edits = ranges
            .into_iter()
            .map(|range| (range.clone(), self.hide(&text[range])))
            .collect();
        splice(text, edits);
    }
}

/// The values that say where the sources of a query are.
fn locations(flow: &Flow, query: usize) -> Vec<Value> {
    let (tree, root) = (flow.tree(query), flow.root(query));
    let mut found = Vec::new();
    for (node, expr) in tree.nodes() {
        if let Expr::Item { target, key } = expr
            && lists_databases(flow, flow.definition(root.at(*target)))
        {
            found.extend(tree.field(*key, "Name"));
        }
        found.extend(
            LOCATION_FIELDS
                .iter()
                .filter_map(|field| tree.field(node, field)),
        );
        let Some((function, arguments)) = tree.call(node) else {
            continue;
        };
        let positions = 0..arguments.len();
        match connectors::find(function) {
            Some(connector) if !connector.is_reader() && connector.category != "script" => {
                let is_location = |position: &usize| {
                    NOT_LOCATIONS
                        .iter()
                        .all(|role| connector.argument(role) != Some(*position))
                };
                found.extend(
                    positions
                        .filter(is_location)
                        .map(|position| arguments[position]),
                );
            }
            None if connectors::namespace_of(function)
                .is_some_and(|owner| owner != connectors::Namespace::Library) =>
            {
                found.extend(arguments.first());
            }
            _ => {}
        }
    }
    // Such a parameter names a location even while no query reads it.
    let name = fold(&flow.queries[query].name);
    let is_text = matches!(flow.expr(flow.definition(root)), Expr::Text(_));
    if is_text && LOCATION_NAMES.iter().any(|word| name.contains(word)) {
        found.push(root.node);
    }
    // A name is not resolved here, since a parameter lists its other values on the way.
    let values = found.into_iter().map(|node| root.at(node));
    // A connection may be a record: `[Server = "…"]`.
    let fields = |value: Value| {
        let record = flow.definition(value);
        flow.tree(record.query)
            .bindings(record.node)
            .iter()
            .map(move |field| record.at(field.value))
    };
    values
        .flat_map(|value| fields(value).chain([value]))
        .collect()
}

/// Whether the text ends in a connector's name and its opening bracket.
fn opens_connector(text: &str) -> bool {
    let call = text
        .trim_end()
        .strip_suffix('(')
        .unwrap_or_default()
        .trim_end();
    call.rsplit(|c: char| !c.is_alphanumeric() && c != '.')
        .next()
        .and_then(connectors::find)
        .is_some()
}

/// Whether it is a call that names a server, and no database on it.
fn lists_databases(flow: &Flow, value: Value) -> bool {
    let connector = flow
        .tree(value.query)
        .call(value.node)
        .and_then(|(function, _)| connectors::find(function));
    connector.is_some_and(|connector| {
        connector.argument("server").is_some() && connector.argument("database").is_none()
    })
}

/// Each longest run of such characters, with where it starts.
fn runs(text: &str, belongs: impl Fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(&belongs)?;
        at = text[start..]
            .find(|c| !belongs(c))
            .map_or(text.len(), |length| start + length);
        Some((start, &text[start..at]))
    })
}

fn is_kept(word: &str) -> bool {
    let is_stand_in = word
        .strip_prefix(STAND_IN)
        .is_some_and(|number| number.parse::<usize>().is_ok());
    is_stand_in
        || word.len() == 1
        || KEPT
            .split_whitespace()
            .any(|kept| word.eq_ignore_ascii_case(kept))
}

/// The length of the shortest ending of a host name that alone decides its network.
fn service_domain(name: &str) -> usize {
    let mut endings = name
        .rmatch_indices('.')
        .map(|(dot, _)| &name[dot..])
        .take(6);
    endings
        .find(|ending| network_of(&format!("a{ending}")) != Network::Other)
        .map_or(0, str::len)
}

fn is_path(word: &str) -> bool {
    matches!(word.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
        || matches!(word.as_bytes(), [b'\\', b'\\', first, ..] if first.is_ascii_alphanumeric())
}

/// A web address, an e-mail address, or `DOMAIN\user`.
fn is_address(word: &str) -> bool {
    let is_name = |part: &str| {
        part.len() >= 2
            && part.starts_with(char::is_alphabetic)
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || ".-_".contains(c))
    };
    word.contains("://") && !word.contains("://www.w3.org/")
        || word
            .split_once('@')
            .is_some_and(|(_, domain)| domain.contains('.') && is_name(domain))
        || word
            .split_once('\\')
            .is_some_and(|(domain, user)| is_name(domain) && is_name(user))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::fixture::Fixture;
    use crate::publish::routes::route;

    const QUERIES: &[&str] = &[
        r#"Sql.Database(Host & ".corp", "acmeshop")"#,
        r#"Sql.Database("tcp:acme.database.windows.net,1433", "acmeshop")"#,
        r#"Sql.Databases("db.acme.example"){[Name = "acmeshop"]}[Data]"#,
        r#"PostgreSQL.Database("192.168.7.7:5432", "acmeshop")"#,
        r#"Sql.Database(".\ACME", "acmeshop")"#,
        r#"Excel.Workbook(File.Contents("C:\Users\jsmith\OneDrive - Acme\Acme Budget.xls"))"#,
        r#"Folder.Files("\\acmefiles\share")"#,
        r#"SharePoint.Files("https://acme-my.sharepoint.com/personal/jsmith_acme_com")"#,
        r#"Web.Contents("https://acme.example", [RelativePath = "people/jsmith"]) // was on acme01, in D:\Old Files\jsmith"#,
        r#"Odbc.DataSource("Driver={X};Server=acme02;Uid=jsmith") // Sql.Database("acmeold", "acmeolddb")"#,
    ];

    fn file() -> Fixture {
        let host = r#""acme01" meta [IsParameterQuery = true, List = {"acme01", "acmelive"}, DefaultValue = "acmetest"]"#;
        let host = Fixture::new().shared_query("Host", host).shared_query(
            "Spare Server",
            r#""acmespare" meta [IsParameterQuery = true]"#,
        );
        (0..)
            .zip(QUERIES)
            .fold(host, |file, (number, m)| {
                file.query(&format!("T{number}"), m)
            })
            .role(
                "R",
                "T0",
                r#"USERNAME() IN {"jsmith@acme.example", "ACME\jsmith"}"#,
            )
            .edit(|contents| contents.inputs[0].path = "/home/jsmith/Test.pbix".into())
            .edit_role("R", |role| role.members.push("J Smith, jsmith".into()))
            .edit_table("T0", |table| {
                table.description = "See https://wiki.acme.example/jsmith.".into()
            })
    }

    #[test]
    fn no_server_path_or_user_is_left_and_a_second_pass_changes_nothing() {
        let once = file().edit(anonymise);
        let text = serde_json::to_string(&(&once.contents.inputs, &once.contents.models))
            .unwrap()
            .to_lowercase();
        assert!(
            ["acme", "smith", "192.168"]
                .iter()
                .all(|word| !text.contains(word)),
            "{text}"
        );
        assert_eq!(
            once.clone().edit(anonymise).contents.models,
            once.contents.models
        );
    }

    #[test]
    fn each_source_keeps_its_connector_and_its_route() {
        let routes = |file: Fixture| -> Vec<_> {
            let (_, lineage) = file.build();
            assert_eq!(lineage.gaps, []);
            lineage
                .m
                .sources()
                .map(|(_, source)| {
                    (
                        source.function.clone(),
                        route(source, &Config::default()).cause,
                    )
                })
                .collect()
        };
        let before = routes(file());
        assert_eq!(before.len(), QUERIES.len());
        assert_eq!(routes(file().edit(anonymise)), before);
    }
}

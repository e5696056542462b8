//! How the service reaches each source: directly, or through a gateway.

use crate::config::Config;
use crate::derive::{apply, string_enum};
use crate::lineage::m::{AddressKind, Location, Source};
use crate::model::LiveConnection;
use crate::service::connectors::{self, Connector, GatewayNeed, Namespace, Network, Trait};

/// Whether the service needs a gateway to reach a source.
#[apply(string_enum)]
#[non_exhaustive]
pub enum Gateway {
    /// It cannot be reached without one.
    #[serde(rename = "required")]
    Required,
    /// The service reaches it directly.
    #[serde(rename = "not-required")]
    NotRequired,
    /// The file does not show which.
    #[serde(rename = "unknown")]
    Unknown,
}

/// What decides a route. Each cause of a gateway has its own check.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// A file or folder on a drive letter.
    LocalFile,
    ThisMachine,
    WebPage,
    /// Access, `.xls` or `.xlsb`.
    LegacyOffice,
    Script,
    CustomConnector,
    /// The connector needs a gateway wherever its source is, or the host is private.
    OnPremises,
    /// The host's name does not say, but such sources are mostly on a private network.
    ProbablyOnPremises,
    Cloud,
    /// The location is not known, or the connector is not.
    NoVerdict,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Route {
    pub gateway: Gateway,
    pub cause: Cause,
    /// Whole sentences.
    pub reason: String,
    /// It rests on a Microsoft page or on the author's own word, so a finding may be an error.
    pub verified: bool,
    /// The kinds of credential that the connector accepts. Empty if they are not known.
    pub credentials: Vec<&'static str>,
}

impl Route {
    fn new(cause: Cause, reason: impl Into<String>) -> Self {
        let gateway = match cause {
            Cause::Cloud => Gateway::NotRequired,
            Cause::ProbablyOnPremises | Cause::CustomConnector | Cause::NoVerdict => {
                Gateway::Unknown
            }
            _ => Gateway::Required,
        };
        Self {
            gateway,
            cause,
            reason: reason.into(),
            verified: true,
            credentials: Vec::new(),
        }
    }

    fn of_connector(mut self, connector: &Connector) -> Self {
        self.verified &= connector.has(Trait::Verified);
        self
    }
}

pub(crate) fn route(source: &Source, config: &Config) -> Route {
    let Some(connector) = source.connector else {
        return of_unlisted(source);
    };
    let direct = by_connector(connector, &source.location, config);
    // A file that is out of reach has to move first, whatever reads it.
    let is_local = matches!(direct.cause, Cause::LocalFile | Cause::ThisMachine);
    let route = if is_local {
        direct
    } else {
        by_reader(source).unwrap_or(direct)
    };
    Route {
        credentials: connector.credentials(),
        ..route
    }
}

/// The route of a report's live connection.
pub(crate) fn live_route(connection: &LiveConnection, config: &Config) -> Route {
    match connectors::find("AnalysisServices.Database").filter(|_| !connection.service) {
        Some(connector) => {
            let address = connection.server.clone();
            let location = Location {
                kind: AddressKind::Server,
                address,
                ..Location::default()
            };
            Route {
                credentials: connector.credentials(),
                ..by_connector(connector, &location, config)
            }
        }
        None => Route::new(
            Cause::Cloud,
            "The model is already in the Power BI service.",
        ),
    }
}

fn of_unlisted(source: &Source) -> Route {
    let name = source.connector_name();
    match connectors::namespace_of(&source.function) {
        Some(Namespace::Unrecognised) => Route::new(
            Cause::CustomConnector,
            format!("The {name} connector is not recognised. A custom connector needs a gateway."),
        ),
        _ => Route::new(
            Cause::NoVerdict,
            format!("It is not known whether {name} needs a gateway."),
        ),
    }
}

fn by_reader(source: &Source) -> Option<Route> {
    let calls = source
        .calls
        .iter()
        .filter(|call| call.used == source.is_used());
    calls.flat_map(|call| &call.readers).find_map(|(reader, file)| match reader.function {
        "Web.Page" => Some(web_page(reader.function)),
        _ if needs_office_driver(reader, file) => Some(Route::new(
            Cause::LegacyOffice,
            "Access, .xls and .xlsb files need the Access Database Engine, which only a gateway can have.",
        )),
        _ => None,
    })
}

/// Whether `reader` needs the Access Database Engine for a file of that name.
pub(crate) fn needs_office_driver(reader: &Connector, file: &str) -> bool {
    let extension = file
        .rsplit_once('.')
        .map(|(_, extension)| extension.trim().to_ascii_lowercase());
    reader.function == "Access.Database"
        || (reader.function == "Excel.Workbook"
            && matches!(extension.as_deref(), Some("xls" | "xlsb")))
}

fn web_page(function: &str) -> Route {
    Route::new(
        Cause::WebPage,
        format!("{function} runs a browser, which the service does only on a gateway."),
    )
}

fn by_connector(connector: &Connector, location: &Location, config: &Config) -> Route {
    let name = connector.name;
    let host = location.host();
    let network = host
        .as_ref()
        .map(|_| connectors::network_of(&location.address));
    let setting = host.as_deref().and_then(|host| config.needs_gateway(host));
    let host = host.unwrap_or_default();
    let is_oracle_cloud =
        connector.function == "Oracle.Database" && host.ends_with(".oraclecloud.com");
    let route = match (connector.gateway, network, setting) {
        _ if connector.category == "script" => Route::new(
            Cause::Script,
            "The service runs scripts in queries only on a personal gateway.",
        ),
        _ if location.drive().is_some() => Route::new(
            Cause::LocalFile,
            "The path is on a drive of one computer, which the service cannot see.",
        ),
        (_, Some(Network::ThisMachine), _) => Route::new(
            Cause::ThisMachine,
            format!("\"{host}\" means whichever computer runs the query."),
        ),
        _ if connector.function == "Web.BrowserContents" => web_page(connector.function),
        _ if location.kind == AddressKind::Path && location.is_url() => Route::new(
            Cause::NoVerdict,
            "A web address is read as a file path, so the route is not known.",
        ),
        (GatewayNeed::Always, ..) if !is_oracle_cloud => Route::new(
            Cause::OnPremises,
            format!("The {name} connector needs a gateway wherever the source is."),
        ),
        (.., Some(true)) => {
            return Route::new(
                Cause::OnPremises,
                format!("The settings say that {host} needs a gateway."),
            );
        }
        (.., Some(false)) => {
            return Route::new(
                Cause::Cloud,
                format!("The settings say that {host} needs no gateway."),
            );
        }
        (GatewayNeed::Never, ..) if !host.split('.').any(|label| label == "privatelink") => {
            let caveat = if connector.has(Trait::MayBeFirewalled) {
                UNLESS_FIREWALLED
            } else {
                ""
            };
            Route::new(
                Cause::Cloud,
                format!("The service reaches {name} directly{caveat}."),
            )
        }
        (_, Some(network), _) => by_network(connector, network, &host),
        _ if location.kind == AddressKind::None || location.kind == AddressKind::Name => {
            Route::new(
                Cause::NoVerdict,
                format!("The file does not show where this {name} source is hosted."),
            )
        }
        _ => Route::new(
            Cause::NoVerdict,
            "Its address is not known until the query runs.",
        ),
    };
    route.of_connector(connector)
}

const UNLESS_FIREWALLED: &str = ", unless a firewall or private endpoint blocks it";

fn by_network(connector: &Connector, network: Network, host: &str) -> Route {
    match network {
        Network::Private | Network::ThisMachine => Route::new(
            Cause::OnPremises,
            format!("\"{host}\" can be reached only inside a private network."),
        ),
        Network::Cloud(service) => Route::new(
            Cause::Cloud,
            format!("It is in {service}, which the service reaches directly{UNLESS_FIREWALLED}."),
        ),
        Network::Either(service) => Route::new(
            Cause::ProbablyOnPremises,
            format!("{host} is in {service}, where public and private hosts are named alike."),
        ),
        Network::Other if connector.category == "web" => Route::new(
            Cause::Cloud,
            format!("{host} is assumed to be a public site."),
        ),
        Network::Other => Route::new(
            Cause::ProbablyOnPremises,
            format!(
                "{host} is not a known cloud service, so the service reaches it only if it is open to the internet."
            ),
        ),
    }
}

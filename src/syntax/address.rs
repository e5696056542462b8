//! The address of a source, in any of the forms that Power BI takes.
//!
//! | Form | Example |
//! | --- | --- |
//! | Server | `sql01`, `tcp:sql01\sales,1433`, `ora:1521/service` |
//! | URL | `https://user@example.com:8080/a/b?c`, `powerbi://api.powerbi.com/v1.0/myorg/Sales` |
//! | IP address | `10.0.0.1:5432`, `fe80::1`, `[::1]:8080` |
//! | UNC path | `\\files\share\a.csv` |
//! | Drive path | `C:\Data\a.csv` |

use std::net::IpAddr;

/// The schemes of the services that host semantic models.
const MODEL_SERVICES: [(&str, ModelService); 4] = [
    ("powerbi", ModelService::PowerBi),
    ("pbiazure", ModelService::PowerBi),
    ("pbidedicated", ModelService::PowerBi),
    ("asazure", ModelService::AzureAnalysisServices),
];

/// What may stand before the name of a SQL Server to choose a protocol.
const SQL_PROTOCOLS: [&str; 4] = ["tcp:", "np:", "lpc:", "admin:"];

const PATH_SEPARATORS: [char; 2] = ['/', '\\'];

/// A cloud service that hosts semantic models.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ModelService {
    PowerBi,
    AzureAnalysisServices,
}

impl ModelService {
    /// The service that a scheme such as `powerbi` names, in any case.
    pub fn of_scheme(scheme: &str) -> Option<Self> {
        MODEL_SERVICES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(scheme))
            .map(|(_, service)| *service)
    }
}

/// The parts of an address, as written. Any text parses: a part that it lacks is None or empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Address<'a> {
    /// What stands before `://`.
    pub scheme: Option<&'a str>,
    /// Without the brackets of an IPv6 address, or the dot that may end a domain.
    pub host: &'a str,
    /// The named instance of a server, as in `host\instance`.
    pub instance: Option<&'a str>,
    pub port: Option<u16>,
    /// With its leading separator, and without a query string or a fragment.
    pub path: &'a str,
    text: &'a str,
}

impl<'a> Address<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        let (scheme, rest) = match text.split_once("://") {
            Some((scheme, rest)) => (Some(scheme), rest),
            None => (None, text),
        };
        let rest = without_sql_protocol(rest);
        let is_server = scheme.is_none() && !rest.starts_with(PATH_SEPARATORS);

        let rest = without_query(rest).trim_start_matches(PATH_SEPARATORS);
        let (authority, rest) = split_before(rest, &['/', '\\', ',', ';']);
        let (host, port) = host_and_port(authority);

        let mut address = Self {
            scheme,
            host,
            instance: None,
            port,
            path: rest,
            text,
        };
        if is_server && !address.is_drive_path() {
            address.take_instance_and_port();
        }
        address
    }

    /// Moves a leading `\instance` and `,port`, in either order, out of the path.
    fn take_instance_and_port(&mut self) {
        loop {
            if self.instance.is_none()
                && let Some(rest) = self.path.strip_prefix('\\')
            {
                let (instance, rest) = split_before(rest, &['/', '\\', ',', ';']);
                self.instance = Some(instance);
                self.path = rest;
            } else if let Some(rest) = self.path.strip_prefix(',') {
                let (port, rest) = split_before(rest, &['/', '\\', ',', ';']);
                self.port = port.trim().parse().ok();
                self.path = rest;
            } else {
                return;
            }
        }
    }

    /// The host in lower case, the form in which hosts are compared.
    pub fn host_name(&self) -> String {
        self.host.to_lowercase()
    }

    /// Whether it has a scheme.
    pub fn is_url(&self) -> bool {
        self.scheme.is_some()
    }

    /// Whether its scheme is `http` or `https`.
    pub fn is_web(&self) -> bool {
        self.scheme.is_some_and(|scheme| scheme.starts_with("http"))
    }

    /// The service that its scheme names, as `powerbi://` does.
    pub fn model_service(&self) -> Option<ModelService> {
        ModelService::of_scheme(self.scheme?.trim())
    }

    /// Whether it starts with `\\`, as a path on a file server does.
    pub fn is_unc(&self) -> bool {
        self.text.starts_with(r"\\")
    }

    /// The letter of `C:\Data`, `C:Data` or `\\?\C:\Data`. Ask only of an address that is known to
    /// be a path, since the server `h:1521` has the same form.
    pub fn drive(&self) -> Option<char> {
        match self.text.trim_start_matches(r"\\?\").as_bytes() {
            [letter, b':', ..] if letter.is_ascii_alphabetic() => Some(char::from(*letter)),
            _ => None,
        }
    }

    /// Whether it starts like `C:\` or `C:/`, as no server does.
    pub fn is_drive_path(&self) -> bool {
        match self.text.as_bytes() {
            [letter, b':', b'\\' | b'/', ..] => letter.is_ascii_alphabetic(),
            _ => false,
        }
    }

    /// The names in the path, from the left.
    pub fn path_segments(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.path.split(PATH_SEPARATORS).skip(1)
    }

    /// The whole URL without the parts that may be secret: user, password, query and fragment.
    pub fn without_credentials(&self) -> String {
        let url = without_query(self.text);
        let Some((scheme, rest)) = url.split_once("://") else {
            return url.to_owned();
        };

        // A password may hold `\`, `,` or `;`, so here only a `/` ends the authority.
        let (authority, path) = split_before(rest, &['/']);
        format!("{scheme}://{}{path}", without_user(authority))
    }
}

fn without_sql_protocol(text: &str) -> &str {
    for protocol in SQL_PROTOCOLS {
        if let Some((start, rest)) = text.split_at_checked(protocol.len())
            && start.eq_ignore_ascii_case(protocol)
        {
            return rest;
        }
    }
    text
}

fn without_query(text: &str) -> &str {
    split_before(text, &['?', '#']).0
}

fn without_user(authority: &str) -> &str {
    authority.rsplit('@').next().unwrap_or(authority)
}

/// Splits `text` before the first of `delimiters`, or else at its end.
fn split_before<'a>(text: &'a str, delimiters: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.find(delimiters).unwrap_or(text.len()))
}

/// Reads `user@host:port`, of which only the host is required.
fn host_and_port(authority: &str) -> (&str, Option<u16>) {
    let server = without_user(authority).trim();
    let (host, port) = if let Some(bracketed) = server.strip_prefix('[') {
        bracketed.split_once(']').unwrap_or((bracketed, ""))
    } else if server.parse::<IpAddr>().is_ok() {
        (server, "")
    } else {
        split_before(server, &[':'])
    };

    let port = port.strip_prefix(':').and_then(|port| port.parse().ok());
    // A dot alone is SQL Server's name for the local machine.
    if host == "." {
        (host, port)
    } else {
        (host.trim_end_matches('.'), port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `scheme|host|instance|port|path`.
    fn parts(text: &str) -> String {
        let address = Address::parse(text);
        let port = address.port.map(|port| port.to_string());
        [
            address.scheme.unwrap_or_default(),
            address.host,
            address.instance.unwrap_or_default(),
            &port.unwrap_or_default(),
            address.path,
        ]
        .join("|")
    }

    #[test]
    fn each_form_is_split_into_its_parts() {
        for (text, expected) in [
            (" sql01 ", "|sql01|||"),
            (r"TCP:Sql01\Sales,1433", "|Sql01|Sales|1433|"),
            (r"sql01,1433\sales", "|sql01|sales|1433|"),
            (r".\SQLEXPRESS", "|.|SQLEXPRESS||"),
            ("ora.corp.:1521/hr", "|ora.corp||1521|/hr"),
            (r"\\files\share\a.csv", r"|files|||\share\a.csv"),
            (r"np:\\sql01\pipe\sql", r"|sql01|||\pipe\sql"),
            (
                "https://u:p@a.com:8080/b/c?d=/e#f",
                "https|a.com||8080|/b/c",
            ),
            ("http://[::1]:8080/x", "http|::1||8080|/x"),
            ("fe80::1", "|fe80::1|||"),
            ("fe80::1,1433", "|fe80::1||1433|"),
            ("", "||||"),
        ] {
            assert_eq!(parts(text), expected, "{text}");
        }
    }

    #[test]
    fn a_drive_has_a_path_and_no_instance() {
        let address = Address::parse(r"C:\Data\a.csv");
        assert_eq!((address.drive(), address.instance), (Some('C'), None));
        assert!(address.path_segments().eq(["Data", "a.csv"]));
        assert_eq!(Address::parse(r"\\?\d:\Data").drive(), Some('d'));
        assert!(!Address::parse("h:1521").is_drive_path());
    }

    #[test]
    fn a_scheme_names_its_service_in_any_case() {
        let service = |text| Address::parse(text).model_service();
        for text in ["powerbi://a", "PBIAzure://a", " pbidedicated://a"] {
            assert_eq!(service(text), Some(ModelService::PowerBi), "{text}");
        }
        assert_eq!(
            service("asazure://a"),
            Some(ModelService::AzureAnalysisServices)
        );
        assert_eq!(service("https://api.powerbi.com"), None);
    }

    #[test]
    fn credentials_are_left_out_of_a_url() {
        for (text, expected) in [
            (r"ftp://CORP\me:a,b@c@h:21/d@e", "ftp://h:21/d@e"),
            ("https://h/a?sig=1#b", "https://h/a"),
            ("orders?next=https://u@h", "orders"),
        ] {
            assert_eq!(Address::parse(text).without_credentials(), expected);
        }
    }
}

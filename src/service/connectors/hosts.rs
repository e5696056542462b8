//! Where a server or address is, judged by its name alone. These rules are our own.

use std::net::IpAddr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Network {
    ThisMachine,
    /// A private address, a private link, or a name that only a company's own network resolves.
    Private,
    /// A public cloud service, by name.
    Cloud(&'static str),
    /// A service whose public and private hosts are named alike.
    Either(&'static str),
    /// A name or address that looks public.
    Other,
}

/// The host of a server name, URL or UNC path, in lower case: no scheme, user, instance, port or path.
pub(crate) fn host_of(address: &str) -> String {
    let address = address.trim().to_lowercase();
    let rest = address
        .split_once("://")
        .map_or(address.as_str(), |(_, rest)| rest);
    let rest = ["tcp:", "np:", "lpc:", "admin:"]
        .iter()
        .find_map(|p| rest.strip_prefix(p))
        .unwrap_or(rest);
    let authority = rest
        .trim_start_matches(['\\', '/'])
        .split(['/', '\\', '?', '#', ',', ';'])
        .next();
    let host = authority
        .unwrap_or_default()
        .rsplit('@')
        .next()
        .unwrap_or_default()
        .trim();
    let host = match host.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None if host.parse::<IpAddr>().is_ok() => Some(host),
        None => host.split(':').next(),
    };
    let host = host.unwrap_or_default();
    if host == "." {
        host
    } else {
        host.trim_end_matches('.')
    }
    .to_owned()
}

pub(crate) fn network_of(address: &str) -> Network {
    let scheme = address
        .trim()
        .split_once("://")
        .map(|(scheme, _)| scheme.to_ascii_lowercase());
    let host = host_of(address);
    if let Ok(ip) = host.parse() {
        return network_of_ip(ip);
    }
    if matches!(&*host, "localhost" | "." | "(local)" | "(localdb)") || host.ends_with(".localhost")
    {
        return Network::ThisMachine;
    }
    match scheme.as_deref() {
        Some("asazure") => return Network::Cloud("Azure Analysis Services"),
        Some("powerbi" | "pbiazure") => return Network::Cloud("Power BI"),
        _ => {}
    }
    // What is left of a descriptor or a placeholder is no name, and says nothing.
    if host.is_empty()
        || !host
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.$".contains(c))
    {
        return Network::Other;
    }
    if !host.contains('.') || host.split('.').any(|label| label == "privatelink") {
        return Network::Private;
    }
    if is_managed_instance(&host) {
        return Network::Either("Azure SQL Managed Instance");
    }
    super::rows(include_str!("hosts.tsv"))
        .find_map(|row| by_ending(row, &host))
        .unwrap_or(Network::Other)
}

fn by_ending(row: &'static str, host: &str) -> Option<Network> {
    let mut cells = row.split('\t');
    let (kind, ending, service) = (
        cells.next()?,
        cells.next()?,
        cells.next().unwrap_or_default(),
    );
    (host.ends_with(ending) || host == &ending[1..]).then_some(match kind {
        "cloud" => Network::Cloud(service),
        "either" => Network::Either(service),
        _ => Network::Private,
    })
}

fn is_managed_instance(host: &str) -> bool {
    host.strip_suffix(".database.windows.net")
        .is_some_and(|name| {
            name.contains('.')
                && !name
                    .split('.')
                    .any(|label| matches!(label, "public" | "secondary"))
        })
}

fn network_of_ip(ip: IpAddr) -> Network {
    match ip {
        _ if ip.is_loopback() => Network::ThisMachine,
        IpAddr::V4(ip) if ip.is_private() || ip.is_link_local() => Network::Private,
        IpAddr::V6(ip) if ip.is_unique_local() || ip.is_unicast_link_local() => Network::Private,
        _ => Network::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::Network::*;
    use super::*;

    #[test]
    fn a_host_is_judged_without_its_trimmings() {
        for (address, network) in [
            (r".\SQLEXPRESS", ThisMachine),
            (r"(localdb)\v11", ThisMachine),
            ("http://[::1]:8080/x", ThisMachine),
            ("localhost.example.com", Other),
            ("SQL01,1433", Private),
            (r"\\files\share\a.csv", Private),
            ("172.20.1.1:5432", Private),
            ("172.32.1.1", Other),
            ("a.privatelink.snowflakecomputing.com", Private),
            (
                "tcp:dw.database.windows.net,1433",
                Cloud("Azure SQL Database"),
            ),
            (
                "mi.abc123.database.windows.net",
                Either("Azure SQL Managed Instance"),
            ),
            (
                "mi.public.abc123.database.windows.net,3342",
                Cloud("Azure SQL Database"),
            ),
            ("https://user@intranet.corp/a?b=.sharepoint.com", Private),
            ("https://notsharepoint.com", Other),
        ] {
            assert_eq!(network_of(address), network, "{address}");
        }
    }
}

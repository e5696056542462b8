//! Words in a location that say that it is not production.

use crate::lineage::m::{AddressKind, Location};
use crate::privacy::sensitive::words;

const MARKERS: &[&str] = &[
    "dev",
    "development",
    "nonprod",
    "preprod",
    "qa",
    "sandbox",
    "test",
    "tst",
    "uat",
];

/// Production services that have a marker in their own name.
const SERVICES: &[&str] = &[
    "dev.azure.com",
    "dev.azuresynapse.net",
    "dev.virtualearth.net",
];

/// A whole word such as `dev` or `uat` in the name of a server, database or site.
pub(crate) fn marker(location: &Location) -> Option<&'static str> {
    let host = location.host().unwrap_or_default();
    // The last label is a domain such as `.dev` or Qatar's `.qa`.
    let own_host = SERVICES
        .iter()
        .find_map(|service| host.strip_suffix(service));
    let own_host = own_host.unwrap_or(host.rsplit_once('.').map_or(&host, |(rest, _)| rest));
    let segments: Vec<&str> = location.address.split(['/', '\\']).collect();
    let sites = segments
        .windows(2)
        .filter(|pair| ["sites", "teams", "myorg"].contains(&&*pair[0].to_lowercase()));
    let server = match location.kind {
        AddressKind::Name if !location.is_url() => segments.first(),
        AddressKind::Server if !location.is_url() && host.contains('.') => segments.get(1),
        AddressKind::Server if !location.is_url() => {
            return [&location.address, &location.database]
                .into_iter()
                .find_map(|name| marker_in(name));
        }
        _ => None,
    };
    let names = [own_host, &location.database]
        .into_iter()
        .chain(sites.map(|pair| pair[1]))
        .chain(server.copied());
    names.into_iter().find_map(marker_in)
}

/// A marker that ends a token counts, as in `SalesDev01`. One that starts it does not, as in `DevOps`.
fn marker_in(name: &str) -> Option<&'static str> {
    name.replace("%20", " ")
        .split(|c: char| !c.is_alphanumeric())
        .find_map(|token| {
            let last = words(token)
                .into_iter()
                .rfind(|word| !word.starts_with(|c: char| c.is_numeric()))?;
            MARKERS.iter().copied().find(|marker| {
                last.eq_ignore_ascii_case(marker) || token.eq_ignore_ascii_case(marker)
            })
        })
}

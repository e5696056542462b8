//! Words in a location that say that it is not production.

use crate::identifier::split_words;
use crate::lineage::m::{AddressKind, Location};
use crate::syntax::address::Address;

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

/// The segments of a URL after which comes the name of a SharePoint site or of a workspace.
const SITE_PREFIXES: &[&str] = &["sites", "teams", "myorg"];

/// A whole word such as `dev` or `uat` in the name of a server, database or site.
pub(crate) fn marker(location: &Location) -> Option<&'static str> {
    let address = location.parsed_address();
    let host = location.host().unwrap_or_default();
    let is_server = location.kind == AddressKind::Server && !address.is_url();
    if is_server && !host.contains('.') {
        // It has no domain to leave out, and its capitals may mark a word, as in `SalesDev01`.
        return marker_in(&location.address).or_else(|| marker_in(&location.database));
    }

    let mut names = vec![without_domain(&host), &location.database];
    names.extend(site_names(&address));
    if is_server {
        // Oracle's service, as in `host/service`, is its counterpart of an instance.
        names.extend(address.instance.or_else(|| address.path_segments().next()));
    } else if location.kind == AddressKind::Name && !address.is_url() {
        names.extend(location.address.split(['/', '\\']).next());
    }
    names.into_iter().find_map(marker_in)
}

/// The part of a host name that its owner chose. The last label may be `.dev` or Qatar's `.qa`.
fn without_domain(host: &str) -> &str {
    let before_service = SERVICES
        .iter()
        .find_map(|service| host.strip_suffix(service));
    before_service.unwrap_or_else(|| host.rsplit_once('.').map_or(host, |(rest, _)| rest))
}

fn site_names<'a>(address: &Address<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_prefix = |segment: &str| {
        SITE_PREFIXES
            .iter()
            .any(|prefix| segment.eq_ignore_ascii_case(prefix))
    };
    let pairs = address.path_segments().zip(address.path_segments().skip(1));
    pairs
        .filter(move |(before, _)| is_prefix(before))
        .map(|(_, name)| name)
}

fn marker_in(name: &str) -> Option<&'static str> {
    name.replace("%20", " ")
        .split(|c: char| !c.is_alphanumeric())
        .find_map(marker_ending)
}

/// A marker that ends a token counts, as in `SalesDev01`. One that starts it does not: `DevOps`.
fn marker_ending(token: &str) -> Option<&'static str> {
    let last_word = split_words(token)
        .into_iter()
        .rfind(|word| !word.starts_with(char::is_numeric))?;
    // The whole token is tried too, since `NonProd` splits into two words.
    MARKERS
        .iter()
        .copied()
        .find(|marker| last_word == *marker || token.eq_ignore_ascii_case(marker))
}

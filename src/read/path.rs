//! Paths as a file source names them: text, separated by `/`.

/// The last part.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The last part without its extension.
pub(crate) fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.')
        .map(|(stem, _)| stem)
        .filter(|stem| !stem.is_empty())
        .unwrap_or(name)
}

pub(super) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let found = file_name(path).rsplit_once('.');
    found.is_some_and(|(_, found)| {
        extensions
            .iter()
            .any(|wanted| wanted.eq_ignore_ascii_case(found))
    })
}

/// The folder that holds `path`. That of a bare name is `.`.
pub(super) fn parent(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None => ".",
    }
}

pub(super) fn join(folder: &str, name: &str) -> String {
    match folder {
        "" | "." => name.to_owned(),
        _ => format!("{}/{name}", folder.trim_end_matches('/')),
    }
}

/// What follows `folder` in a path that lies below it, or is it.
pub(super) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = match folder {
        _ if folder == path => "",
        "" | "." => path,
        _ => path
            .strip_prefix(folder.trim_end_matches('/'))?
            .strip_prefix('/')?,
    };
    (!is_absolute(rest) && rest.split('/').all(|part| part != "..")).then_some(rest)
}

/// Whether what a user wrote is the whole of `path` or its last parts, in any case and with either
/// kind of slash: `Sales.pbix` and `bi\sales.pbix` both name `C:/bi/Sales.pbix`.
pub(crate) fn ends_with(path: &str, written: &str) -> bool {
    let mut parts = last_parts(path);
    last_parts(written).all(|wanted| {
        parts
            .next()
            .is_some_and(|part| crate::text::same_name(part, wanted))
    })
}

/// The names in a path, from the last to the first.
pub(crate) fn last_parts(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
}

/// For each path, its shortest end that no other has: `a/x`, `b/x` and `b/y` give `a/x`, `b/x` and `y`.
pub(crate) fn distinct_ends<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    let ends_of = |path: &'a str| {
        path.rmatch_indices('/')
            .map(move |(at, _)| &path[at + 1..])
            .chain([path])
    };
    let mut owners = foldhash::HashMap::<String, usize>::default();
    for end in paths.iter().flat_map(|path| ends_of(path)) {
        *owners.entry(crate::text::fold(end)).or_default() += 1;
    }

    let is_distinct = |end: &&str| owners[&crate::text::fold(end)] == 1;
    paths
        .iter()
        .map(|path| ends_of(path).find(is_distinct).unwrap_or(path))
        .collect()
}

pub(super) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..])
}

/// Where `relative` leads from `folder`, worked out from the text alone.
pub(super) fn resolve(folder: &str, relative: &str) -> String {
    relative
        .split(['/', '\\'])
        .fold(folder.to_owned(), |path, part| match part {
            "" | "." => path,
            ".." if !matches!(file_name(&path), "" | "." | "..") => parent(&path).to_owned(),
            _ => join(&path, part),
        })
}

/// Drops what does not change a path's meaning, so that two spellings of it compare equal.
pub(super) fn tidy(mut path: &str) -> &str {
    while let Some(shorter) = path
        .strip_prefix("./")
        .or_else(|| path.strip_suffix('/'))
        .or_else(|| path.strip_suffix("/."))
        && !shorter.is_empty()
    {
        path = shorter;
    }
    if path.is_empty() { "." } else { path }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_resolve_without_the_file_system() {
        assert_eq!(
            resolve("a/Shop.Report", "..\\Shop.SemanticModel/"),
            "a/Shop.SemanticModel"
        );
        assert_eq!(resolve("Shop.Report", "../M"), "M");
        assert_eq!(resolve("Shop.Report", "../../M"), "../M");
        assert_eq!(tidy("./a/b/./"), "a/b");
    }

    #[test]
    fn a_path_that_leaves_a_folder_is_not_below_it() {
        assert_eq!(below("a", "a/b/c"), Some("b/c"));
        assert_eq!(below("..", "../b"), Some("b"));
        for (folder, path) in [
            ("a", "ab/c"),
            (".", "../b"),
            ("..", "../../b"),
            (".", "/etc"),
        ] {
            assert_eq!(below(folder, path), None, "{path}");
        }
    }
}

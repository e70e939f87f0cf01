//! Paths as plans write them.

/// A path that ends in one of these is a file of the project.
const SOURCE_EXTENSIONS: [&str; 9] = ["ts", "tsx", "js", "jsx", "py", "cs", "go", "rs", "java"];

/// The path that a word is, without its host and query string. `None` for somebody else's URL.
pub(super) fn of_word(word: &str) -> Option<&str> {
    let word = bare(word);
    let path = match split_host(word) {
        Some((host, path)) if is_own_host(host) => path,
        None if word.starts_with("api/") => word,
        None if word.starts_with('/') && !word.starts_with("//") => word,
        _ => return None,
    };
    let path = without_query(path);
    let is_source = path.rsplit_once('.').is_some_and(|(_, end)| SOURCE_EXTENSIONS.contains(&end));
    (!is_source).then_some(path)
}

/// A word without the punctuation of the sentence around it.
pub(super) fn bare(word: &str) -> &str {
    let word = word.trim_start_matches(['(', '"', '\'', '`', '“']);
    let mut word = word.trim_end_matches([',', ';', ':', '"', '\'', '`', '”']);
    if !word.ends_with("..") {
        word = word.trim_end_matches('.');
    }
    if word.contains('(') { word } else { word.trim_end_matches(')') }
}

/// The host and the path of a URL.
pub(super) fn split_host(url: &str) -> Option<(&str, &str)> {
    let rest = url.strip_prefix("http://").or(url.strip_prefix("https://"));
    let rest = rest.or(url.starts_with("localhost:").then_some(url))?;
    Some(rest.find('/').map_or((rest, "/"), |slash| rest.split_at(slash)))
}

fn is_own_host(host: &str) -> bool {
    let name = host.split(':').next().unwrap_or_default();
    matches!(name, "localhost" | "127.0.0.1" | "0.0.0.0") || name.ends_with(".azurewebsites.net")
}

/// The question mark of an optional parameter, as in `{id?}` or `:id?`, stays.
pub(super) fn without_query(path: &str) -> &str {
    let starts_query = |&(at, _): &(usize, &str)| {
        let is_last_of_parameter = segments(&path[..at]).next_back().is_some_and(is_parameter);
        let rest = &path[at + 1..];
        !(is_last_of_parameter && (rest.is_empty() || rest.starts_with(['}', '/', '>'])))
    };
    let query = path.match_indices('?').find(starts_query);
    query.map_or(path, |(at, _)| path[..at].trim_end_matches(['[', '(', '{']))
}

pub(super) fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// In lower case. Empty for the root.
pub(super) fn first_segment(path: &str) -> String {
    segments(path).next().unwrap_or_default().to_lowercase()
}

pub(super) fn is_parameter(segment: &str) -> bool {
    segment.starts_with([':', '{', '<', '[', '$'])
}

pub(super) fn is_api(path: &str) -> bool {
    segments(path).next().is_some_and(|first| first.eq_ignore_ascii_case("api"))
}

/// Whether a path with no method may only be what a group of routes starts with.
pub(super) fn is_group(path: &str) -> bool {
    segments(path)
        .next_back()
        .is_some_and(|last| matches!(last, "api" | "auth" | "admin") || is_version(last))
}

pub(super) fn is_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// What stays of a path where its end may be left out: `/tools` of `/tools[/:id]`.
pub(super) fn before_optional_end(path: &str) -> Option<&str> {
    let bracket = ["[/", "(/", "{/"].iter().filter_map(|mark| path.find(mark)).min();
    bracket.map(|at| &path[..at])
}

/// Whether it stands for one route, and is no example, abbreviation or choice of several.
pub(super) fn is_definite(path: &str) -> bool {
    let is_definite = |segment: &str| {
        if is_parameter(segment) {
            let is_closed = segment.starts_with([':', '$']) || segment.contains(['}', '>', ']']);
            return is_closed && (segment.contains(':') || !segment.contains(['|', ',']));
        }
        let digits = segment.bytes().filter(u8::is_ascii_digit).count();
        let is_value = digits == segment.len() || digits >= 3;
        let is_shortened =
            segment.contains("..") || segment.contains('*') && !segment.starts_with('*');
        !is_value && !is_shortened && !segment.contains(['|', ',', '…', '(', '[', '#', '→'])
    };
    segments(path).all(is_definite)
}

/// The same for all spellings of one path.
pub(super) fn shape(path: &str) -> String {
    let shapes = segments(path).map(|segment| if is_parameter(segment) { ":" } else { segment });
    shapes.flat_map(|segment| ["/", segment]).collect::<String>().to_lowercase()
}

/// Whether `path` is written with `base`, or beside it as `/api/health` is beside `/api/v1`.
pub(super) fn carries(path: &str, base: &str) -> bool {
    first_segment(path) == first_segment(base)
        || is_api(path) && format!("{}/", shape(path)).contains(&format!("{}/", shape(base)))
}

/// `path` under `base`. What the end of one shares with the start of the other is written once.
pub(super) fn join(base: &str, path: &str) -> String {
    let (base, rest): (Vec<_>, Vec<_>) = (segments(base).collect(), segments(path).collect());
    let shared =
        (1..=base.len()).rev().find(|&count| rest.starts_with(&base[base.len() - count..]));
    format!("/{}", [&base[..], &rest[shared.unwrap_or(0)..]].concat().join("/"))
}

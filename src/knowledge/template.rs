//! A route's path, in whichever framework's spelling, as segments that can be compared.

use super::pattern::fits;

/// Stands in a path for a part that is not known.
pub const UNKNOWN: char = '\0';

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// In lower case.
    Literal(String),
    /// With the values that its constraint lists.
    Parameter(Vec<String>),
    /// Literal text around parameters, which are written as `*`.
    Mixed(String),
    /// All that follows.
    Rest,
    /// Any number of segments that are not known.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template(pub Vec<Segment>);

/// The most forms that the optional parts of one path give.
const MAX_FORMS: usize = 16;
const MAX_LENGTH: usize = 2_000;

impl Template {
    /// Each form of a path: one with and one without each optional part.
    pub fn forms(path: &str) -> Vec<Self> {
        if path.len() > MAX_LENGTH {
            return vec![Self(vec![Segment::Unknown])];
        }
        let mut forms = Vec::new();
        for spelled in without_groups(path) {
            let pieces = split(&spelled);
            let mut own = vec![Vec::new()];
            for (place, piece) in pieces.iter().enumerate() {
                let (segment, is_optional) = segment(piece, place + 1 == pieces.len());
                let shorter =
                    if is_optional && own.len() < MAX_FORMS { own.clone() } else { Vec::new() };
                own.iter_mut().for_each(|form| form.push(segment.clone()));
                own.extend(shorter);
            }
            forms.extend(own.into_iter().map(Self));
        }
        forms
    }

    pub fn is_open(&self) -> bool {
        self.0.iter().any(|it| matches!(it, Segment::Rest | Segment::Unknown))
    }

    /// Its literal segments alone.
    pub fn literals(&self) -> String {
        Self(self.0.iter().filter(|it| matches!(it, Segment::Literal(_))).cloned().collect())
            .to_string()
    }

    /// False where a literal of it stands in the way, which is quicker to tell.
    pub fn could_be(&self, planned: &Self) -> bool {
        self.0
            .iter()
            .zip(&planned.0)
            .all(|(own, wanted)| !matches!(own, Segment::Literal(_)) || own == wanted)
    }

    /// Whether it serves `planned` for certain. `is_tested` says whether a handler looks for a literal.
    pub fn serves(&self, planned: &Self, is_tested: impl Fn(&str) -> bool) -> bool {
        self.0.len() == planned.0.len()
            && self.0.iter().zip(&planned.0).all(|pair| match pair {
                (Segment::Unknown, _) => false,
                (Segment::Parameter(values), Segment::Literal(wanted)) => {
                    values.contains(wanted) || is_tested(wanted)
                }
                (Segment::Mixed(pattern), Segment::Literal(wanted)) => fits(pattern, wanted),
                (Segment::Rest | Segment::Parameter(_), Segment::Rest) => true,
                (Segment::Rest, Segment::Parameter(_)) => {
                    self.0.len() > 1
                        && !matches!(&self.0[..], [Segment::Literal(only), _] if only == "api")
                }
                (Segment::Parameter(_), Segment::Parameter(_) | Segment::Mixed(_)) => true,
                (own, wanted) => own == wanted,
            })
    }

    /// Whether it could serve `planned`, were its unknown parts and its rest the right ones.
    pub fn could_serve(&self, planned: &Self) -> bool {
        // For each count of the planned segments, whether ours so far can stand for them.
        let mut reached = vec![false; planned.0.len() + 1];
        reached[0] = true;
        for own in &self.0 {
            let before = reached.clone();
            for count in 0..reached.len() {
                reached[count] = match own {
                    Segment::Unknown | Segment::Rest => before[..=count].contains(&true),
                    _ => {
                        count > 0
                            && before[count - 1]
                            && Self(vec![own.clone()])
                                .serves(&Self(vec![planned.0[count - 1].clone()]), |_| false)
                    }
                };
            }
        }
        reached[planned.0.len()]
    }
}

impl std::fmt::Display for Template {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.iter().try_for_each(|segment| match segment {
            Segment::Literal(text) | Segment::Mixed(text) => write!(out, "/{text}"),
            Segment::Parameter(_) => out.write_str("/:id"),
            Segment::Rest | Segment::Unknown => out.write_str("/*"),
        })
    }
}

/// `a[/b]`, `a(/b)` and `a{/b}`, with and without each group.
fn without_groups(path: &str) -> Vec<String> {
    let path =
        path.replace("(.:format)", "").replace("\\/", "/").replace("/?$", "/").replace("/?(", "/(");
    let path = path.strip_suffix("/?").unwrap_or(&path).to_owned();
    let (mut done, mut pending) = (Vec::new(), vec![path]);
    while let Some(path) = pending.pop() {
        let start = ["[/", "(/", "{/"].iter().filter_map(|it| path.find(it)).min();
        match start
            .zip(start.and_then(|it| closing(&path, it)))
            .filter(|_| done.len() + pending.len() < MAX_FORMS)
        {
            Some((start, end)) => {
                let rest = path[end + 1..].trim_start_matches('?');
                pending.push([&path[..start], rest].concat());
                pending.push([&path[..start], &path[start + 1..end], rest].concat());
            }
            None => done.push(path),
        }
    }
    done
}

/// Where the bracket at `start` closes.
fn closing(text: &str, start: usize) -> Option<usize> {
    let mut depth = 0;
    let (end, _) = text[start..].char_indices().find(|(_, c)| {
        depth += i32::from("([{<".contains(*c)) - i32::from(")]}>".contains(*c));
        depth == 0
    })?;
    Some(start + end)
}

/// The pieces between slashes that lie in no bracket, up to a query.
fn split(path: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0);
    let mut end = path.len();
    for (at, c) in path.char_indices() {
        depth += i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c) && depth > 0);
        if c == '/' && depth == 0 {
            pieces.push(&path[start..at]);
            start = at + 1;
        } else if c == '?' && depth == 0 && path[at + 1..].starts_with(|it| it != '/' && it != '$')
        {
            end = at;
            break;
        }
    }
    pieces.push(&path[start..end]);
    let pieces = pieces
        .into_iter()
        .map(|it| if it == "{$}" { "" } else { it.trim_matches(['^', '$', '~']) });
    pieces.filter(|it| !it.is_empty()).collect()
}

/// The segment, and whether it may be left out.
fn segment(piece: &str, is_last: bool) -> (Segment, bool) {
    if piece.contains(UNKNOWN) {
        return (Segment::Unknown, false);
    }
    let (mut pattern, mut inner, mut rest) = (String::new(), String::new(), piece);
    while let Some(c) = rest.chars().next() {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let length = match c {
            '(' | '[' | '{' | '<' => closing(rest, 0).map_or(rest.len(), |end| end + 1),
            ':' if pattern.is_empty() || pattern.ends_with(['.', '-', '@']) => {
                1 + rest[1..].find(|c| !is_name(c)).unwrap_or(rest.len() - 1)
            }
            '*' => 1 + rest[1..].find(|c| !is_name(c)).unwrap_or(rest.len() - 1),
            '\\' if rest[1..].starts_with(['d', 'w']) => 2,
            '?' | '+' if pattern.ends_with('*') => 1,
            _ => 0,
        };
        if length == 0 {
            pattern.extend(c.to_lowercase().filter(|it| *it != '\\'));
        } else if !pattern.ends_with('*') {
            pattern.push('*');
        }
        inner.push_str(&rest[..length]);
        rest = &rest[length.max(c.len_utf8())..];
    }
    let is_rest = ["{*", "{**", "*", "<path:", "[...", "[[...", "(.*", "(.+"]
        .iter()
        .any(|it| inner.starts_with(it))
        || ["...}", ":path}", "..>", ".*}", ".+}", ".*)", ".+)", "*"]
            .iter()
            .any(|it| inner.ends_with(it))
        || piece == ".*";
    let name_part = inner.split([':', '(']).next().unwrap_or_default();
    let is_optional = inner.ends_with('?')
        || inner.ends_with("?}")
        || inner.starts_with("[[")
        || inner.starts_with('{') && (name_part.contains(['=', '?']));
    let segment = match &*pattern {
        "*" | ".*" if is_rest && is_last => Segment::Rest,
        "*" => Segment::Parameter(listed_values(&inner)),
        _ if is_last && piece.ends_with('*') && inner == "*" => Segment::Rest,
        _ if pattern.contains('*') => Segment::Mixed(pattern),
        _ => Segment::Literal(pattern),
    };
    (segment, is_optional)
}

/// The words of a constraint such as `:kind(new|used)`.
fn listed_values(parameter: &str) -> Vec<String> {
    let is_list = parameter.contains('|') || parameter.contains("any(");
    let words = parameter.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    words.filter(|it| is_list && !it.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn serves(served: &str, planned: &str) -> bool {
        let planned = &Template::forms(planned)[0];
        Template::forms(served).iter().any(|form| form.serves(planned, |_| false))
    }

    #[test]
    fn every_spelling_of_a_parameter_is_one() {
        let spellings = [
            "/Loans/:id/",
            "loans/{key:int}",
            "/loans/<int:pk>",
            "/loans/[slug]",
            r"^loans/(?P<id>[^/]+)/?$",
            r"/loans/:id(\d+)",
            "/loans/:id{[0-9]+}",
            r"/loans/{id<\d+>}",
            "/loans/<id>?<full>",
            "/loans/<id>/?<full>",
            r"^\/loans\/(\d+)$",
        ];
        assert_eq!(spellings.iter().find(|it| !serves(it, "/loans/{loanId}?full=1")), None);
        assert_eq!(
            spellings.iter().find(|it| serves(it, "/loans/overdue") || serves(it, "/loans")),
            None
        );
    }

    #[test]
    fn an_optional_part_serves_both_forms() {
        for served in [
            "/loans/:id?",
            "/loans/{id?}",
            "/loans{/:id}",
            "/loans(/:id)",
            "/loans[/{id}]",
            "/loans/[[id]]",
            "loans/{id=1}",
        ] {
            assert!(serves(served, "/loans") && serves(served, "/loans/:id"), "{served}");
        }
    }

    #[test]
    fn a_constraint_serves_the_values_that_it_lists() {
        assert!(serves("/loans/:state(open|overdue)", "/loans/overdue"));
        assert!(!serves("/loans/:state(open|overdue)", "/loans/lost"));
    }

    #[test]
    fn an_unknown_part_could_be_anything_in_its_place() {
        let could = |served: &str, planned| {
            Template::forms(served)[0].could_serve(&Template::forms(planned)[0])
        };
        assert!(could("\0/loans", "/api/v1/loans") && could("/api/\0", "/api/loans/:id"));
        assert!(!could("\0/loans", "/api/books") && !could("/admin/\0", "/api/loans"));
    }
}

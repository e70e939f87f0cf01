//! Lines, quotes and comments, for the formats that are read line by line.

/// Each line, without its ending, and where it starts.
pub(super) fn lines_at(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let offset = std::mem::replace(next, *next + line.len());
        Some((offset, line.trim_end_matches(['\r', '\n'])))
    })
}

/// `value` without the quotes around it, if it is one quoted text.
pub(super) fn unquoted(value: &str) -> &str {
    let inside =
        |quote| value.strip_prefix(quote)?.strip_suffix(quote).filter(|text| !text.contains(quote));
    inside('"').or_else(|| inside('\'')).unwrap_or(value)
}

/// `line` up to the first of `marks` that begins a word outside quotes.
pub(super) fn before_comment<'a>(line: &'a str, marks: &[&str]) -> &'a str {
    &line[..find_mark(line, marks).unwrap_or(line.len())]
}

pub(super) fn find_mark(line: &str, marks: &[&str]) -> Option<usize> {
    let (mut quote, mut previous) = (None, ' ');
    for (at, letter) in line.char_indices() {
        match quote {
            Some(open) if letter == open && previous != '\\' => quote = None,
            Some(_) => {}
            None if matches!(letter, '"' | '\'') && !previous.is_alphanumeric() => {
                quote = Some(letter)
            }
            None if previous.is_whitespace() && marks.iter().any(|m| line[at..].starts_with(m)) => {
                return Some(at);
            }
            None => {}
        }
        previous = letter;
    }
    None
}

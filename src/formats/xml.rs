//! XML: each element with its text, and each attribute as a key below it.

use quick_xml::escape::unescape;
use quick_xml::events::Event;

use super::lines;
use super::setting::{MAX_DEPTH, Setting, joined};

/// The settings of a whole document. `None` if it is broken.
pub fn xml(text: &str) -> Option<Vec<Setting>> {
    let (settings, unread) = parse(text);
    (unread.is_none() && !settings.is_empty()).then_some(settings)
}

pub(super) fn settings(text: &str) -> Vec<Setting> {
    let (mut settings, unread) = parse(text);
    let unread = if settings.is_empty() { Some(0) } else { unread };
    settings.extend(unread.into_iter().flat_map(|from| lines::settings(text, from)));
    settings
}

/// What was read, and the offset of the first mistake.
fn parse(text: &str) -> (Vec<Setting>, Option<usize>) {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut settings: Vec<Setting> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let unread = loop {
        let offset = text.floor_char_boundary(reader.buffer_position() as usize);
        let Some(event) = reader.read_event().ok().filter(|_| open.len() < MAX_DEPTH) else {
            break Some(offset);
        };
        match (&event, open.last().copied()) {
            (Event::Start(tag) | Event::Empty(tag), parent) => {
                let parent = parent.map_or("", |parent| &settings[parent].key);
                let key = joined(parent, tag.local_name().as_ref());
                open.extend(matches!(event, Event::Start(_)).then_some(settings.len()));
                settings.push(Setting::new(&key, "", offset));
                settings.extend(tag.attributes().with_checks(false).flatten().map(|attribute| {
                    let key = joined(&key, attribute.key.as_ref());
                    Setting::new(key, unescaped(&attribute.value), offset)
                }));
            }
            (Event::Text(content), Some(parent)) => settings[parent].value.push_str(content),
            (Event::CData(content), Some(parent)) => settings[parent].value.push_str(content),
            (Event::GeneralRef(name), Some(parent)) => {
                settings[parent].value.push_str(&unescaped(&["&", name, ";"].concat()))
            }
            (Event::End(_), _) => drop(open.pop()),
            (Event::Eof, parent) => break parent.map(|_| text.len()),
            _ => {}
        }
    };
    settings.iter_mut().for_each(|setting| setting.value = setting.value.trim().to_owned());
    (settings, unread)
}

fn unescaped(text: &str) -> String {
    unescape(text).unwrap_or(text.into()).into_owned()
}

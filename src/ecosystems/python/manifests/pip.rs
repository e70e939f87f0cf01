//! Requirements files.

use super::reader::Reader;

impl Reader<'_> {
    pub(super) fn requirements(&mut self, text: &str) {
        let mut whole = String::new();
        for line in text.lines().map(without_comment).chain([""]) {
            match line.trim_end().strip_suffix('\\') {
                Some(continued) => whole.push_str(continued),
                None => {
                    whole.push_str(line);
                    self.line(std::mem::take(&mut whole).trim());
                }
            }
        }
    }

    /// Other options, `-c` among them, install nothing.
    pub(super) fn line(&mut self, line: &str) {
        let option = |names: [&str; 2]| {
            let value = names.iter().find_map(|name| line.strip_prefix(name))?;
            Some(value.trim_start_matches([' ', '\t', '=']).trim_matches(['"', '\'']))
        };
        if let Some(included) = option(["--requirement", "-r"]) {
            self.include(included);
        } else if let Some(target) = option(["--editable", "-e"]) {
            if target.contains([':', '@']) {
                self.target(target);
            } else {
                self.local_folder(&format!("file:{target}"));
            }
        } else if !line.is_empty() && !line.starts_with('-') {
            // Options such as `--hash` may follow.
            let words = line.split_whitespace().take_while(|word| !word.starts_with("--"));
            self.target(&words.collect::<Vec<_>>().join(" "));
        }
    }

    fn target(&mut self, target: &str) {
        let is_local = self.local_folder(target);
        if let Some((_, egg)) = target.split_once("#egg=") {
            self.requirement(egg.split('&').next().unwrap_or_default());
        } else if target.ends_with(".whl") && !target.contains('@') {
            // A wheel's name starts with its package's.
            let wheel = target.rsplit('/').next().unwrap_or_default();
            self.requirement(wheel.split('-').next().unwrap_or_default());
        } else if !is_local {
            self.requirement(target);
        }
    }
}

/// A `#` inside a word is part of a URL.
fn without_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| at == 0 || line[..at].ends_with(char::is_whitespace);
    line.match_indices('#').map(|(at, _)| at).find(starts_word).map_or(line, |at| &line[..at])
}

//! One requirement: a package with its extras and versions, or a local folder.

use std::convert::Infallible;
use std::fmt;
use std::path::Path;

use pep508_rs::pep440_rs::{Operator, VersionSpecifier, VersionSpecifiers};
use pep508_rs::{Pep508Url, Requirement, VersionOrUrl};

use super::reader::Reader;
use crate::ecosystems::Package;
use crate::ecosystems::python::names;
use crate::knowledge::record::Version;

/// How pip, PDM and Hatch start the location of a local folder.
const LOCAL_PREFIXES: [&str; 4] = ["file:///${PROJECT_ROOT}/", "{root:uri}/", "file://", "file:"];

/// A URL as it is written. The parser's own type would expand variables from our environment.
#[derive(Debug)]
struct Location(String);

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Pep508Url for Location {
    type Err = Infallible;

    fn parse_url(url: &str, _: Option<&Path>) -> Result<Self, Infallible> {
        Ok(Self(url.to_owned()))
    }
}

/// The parser panics where a package's or an extra's name ends in a separator.
fn has_unfinished_name(text: &str) -> bool {
    let names = text.split(['@', ';', '=', '<', '>', '~', '!', '^', '(']).next().unwrap_or(text);
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    names.split(|c| !is_in_name(c)).any(|name| name.ends_with(['-', '_', '.']))
}

impl Reader<'_> {
    /// By PEP 508. Its marker is left out, as it may hold wherever the project runs.
    pub(super) fn requirement(&mut self, text: &str) {
        let parse = |text: &str| text.trim().parse::<Requirement<Location>>().ok();
        if has_unfinished_name(text) {
            return;
        }
        let before = |marks: &[char]| text.split(marks).next().and_then(parse);
        // A mistyped version still names the package.
        let parsed = before(&[';']).or_else(|| before(&[';', '=', '<', '>', '~', '!', '^', '(']));
        let Some(requirement) = parsed else { return };
        let mut package = Package::from(requirement.name.as_ref());
        match &requirement.version_or_url {
            Some(VersionOrUrl::VersionSpecifier(versions)) => narrow(&mut package, versions),
            Some(VersionOrUrl::Url(Location(url))) => drop(self.local_folder(url)),
            None => {}
        }
        self.package(package, requirement.extras.iter().map(AsRef::as_ref));
    }

    /// A package whose versions are written apart from its name, as Poetry and Pipenv do.
    pub(super) fn constrained<'t>(
        &mut self,
        name: &str,
        constraint: &str,
        extras: impl Iterator<Item = &'t str>,
    ) {
        let mut package = Package::from(names::normal_name(name).as_str());
        if let Some(versions) = specifiers(constraint.trim()) {
            narrow(&mut package, &versions);
        }
        self.package(package, extras);
    }

    /// Adds a reference if `location` is a relative path, and says whether it was.
    pub(super) fn local_folder(&mut self, location: &str) -> bool {
        let prefixed = LOCAL_PREFIXES.iter().find_map(|prefix| location.strip_prefix(prefix));
        let is_path =
            location.starts_with('.') || location.contains('/') && !location.contains([':', '@']);
        let folder = prefixed.or(is_path.then_some(location));
        let folder = folder.and_then(|folder| folder.split(['[', '#', ';']).next());
        self.manifest.references.extend(folder.map(|folder| folder.trim().to_owned()));
        folder.is_some()
    }

    fn package<'t>(&mut self, package: Package, extras: impl Iterator<Item = &'t str>) {
        self.manifest.packages.push(package.clone());
        self.manifest.packages.extend(extras.map(|extra| Package {
            name: format!("{}[{}]", package.name, names::normal_name(extra)),
            ..package
        }));
    }
}

/// PEP 440, and what Poetry adds to it: `^1.2`, `~1.2` and a bare version.
fn specifiers(constraint: &str) -> Option<VersionSpecifiers> {
    if let Ok(standard) = constraint.parse() {
        return Some(standard);
    }
    let Some(lowest) = constraint.strip_prefix(['^', '~']) else {
        return format!("=={constraint}").parse().ok();
    };
    let lowest: pep508_rs::pep440_rs::Version = lowest.trim().parse().ok()?;
    let release = lowest.release();
    let last = release.len().checked_sub(1)?;
    let first_above_zero = release.iter().position(|&number| number > 0).unwrap_or(last);
    let fixed = if constraint.starts_with('^') { first_above_zero } else { last.min(1) };
    let [major, minor, patch] = after(&release[..=fixed]);
    format!(">={lowest},<{major}.{minor}.{patch}").parse().ok()
}

fn narrow(package: &mut Package, versions: &VersionSpecifiers) {
    for (at_least, below) in versions.iter().map(bounds) {
        package.at_least = package.at_least.max(at_least);
        package.below = package.below.into_iter().chain(below).min();
    }
}

fn bounds(specifier: &VersionSpecifier) -> (Option<Version>, Option<Version>) {
    let release = specifier.version().release();
    let exact = version(release);
    let next = after(&exact.map(u64::from));
    match specifier.operator() {
        Operator::Equal | Operator::ExactEqual => (Some(exact), Some(next)),
        Operator::EqualStar => (Some(exact), Some(after(release))),
        Operator::TildeEqual => (Some(exact), release.split_last().map(|(_, fixed)| after(fixed))),
        Operator::GreaterThanEqual => (Some(exact), None),
        Operator::GreaterThan => (Some(next), None),
        Operator::LessThan => (None, Some(exact)),
        Operator::LessThanEqual => (None, Some(next)),
        Operator::NotEqual | Operator::NotEqualStar => (None, None),
    }
}

fn version(release: &[u64]) -> Version {
    let number = |place| release.get(place).map_or(0, |&it| u32::try_from(it).unwrap_or(u32::MAX));
    std::array::from_fn(number)
}

/// The lowest version above all that start with `prefix`.
fn after(prefix: &[u64]) -> Version {
    let mut next = version(prefix);
    let last = &mut next[prefix.len().clamp(1, 3) - 1];
    *last = last.saturating_add(1);
    next
}

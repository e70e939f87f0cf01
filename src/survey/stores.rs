//! Which families runtime code wires, and whether their drivers are installed.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::answer::{Answer, BlindSpot};
use super::choice::{Choice, Dial, Hold, Strength, Wiring};
use super::index::{Form, Topic, Trigger, imports_of};
use super::matching::{Matcher, Sighting, is_under};
use super::packages::{brings, declared_in, provides};
use super::selection::{ConfigFiles, Selection, declared_driver};
use super::services::Services;
use super::sightings::Sightings;
use crate::ecosystems::{Origin, Package, analyser};
use crate::facts::{ExpressionId, Import, Value};
use crate::formats;
use crate::knowledge::record::{Driver, Orm};
use crate::knowledge::{Ecosystem, Family, Kind, Means, Rule, Words};
use crate::program::{Needle, Search, Site, Target};
use crate::project::{Evidence, FileId, UnitId};
use crate::workspace::{File, path};

/// What is worked out once for all families.
#[derive(Default)]
pub struct Memo<'w> {
    config: OnceLock<ConfigFiles<'w>>,
    orms: OnceLock<Vec<SetOrm<'w>>>,
}

/// An ORM of one unit, with what it may be set to.
struct SetOrm<'w> {
    unit: UnitId,
    orm: &'static Orm,
    choices: Vec<Choice<'w>>,
    /// The first of its configuration files that cannot be read whole.
    unread: Option<BlindSpot>,
}

/// A driver that runtime code imports.
#[derive(Clone, Debug)]
pub struct DriverImport<'w> {
    pub module: String,
    pub evidence: Evidence<'w>,
    /// The manifest that should declare it, if the project has one.
    pub manifest: Option<&'w File>,
    driver: &'static Driver,
    ecosystem: Ecosystem,
    unit: UnitId,
    file: FileId,
}

#[derive(Clone, Copy)]
pub struct Stores<'a, 'w> {
    pub(super) services: Services<'a, 'w>,
    pub(super) memo: &'a Memo<'w>,
}

pub(super) fn is_driver_of(family: Family) -> impl Fn(Rule) -> bool + Copy {
    let id = family.id();
    move |rule| rule.driver().is_some_and(|driver| driver.family == id)
}

impl<'a, 'w> Stores<'a, 'w> {
    pub(super) fn seen(self) -> &'a Sightings<'w> {
        &self.services.signs.seen
    }

    fn units(self) -> impl Iterator<Item = UnitId> {
        self.services.signs.application_units()
    }

    fn selection(
        self,
        unit: UnitId,
        orm: &'static Orm,
        evidence: Evidence<'w>,
    ) -> Selection<'a, 'w> {
        let seen = self.seen();
        let config = self.memo.config.get_or_init(|| ConfigFiles::new(seen.project()));
        Selection { seen, config, unit, dial: Dial { orm, knowledge: seen.knowledge() }, evidence }
    }

    /// Every ORM of the application, by unit.
    fn orms(self) -> &'a [SetOrm<'w>] {
        self.memo.orms.get_or_init(|| {
            let seen = self.seen();
            let everything: Vec<_> =
                self.units().flat_map(|it| &seen.unit(it).runtime).copied().collect();
            seen.search_all(&everything, Topic::Stores);
            let of_unit = |unit| {
                seen.knowledge().rules(seen.unit(unit).ecosystem).filter_map(move |rule| {
                    let Rule::Orm(orm) = rule else { return None };
                    let evidence =
                        seen.first_kept(unit, Topic::Stores, |other| other.id() == orm.id)?;
                    let selection = self.selection(unit, orm, evidence);
                    let unread = selection.files().into_iter().find_map(|file| seen.unread(file));
                    Some(SetOrm { unit, orm, choices: selection.choices(), unread })
                })
            };
            self.units().flat_map(of_unit).collect()
        })
    }

    /// Every unit's use of `family`: what ORMs are set to, and then drivers.
    pub fn wirings(self, family: Family) -> impl Iterator<Item = Wiring<'w>> {
        let by_unit = self.orms().chunk_by(|a, b| a.unit == b.unit);
        let selected = by_unit.flat_map(move |orms| self.selected(orms, family));
        let direct = self.units().filter_map(move |unit| {
            let is_driver = is_driver_of(family);
            let each = |is_faint| {
                self.seen()
                    .each(unit, Topic::Stores, move |it| is_driver(it) && it.is_faint() == is_faint)
            };
            let (evidence, strength) = match each(false).find(|it| !self.is_only_tested(unit, it)) {
                Some(found) if !self.services.is_stray_script(unit) => {
                    (found.evidence, Strength::Firm)
                }
                _ => (each(false).chain(each(true)).next()?.evidence, Strength::Faint),
            };
            Some(Wiring { family, strength, evidence, is_open: false, is_assumed: false, unit })
        });
        selected.chain(direct)
    }

    /// Whether a file only tests values against the driver's types, or catches its errors.
    fn is_only_tested(self, unit: UnitId, first: &Sighting) -> bool {
        let is_tested = |it: &Sighting| {
            it.site
                .is_some_and(|it| self.seen().program.module(it.file).is_only_tested(it.expression))
        };
        let is_same = |rule: Rule| {
            rule.driver().map(|it| &it.family) == first.rule.driver().map(|it| &it.family)
        };
        first.site.filter(|_| is_tested(first)).is_some_and(|site| {
            self.seen().in_file(unit, site.file, Topic::Stores, is_same, 64).iter().all(is_tested)
        })
    }

    /// One unit's choices of `family`, each as firm as its rivals leave it.
    fn selected(self, orms: &'a [SetOrm<'w>], family: Family) -> impl Iterator<Item = Wiring<'w>> {
        let choices =
            || orms.iter().flat_map(|it| it.choices.iter().map(move |choice| (it, choice)));
        let rivals = choices().filter(|(set, other)| {
            let could_be = || set.orm.selects.iter().any(|id| id == family.id());
            other.hold != Hold::Guess
                && other
                    .family
                    .map_or_else(could_be, |it| it != family && it.kind() == family.kind())
        });
        let rivals: Vec<_> = rivals.map(|(_, other)| other).collect();
        choices().filter(move |(_, choice)| choice.family == Some(family)).map(
            move |(set, choice)| {
                // Two connections that are always made stand side by side.
                let is_rival = |other: &&Choice| match (choice.connection, other.connection) {
                    (Some(own), Some(other)) => own == other,
                    (Some(_), None)
                        if choice.hold == Hold::Fixed && other.hold == Hold::Environment =>
                    {
                        false
                    }
                    (Some(_), None) => {
                        other.hold != Hold::Installed || choice.family == Some(Family::Sqlite)
                    }
                    (None, _) => true,
                };
                let has_rival = rivals.iter().any(is_rival);
                let is_guess = choice.hold == Hold::Guess
                    || matches!(choice.hold, Hold::Deployment | Hold::Installed)
                        && (has_rival || family.kind() != Kind::Database);
                let strength = match () {
                    _ if is_guess || set.orm.faint || self.services.is_stray_script(set.unit) => {
                        Strength::Faint
                    }
                    _ if (choice.hold == Hold::Branch || has_rival) && !choice.is_production => {
                        Strength::Alternative
                    }
                    _ => Strength::Firm,
                };
                Wiring {
                    family,
                    strength,
                    evidence: choice.evidence,
                    is_open: choice.hold != Hold::Fixed,
                    is_assumed: matches!(
                        choice.hold,
                        Hold::Default | Hold::Installed | Hold::Guess
                    ),
                    unit: set.unit,
                }
            },
        )
    }

    /// Any use of `family` that would keep a promise, through a library that no record knows too.
    pub fn wiring(self, family: Family) -> Option<Wiring<'w>> {
        let unlisted = |unit| {
            let evidence = self
                .unlisted_driver(unit, family)
                .or_else(|| self.unlisted_selection(unit, family))?;
            Some(Wiring {
                family,
                strength: Strength::Faint,
                evidence,
                is_open: false,
                is_assumed: false,
                unit,
            })
        };
        self.wirings(family).next().or_else(|| self.units().find_map(unlisted))
    }

    /// Where one of these families is wired.
    pub fn answer(self, families: &[Family]) -> Answer<Wiring<'w>> {
        Answer::of(families.iter().find_map(|&family| self.wiring(family)), || {
            self.could_hide(families)
        })
    }

    /// A file that is partly out of sight, and could wire one of these families.
    pub fn could_hide(self, families: &[Family]) -> Option<BlindSpot> {
        let could_wire = |rule: Rule| match rule {
            Rule::Driver(driver) => families.iter().any(|it| it.id() == driver.family),
            Rule::Orm(orm) => families.iter().any(|it| orm.selects.iter().any(|id| id == it.id())),
            _ => false,
        };
        (self.units().find_map(|unit| self.seen().blind_spot(unit, Topic::Stores, could_wire)))
            .or_else(|| families.iter().find_map(|&family| self.unread_setting(family)))
            .or_else(|| self.services.closed_door())
    }

    fn open_orms(self, family: Family) -> impl Iterator<Item = &'a SetOrm<'w>> {
        self.orms().iter().filter(move |set| {
            set.orm.selects.iter().any(|id| id == family.id())
                && set.choices.iter().all(|it| it.hold != Hold::Fixed)
        })
    }

    /// Whether an ORM takes its store from an environment that may not be in the workspace.
    pub fn has_open_orm(self, family: Family) -> bool {
        self.open_orms(family).next().is_some()
    }

    /// A file that cannot be read whole, and could set an ORM to `family`.
    pub fn unread_setting(self, family: Family) -> Option<BlindSpot> {
        self.open_orms(family).find_map(|set| set.unread.clone())
    }

    /// In a unit with no known ORM, a setting such as `driver = sqlite3` that selects `family`.
    fn unlisted_selection(self, unit: UnitId, family: Family) -> Option<Evidence<'w>> {
        let selects = |orm: &Orm| orm.selects.iter().any(|id| id == family.id());
        let orm = self.seen().knowledge().unlisted_orm().filter(|orm| selects(orm))?;
        let own = &self.orms()[self.orms().partition_point(|set| set.unit < unit)..];
        own.iter().take_while(|set| set.unit == unit).all(|set| !selects(set.orm)).then_some(())?;
        let first =
            Evidence::of(self.seen().project().sources[self.seen().unit(unit).runtime[0]].file);
        let choices = self.selection(unit, orm, first).choices();
        let is_chosen = |it: &&Choice| {
            it.family == Some(family) && !matches!(it.hold, Hold::Deployment | Hold::Guess)
        };
        choices.iter().find(is_chosen).map(|choice| choice.evidence)
    }

    /// An import of a package that no record knows, and whose name says that it is for `family`.
    fn unlisted_driver(self, unit: UnitId, family: Family) -> Option<Evidence<'w>> {
        let (knowledge, ecosystem) = (self.seen().knowledge(), self.seen().unit(unit).ecosystem);
        let store = knowledge.spelling(family)?;
        let names: Vec<_> =
            store.spelled.iter().chain([&store.id]).map(|name| format!("{name}*")).collect();
        self.import_of_package(unit, |package| {
            let words = Words::of_name(&package.name.to_lowercase());
            let is_listed = |rule: Rule| {
                rule.driver().is_some_and(|it| it.package.all().contains(&package.name))
                    || rule.triggers().needs.contains(&package.name)
                    || imports_of(rule, ecosystem)
                        .iter()
                        .any(|it| provides(ecosystem, &package.name, it))
            };
            words.has_any(&names)
                && knowledge.names().makers.get(family.id()).is_none_or(|maker| words.has(maker))
                && !words.has_any(&knowledge.names().not_drivers)
                && !knowledge.whole().rules(ecosystem).any(is_listed)
        })
    }

    /// Where runtime code imports a package that bears the name of a store outside the families,
    /// or gives that name to a general library.
    pub fn namesake(
        self,
        words: &[String],
        bears_name: impl Fn(&str) -> bool,
    ) -> Option<Evidence<'w>> {
        let seen = self.seen();
        let is_client = |name: &str| {
            bears_name(name) && !Words::of_name(name).has_any(&seen.knowledge().names().not_drivers)
        };
        // Separators may split a name anywhere, so only its first letters are searched for.
        let (search, _) =
            Search::new(words.iter().map(|it| Needle::part(&it[..it.floor_char_boundary(3)])));
        let may_import = |file: FileId| {
            let lens = seen.program.ecosystem(file).map(|it| seen.program.lens(&search, it));
            lens.is_some_and(|lens| !seen.program.mentions(file, &lens).is_empty())
                && seen.is_runtime(file)
        };
        let files =
            || self.units().flat_map(|unit| seen.code(unit)).filter(|&file| may_import(file));
        let imported = files().find_map(|file| {
            let (import, _) =
                seen.program.imports(file).iter().find(|(_, target)| match target {
                    Target::Package { module, member, .. } => {
                        is_client(&format!("{module} {}", member.as_deref().unwrap_or_default()))
                    }
                    _ => false,
                })?;
            Some(seen.program.evidence(file, *import))
        });
        imported
            .or_else(|| {
                self.units().find_map(|unit| self.import_of_package(unit, |it| is_client(&it.name)))
            })
            .or_else(|| files().find_map(|file| self.selector(file, is_client)))
    }

    /// A wanted text that tells a general library which store to work with: `client("sqs")`.
    fn selector(self, file: FileId, is_wanted: impl Fn(&str) -> bool) -> Option<Evidence<'w>> {
        let program = &self.seen().program;
        let module = program.module(file);
        let (facts, idioms) =
            (&module.facts, self.seen().knowledge().idioms(program.ecosystem(file)?));
        let (text, _) = facts.expressions().find(|(id, expression)| {
            let name = || module.key_of(*id).or_else(|| facts.called_name(expression.parent?));
            facts.text(*id).is_some_and(&is_wanted)
                && name().is_some_and(|name| idioms.is(Means::Selector, name))
        })?;
        Some(program.evidence(file, text))
    }

    /// The first import, in a unit's code, of an installed package that is wanted.
    fn import_of_package(
        self,
        unit: UnitId,
        is_wanted: impl Fn(&Package) -> bool,
    ) -> Option<Evidence<'w>> {
        let (seen, ecosystem) = (self.seen(), self.seen().unit(unit).ecosystem);
        let analyser = analyser(ecosystem)?;
        let packages = seen.installed(unit).filter(|(_, package)| is_wanted(package));
        let mut modules = packages.flat_map(|(_, package)| analyser.modules_of(&package.name));
        modules.find_map(|module| {
            let mut files =
                seen.code(unit).filter(|&it| seen.program.ecosystem(it) == Some(ecosystem));
            files.find_map(|file| {
                let import =
                    Matcher::new(&seen.program, file, ecosystem).imports(&module, &[]).next()?;
                seen.is_runtime(file).then(|| seen.program.evidence(file, import))
            })
        })
    }

    /// A module loaded by a computed name, in a unit that declares a driver of `family`.
    pub fn computed_import(self, family: Family) -> Option<Evidence<'w>> {
        let (seen, program) = (self.seen(), &self.seen().program);
        let units = self.units().filter(|&unit| declared_driver(seen, unit, family).is_some());
        let mut files =
            units.flat_map(|unit| seen.code(unit)).filter(|&file| program.may_load_by_name(file));
        files.find_map(|file| {
            // One that starts as a path is the project's own.
            let could_be_package = |(id, target): &&(ExpressionId, Target)| {
                let is_open = |it: &Import| it.is_computed && !it.module.starts_with(['.', '/']);
                matches!(target, Target::Unknown)
                    && matches!(&program.facts(file)[*id].value, Value::Import(it) if is_open(it))
            };
            let (import, _) = program.imports(file).iter().find(could_be_package)?;
            seen.is_runtime(file).then(|| program.evidence(file, *import))
        })
    }

    /// Each unit's imports of `family`'s drivers that something must install, one for each module.
    pub fn imported_drivers(self, family: Family) -> Vec<DriverImport<'w>> {
        self.imports_where(family, |_, _, _| true)
    }

    /// Those that nothing installs.
    pub fn undeclared_drivers(self, family: Family) -> Vec<DriverImport<'w>> {
        // A module whose package is declared has nothing to report, so no file is lowered for it.
        let may_lack = |unit: UnitId, driver: &Driver, module: Option<&str>| {
            let ecosystem = self.seen().unit(unit).ecosystem;
            let is_anys = |it: &str| {
                let mut packages = driver.package.all().iter();
                it.contains('*')
                    || packages.any(|own| own.len() > it.len() && is_under(own, it, '.'))
            };
            driver.package.all().len() > 1 && module.is_none_or(is_anys)
                || !self.seen().installed(unit).any(|(_, it)| brings(driver, ecosystem, module, it))
        };
        let mut imports = self.imports_where(family, may_lack);
        imports.retain(|import| !self.is_installed(import));
        imports
    }

    fn imports_where(
        self,
        family: Family,
        is_wanted: impl Fn(UnitId, &Driver, Option<&str>) -> bool,
    ) -> Vec<DriverImport<'w>> {
        let (seen, mut imports) = (self.seen(), Vec::new());
        for unit in self.units() {
            let ecosystem = seen.unit(unit).ecosystem;
            let mut judged = HashMap::default();
            let mut may_report = |trigger: &&'static Trigger| {
                let module = match &trigger.form {
                    Form::Import(module) => Some(&**module),
                    _ => None,
                };
                let driver = trigger.rule.driver().filter(|it| !it.package.all().is_empty());
                *judged
                    .entry((trigger.rule.id(), module))
                    .or_insert_with(|| driver.is_some_and(|it| is_wanted(unit, it, module)))
            };
            // A page loads its own scripts.
            let is_own = |file: &FileId| {
                seen.program.ecosystem(*file) == Some(ecosystem)
                    && seen.project().sources[*file].language.is_some()
            };
            let files = seen.code(unit).filter(is_own);
            let found = files.flat_map(|file| {
                let triggers = seen.triggers(unit, file, Topic::Stores, is_driver_of(family));
                seen.fired(file, triggers.filter(&mut may_report), 64)
            });
            let mut known = HashMap::default();
            let found = found.filter_map(|sighting| self.driver_import(unit, sighting));
            imports
                .extend(found.filter(|import| known.insert(import.module.clone(), ()).is_none()));
        }
        imports
    }

    fn driver_import(self, unit: UnitId, sighting: Sighting<'w>) -> Option<DriverImport<'w>> {
        let (program, Site { file, expression }) = (&self.seen().program, sighting.import?);
        let Target::Package { module, member, origin: Origin::Installed } =
            program.target(file, expression)
        else {
            return None;
        };
        let ecosystem = program.ecosystem(file)?;
        // It is named as its record names it, which may take in the member.
        let whole = format!("{module}.{}", member.as_deref().unwrap_or_default());
        let named = imports_of(sighting.rule, ecosystem).into_iter().filter(|it| !it.contains('*'));
        let named = named.filter(|it| {
            whole
                .strip_prefix(&**it)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
        });
        Some(DriverImport {
            module: named.max_by_key(|it| it.len()).map_or(module.to_string(), Into::into),
            evidence: program.evidence(file, expression).by(sighting.rule),
            manifest: self.seen().unit(unit).manifest(),
            driver: sighting.rule.driver()?,
            ecosystem,
            unit,
            file,
        })
    }

    fn is_installed(self, import: &DriverImport<'w>) -> bool {
        let (seen, project) = (self.seen(), self.seen().project());
        let (unit, is_it) =
            (seen.unit(import.unit), |package: &Package| import.is_brought_by(package));
        let is_inline = || {
            seen.program
                .inline_manifest(import.file)
                .is_some_and(|it| it.packages.iter().any(is_it))
        };
        // A library installs from its users' manifests, and anything from a manifest with no code of its own.
        let is_shared = || {
            let is_loose = unit.manifest().is_none() || !unit.habits().compiles_all;
            let is_anyones = is_loose && !self.services.is_service(import.unit)
                || unit.runtime.binary_search(&import.file).is_err();
            let kin =
                project.declarations.iter().filter(|it| it.ecosystem == unit.ecosystem).filter(
                    |it| {
                        let has_code = || {
                            project
                                .units_at(it.folder())
                                .iter()
                                .any(|&other| seen.unit(other).has_code())
                        };
                        is_anyones
                            || path::within(it.folder(), unit.folder).is_some()
                                && (!has_code() || unit.manifest().is_none())
                    },
                );
            declared_in(kin).any(|(_, package)| is_it(package))
        };
        let is_in_image = || {
            let dockerfiles = unit
                .files
                .iter()
                .map(|&file| &project.sources[file])
                .filter(|it| it.is_dockerfile());
            let steps =
                dockerfiles.flat_map(|source| source.settings()).filter(|step| step.key == "RUN");
            let installs = steps
                .flat_map(|it| formats::commands(&it.value))
                .filter(|it| it.iter().any(|word| word.ends_with("install")));
            { installs.flatten() }.any(|word| {
                word.split(['=', '<', '>', '[', '~']).next().is_some_and(|name| is_it(&name.into()))
            })
        };
        seen.installed(import.unit).any(|(_, package)| is_it(package))
            || is_inline()
            || is_shared()
            || is_in_image()
            || self.services.is_stray_script(import.unit)
    }

    /// A manifest that could declare the driver, and cannot be read whole.
    pub fn unread_manifest(self, import: &DriverImport) -> Option<BlindSpot> {
        let (seen, own) = (self.seen(), self.seen().project().with_dependencies(import.unit));
        let mut units = own.iter().chain(&seen.unit(import.unit).above);
        units.find_map(|&unit| seen.unread_manifest(seen.unit(unit)))
    }

    /// The packages that bring `import` in, with the manifests that declare them.
    pub fn declarations(self, import: &DriverImport) -> Vec<(&'w File, &'a str)> {
        let packages =
            declared_in(self.seen().project().units().iter().flat_map(|unit| &unit.manifests));
        packages
            .filter(|(_, it)| import.is_brought_by(it))
            .map(|(file, it)| (file, &*it.name))
            .collect()
    }
}

impl DriverImport<'_> {
    /// The package to declare.
    pub fn package(&self) -> &str {
        let packages = self.driver.package.all();
        packages
            .iter()
            .find(|name| self.is_brought_by(&name.as_str().into()))
            .unwrap_or(&self.module)
    }

    fn is_brought_by(&self, package: &Package) -> bool {
        brings(self.driver, self.ecosystem, Some(&self.module), package)
    }
}

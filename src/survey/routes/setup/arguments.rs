//! Reading the paths, methods and options that a framework's call is given.

use super::sketch::Sketch;
use super::value::{Given, Thing};
use crate::knowledge::routing::method_of;

const METHOD_KEYS: [&str; 5] = ["methods", "method", "via", "httpMethods", "http_method_names"];

impl Sketch<'_, '_> {
    pub fn is_text_like(&self, thing: &Thing) -> bool {
        match thing {
            Thing::Foreign(it) => {
                it.arguments.iter().all(|it| it.1.is_text())
                    && !crate::survey::routes::texts::texts_at(self.program, it.site).is_empty()
                    || it.name == "RegExp"
                    || it.arguments.is_empty() && matches!(it.receiver, Thing::Foreign(_))
            }
            _ => true,
        }
    }

    pub fn is_handler(&self, thing: &Thing) -> bool {
        match thing {
            // `[Controller::class, "action"]`, or a list of middleware.
            Thing::Object(id) => {
                self.objects[*id].entries.iter().any(|it| {
                    it.0.is_none() && !it.1.is_text() && self.methods_in(&it.1).is_empty()
                }) || self.objects[*id].class.is_some()
            }
            Thing::Plain => false,
            _ => true,
        }
    }

    /// The argument under a key, or the entry of a table that is passed, with where it is written.
    pub fn keyed(&self, given: &Given, key: &str) -> Option<(Thing, Option<usize>)> {
        let own = given.arguments.iter().position(|it| it.0.as_deref() == Some(key));
        let in_table = || {
            // A library may only check the table that it is given: `createRoute({ … })`.
            let unwrapped =
                given.arguments.iter().enumerate().map(|(place, (_, thing))| match thing {
                    Thing::Foreign(it) if place == 0 && it.arguments.len() == 1 => {
                        &it.arguments[0].1
                    }
                    _ => thing,
                });
            { unwrapped }.find_map(|thing| match thing {
                Thing::Object(id) if self.objects[*id].class.is_none() => {
                    self.objects[*id].entries.iter().rfind(|it| it.0.as_deref() == Some(key))
                }
                _ => None,
            })
        };
        let found = own.map(|place| (given.arguments[place].1.clone(), Some(place)));
        found
            .or_else(|| in_table().map(|it| (it.1.clone(), None)))
            .filter(|it| !matches!(it.0, Thing::Plain))
    }

    pub fn keyed_texts(&self, given: &Given, keys: &[String]) -> Option<Vec<String>> {
        Some(match keys.iter().find_map(|key| self.keyed(given, key))? {
            (_, Some(place)) => self.texts_of(given, place),
            (Thing::Foreign(it), _) => self.texts(&Thing::Unknown, it.site),
            (thing @ Thing::Object(_), _) => {
                self.items(&thing).iter().flat_map(|it| self.texts(it, given.site)).collect()
            }
            (thing, _) => self.texts(&thing, given.site),
        })
    }

    /// The texts of one argument, which may be a list of them.
    pub fn texts_of(&self, given: &Given, place: usize) -> Vec<String> {
        let (thing, site) = (&given.arguments[place].1, given.site.at(given.places[place]));
        match thing {
            Thing::Object(id) if !self.objects[*id].entries.is_empty() => {
                self.items(thing).iter().flat_map(|it| self.texts(it, site)).collect()
            }
            Thing::Foreign(it) if it.name == "RegExp" && !it.arguments.is_empty() => {
                self.texts(&it.arguments[0].1, site)
            }
            _ => self.texts(thing, site),
        }
    }

    /// The methods that a call is given under a key. One that is not known may be any.
    pub fn given_methods(&self, given: &Given) -> Option<Vec<&'static str>> {
        Some(self.methods_in(&METHOD_KEYS.iter().find_map(|key| self.keyed(given, key))?.0))
    }

    /// The methods that a text, a library's constant or a list of them names. With a doubt, none.
    pub fn methods_in(&self, thing: &Thing) -> Vec<&'static str> {
        let things =
            if matches!(thing, Thing::Object(_)) { self.items(thing) } else { vec![thing.clone()] };
        let methods = things.iter().flat_map(Thing::each).map(|it| match it {
            Thing::Text(text) => method_of(text),
            Thing::Foreign(it) if it.arguments.is_empty() => method_of(&it.name),
            _ => None,
        });
        methods.collect::<Option<_>>().unwrap_or_default()
    }
}

//! Puts a plan together from its overview, its services, its resources and its routes.

use super::document::{self, Field, Section};
use super::{AppType, Plan, block, markdown, prose, resources, routes, services};
use crate::knowledge::{Knowledge, Words};

impl Plan {
    pub fn parse(text: &str, knowledge: Knowledge) -> Self {
        let sections = markdown::parse(text);
        let blocks = block::of_design(&sections);
        let mode = overview_field(&sections, "mode, modo");
        let app_type = overview_field(&sections, APP_TYPE);
        let app_type_text = app_type.map_or("", |field| field.value);
        let app_type = app_type.and_then(|field| AppType::read(field, knowledge));
        let services = services::read(&sections, &blocks, app_type_text, knowledge);
        let pages = routes::Pages::of(app_type.as_ref(), &services);
        let (routes, login) = routes::read(&sections, pages);
        Self {
            is_augment: mode.is_some_and(|mode| says_augment(mode.value)),
            app_type,
            services,
            resources: resources::read(&sections, &blocks, knowledge),
            routes,
            login,
        }
    }
}

const APP_TYPE: &str = "app type, application type, project type, type of app*, tipo de aplica*, \
                        tipo de app, type d application, anwendungstyp";

fn overview_field<'a>(sections: &'a [Section], labels: &str) -> Option<Field<'a>> {
    sections.iter().find_map(|section| {
        let quoted =
            section.lines.iter().filter(|line| line.is_quoted).filter_map(document::Line::field);
        section.fields().chain(quoted).find(|field| Words::of(field.label).starts_with(labels))
    })
}

fn says_augment(mode: &str) -> bool {
    let words = Words::of(&prose::affirmed(mode));
    words.has("augment") && !words.starts_with("new")
}

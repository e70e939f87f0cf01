//! The words that plans and trees are both reduced to.

use std::sync::LazyLock;

use serde::Deserialize;

use super::built::{Texts, built, texts};
use super::products::{OtherStore, Products};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ecosystem {
    Node,
    Python,
    Dotnet,
    Go,
    Jvm,
    Rust,
    Php,
    Ruby,
    /// One that has no analyser.
    Other,
    /// For rows that hold everywhere.
    Any,
}

impl Ecosystem {
    pub const ANALYSED: [Self; 8] = [
        Self::Node,
        Self::Python,
        Self::Dotnet,
        Self::Go,
        Self::Jvm,
        Self::Rust,
        Self::Php,
        Self::Ruby,
    ];

    pub fn is_analysed(self) -> bool {
        Self::ANALYSED.contains(&self)
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ANALYSED.into_iter().chain([Self::Any]).find(|ecosystem| ecosystem.id() == id)
    }

    pub fn id(self) -> &'static str {
        ["node", "python", "dotnet", "go", "jvm", "rust", "php", "ruby", "other", "any"]
            [self as usize]
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// The name as people write it.
    pub id: &'static str,
    pub ecosystem: Ecosystem,
    /// Other ways that plans write it.
    #[serde(default, deserialize_with = "texts")]
    pub spelled: Texts,
    /// Platforms that imply it, or another language that lists them too.
    #[serde(default, deserialize_with = "texts")]
    pub platforms: Texts,
    #[serde(default, deserialize_with = "texts")]
    pub extensions: Texts,
    /// Its manifests, where no analyser knows them.
    #[serde(default, deserialize_with = "texts")]
    pub manifests: Texts,
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Language {}

impl Language {
    /// That of the scripts inside pages.
    pub fn of_pages() -> &'static Self {
        Self::of_extension("js").expect("the vocabulary has JavaScript")
    }

    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }
}

/// Stores that speak one protocol. Families are compared, never names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Postgres,
    Mysql,
    Mssql,
    Oracle,
    Sqlite,
    Mongodb,
    Cosmos,
    Redis,
    Cassandra,
    Dynamodb,
    Elasticsearch,
    Firestore,
    S3,
    BlobStorage,
    QueueStorage,
    TableStorage,
    ServiceBus,
    EventHubs,
    Kafka,
    Rabbitmq,
    /// One from a user's file.
    #[serde(skip)]
    Taught {
        id: &'static str,
        name: &'static str,
        kind: Kind,
    },
}

/// Families of one kind can stand in for each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Database,
    Cache,
    Search,
    Objects,
    Messaging,
}

const TABLE: [(Family, &str, Kind); 20] = [
    (Family::Postgres, "postgres", Kind::Database),
    (Family::Mysql, "mysql", Kind::Database),
    (Family::Mssql, "mssql", Kind::Database),
    (Family::Oracle, "oracle", Kind::Database),
    (Family::Sqlite, "sqlite", Kind::Database),
    (Family::Mongodb, "mongodb", Kind::Database),
    (Family::Cosmos, "cosmos", Kind::Database),
    (Family::Redis, "redis", Kind::Cache),
    (Family::Cassandra, "cassandra", Kind::Database),
    (Family::Dynamodb, "dynamodb", Kind::Database),
    (Family::Elasticsearch, "elasticsearch", Kind::Search),
    (Family::Firestore, "firestore", Kind::Database),
    (Family::S3, "s3", Kind::Objects),
    (Family::BlobStorage, "blob-storage", Kind::Objects),
    (Family::QueueStorage, "queue-storage", Kind::Messaging),
    (Family::TableStorage, "table-storage", Kind::Database),
    (Family::ServiceBus, "service-bus", Kind::Messaging),
    (Family::EventHubs, "event-hubs", Kind::Messaging),
    (Family::Kafka, "kafka", Kind::Messaging),
    (Family::Rabbitmq, "rabbitmq", Kind::Messaging),
];

impl Family {
    pub(super) fn built_in() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().map(|entry| entry.0)
    }

    fn facts(self) -> (&'static str, Kind) {
        if let Self::Taught { id, kind, .. } = self {
            return (id, kind);
        }
        let entry = TABLE.iter().find(|entry| entry.0 == self);
        entry.map(|entry| (entry.1, entry.2)).expect("the table lists every family")
    }

    pub fn id(self) -> &'static str {
        self.facts().0
    }

    pub fn is_relational(self) -> bool {
        matches!(self, Self::Postgres | Self::Mysql | Self::Mssql | Self::Oracle | Self::Sqlite)
    }

    pub fn kind(self) -> Kind {
        self.facts().1
    }

    /// The name as people write it.
    pub fn name(self) -> &'static str {
        if let Self::Taught { name, .. } = self {
            return name;
        }
        let spelling = FAMILIES.iter().find(|spelling| spelling.family == Some(self));
        spelling.expect("the vocabulary spells every family").id
    }
}

/// How a store is written in plans, connection strings and ORM settings.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spelling {
    /// The name as people write it.
    pub id: &'static str,
    /// `None` for stores outside the families.
    pub family: Option<Family>,
    #[serde(default, deserialize_with = "texts")]
    pub spelled: Texts,
    /// How its connection URLs start.
    #[serde(default, deserialize_with = "texts")]
    pub schemes: Texts,
    /// Parts of other connection strings that give it away.
    #[serde(default, deserialize_with = "texts")]
    pub hints: Texts,
    /// What ORM settings call it.
    #[serde(default, deserialize_with = "texts")]
    pub dialects: Texts,
}

impl Spelling {
    /// Every way in which plans write it.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.id).chain(self.spelled.iter().copied())
    }

    /// Where the first of its connection URLs starts in `text`.
    pub(super) fn url_in(&self, text: &str) -> Option<usize> {
        let is_start =
            |at: &usize| !text[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '+');
        let starts = |scheme| text.match_indices(scheme).map(|(at, _)| at).find(is_start);
        self.schemes.iter().copied().filter_map(starts).min()
    }

    /// The store of a JDBC driver or a Hibernate dialect, such as `org.postgresql.Driver`.
    pub fn of_class(name: &str) -> Option<&'static Self> {
        let is_class = name.contains('.')
            && !name.contains(' ')
            && (name.ends_with("Driver") || name.ends_with("Dialect"));
        let name = is_class.then(|| name.to_lowercase())?;
        FAMILIES.iter().find(|store| {
            store
                .dialects
                .iter()
                .any(|dialect| (dialect.len() > 3 || *dialect == "h2") && name.contains(dialect))
        })
    }

    pub fn of_dialect(value: &str) -> Option<&'static Self> {
        let names =
            |store: &&Self| store.dialects.iter().any(|name| name.eq_ignore_ascii_case(value));
        FAMILIES.iter().find(names)
    }
}

/// `records/vocabulary.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'static")]
struct Vocabulary {
    family: Vec<Spelling>,
    store: Vec<OtherStore>,
    language: Vec<Language>,
    products: Products,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    serde_json::from_str(built!("vocabulary")).expect("a test reads the vocabulary")
});

pub static FAMILIES: LazyLock<&[Spelling]> = LazyLock::new(|| &VOCABULARY.family);
pub static STORES: LazyLock<&[OtherStore]> = LazyLock::new(|| &VOCABULARY.store);
pub static LANGUAGES: LazyLock<&[Language]> = LazyLock::new(|| &VOCABULARY.language);
pub static PRODUCTS: LazyLock<&Products> = LazyLock::new(|| &VOCABULARY.products);

//! The names of packages, and of the modules that they provide.

/// A dash stands for `_` or, in a namespace such as `azure.storage.blob`, for a dot.
pub fn modules_of(package: &str) -> Vec<String> {
    let name = normal_name(package);
    let bare = name.strip_prefix("python-").or_else(|| {
        ["-binary", "-python", "-py"].iter().find_map(|ending| name.strip_suffix(ending))
    });
    let names = std::iter::once(name.as_str()).chain(bare);
    let mut modules: Vec<_> =
        names.flat_map(|name| [name.replace('-', "_"), name.replace('-', ".")]).collect();
    modules.dedup();
    modules
}

/// By PEP 503.
pub fn normal_name(package: &str) -> String {
    let words = package.split(['-', '_', '.']).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

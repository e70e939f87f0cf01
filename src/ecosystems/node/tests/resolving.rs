use super::{Analyser, Node, workspace};
use crate::ecosystems::{Manifest, Resolution};
use crate::facts::Import;

/// Resolves from the first file. A name that ends in `…` is computed.
fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let (workspace, manifest) = (workspace(files), Manifest::default());
    let manifests = workspace.files().filter(|file| Node.is_manifest(file));
    let resolver =
        Node.resolver(&workspace, &Vec::from_iter(manifests.map(|file| (file, &manifest))));
    for (name, expected) in cases {
        let (module, is_computed) = (name.trim_end_matches('…').into(), name.ends_with('…'));
        let import = Import { module, is_computed, ..Import::default() };
        let found = match resolver.resolve(workspace.file(files[0].0).unwrap(), &import) {
            Resolution::Files { files, .. } => {
                Vec::from_iter(files.iter().map(|it| it.path())).join(" ")
            }
            Resolution::Package { module, origin } => format!("{origin:?} {module}"),
            Resolution::Unknown => "?".to_owned(),
        };
        assert_eq!(found, *expected, "{name}");
    }
}

#[test]
fn paths() {
    let files = [
        "src/a.ts",
        "src/b.ts",
        "src/c/index.js",
        "src/c/d.vue",
        "src/cat.js",
        "src/lib/e.ts",
        "index.js",
    ];
    check(
        &files.map(|file| (file, "")),
        &[
            ("./b", "src/b.ts"),
            ("./b.js", "src/b.ts"),
            ("./c", "src/c/index.js"),
            ("..", "index.js"),
            ("./c/d.vue?raw", "src/c/d.vue"),
            ("@/b", "src/b.ts"),
            ("/src/b.ts", "src/b.ts"),
            ("$lib/e", "src/lib/e.ts"),
            ("./c/…", "src/c/d.vue src/c/index.js"),
            ("…", "?"),
            ("/…", "?"),
            ("./absent", "?"),
            ("../../outside", "?"),
            ("b", "Installed b"),
        ],
    );
}

#[test]
fn provided_modules() {
    check(
        &[("a.ts", "")],
        &[
            ("node:http", "Provided http"),
            ("fs/promises", "Provided fs/promises"),
            ("node:sqlite", "Provided node:sqlite"),
            ("sqlite", "Installed sqlite"),
            ("bun:sqlite", "Provided bun:sqlite"),
            ("$env/static/private", "Provided $env/static/private"),
            ("npm:mysql2@^3/promise", "Provided mysql2/promise"),
            ("jsr:@db/postgres@0.19", "Provided @db/postgres"),
            (
                "https://cdn.jsdelivr.net/npm/@supabase/supabase-js@2/+esm",
                "Provided @supabase/supabase-js",
            ),
            ("https://deno.land/x/postgres@v0.17.0/mod.ts", "Provided postgres"),
            (
                "https://www.gstatic.com/firebasejs/11.0.1/firebase-firestore.js",
                "Provided firebase/firestore",
            ),
        ],
    );
}

#[test]
fn aliases_and_maps() {
    let manifest = r##"{ "dependencies": { "db": "npm:mysql2@3" },
        "imports": { "#sql": { "node": "pg", "default": "./src/a.ts" }, "#own/*": "./dist/*.js" } }"##;
    let files = [
        ("api/src/a.ts", ""),
        ("api/src/redis.ts", ""),
        ("shared/b.ts", ""),
        ("api/package.json", manifest),
        (
            "api/tsconfig.json",
            r#"{ "extends": "../base", "compilerOptions": { "baseUrl": "src" } }"#,
        ),
        (
            "base.json",
            r#"{ "extends": "./base", "compilerOptions": { "paths": { "@x/*": ["no/*", "../../shared/*"] } } }"#,
        ),
        ("deno.json", r#"{ "imports": { "web": "npm:hono@4", "all/": "./shared/" } }"#),
    ];
    check(
        &files,
        &[
            ("db/promise", "Installed mysql2/promise"),
            ("#sql", "Installed pg"),
            ("#own/redis", "api/src/redis.ts"),
            ("@x/b", "shared/b.ts"),
            ("redis", "api/src/redis.ts"),
            ("web/cors", "Provided hono/cors"),
            ("all/b.ts", "shared/b.ts"),
        ],
    );
}

#[test]
fn workspace_packages() {
    let files = [
        ("api/a.ts", ""),
        (
            "api/package.json",
            r#"{ "name": "redis", "dependencies": { "@x/db": "workspace:*", "kit": "file:../tools", "pg": "^8" } }"#,
        ),
        (
            "db/package.json",
            r#"{ "name": "@x/db", "exports": { ".": { "import": "./dist/main.js" }, "./*": "./src/*.ts" } }"#,
        ),
        ("db/src/main.ts", ""),
        ("db/src/schema.ts", ""),
        ("tools/package.json", r#"{ "main": "all.js" }"#),
        ("tools/all.js", ""),
        ("other/package.json", r#"{ "name": "pg" }"#),
    ];
    check(
        &files,
        &[
            ("@x/db", "db/src/main.ts"),
            ("@x/db/schema", "db/src/schema.ts"),
            ("kit", "tools/all.js"),
            ("redis", "Installed redis"),
            ("pg", "Installed pg"),
        ],
    );
}

#[test]
fn aliases_of_bundlers() {
    let settings = [
        (
            "vite.config.ts",
            "export default defineConfig(() => ({ resolve: { alias: { '@ui': path.resolve(__dirname, 'src', 'parts') } } }));",
        ),
        (
            "vite.config.js",
            "export default { resolve: { alias: [{ find: '@ui', replacement: fileURLToPath(new URL('./src/parts', import.meta.url)) }] } };",
        ),
        (
            "vitest.config.mts",
            "const src = `${import.meta.dirname}/src`, alias = { '@ui/': src + '/parts/' }; export default { resolve: { alias } };",
        ),
        ("vite.config.mjs", "export default { resolve: { alias: { '@ui': '/src/parts' } } };"),
        ("svelte.config.js", "export default { kit: { alias: { '@ui/*': 'src/parts/*' } } };"),
        (
            "build/webpack.base.js",
            "const at = (to) => path.join(__dirname, '..', to); module.exports = { resolve: { alias: { '@ui': at('src/parts') } } };",
        ),
        (
            "next.config.js",
            "module.exports = { webpack(it) { it.resolve.alias['@ui'] = path.join(process.cwd(), 'src/parts'); } };",
        ),
        (
            "craco.config.js",
            "it.resolve.alias = { ...it.resolve.alias, '@ui': path.resolve('src/parts') };",
        ),
        ("vue.config.js", "it.resolve.alias.set('@ui', path.resolve('src/parts'));"),
        (
            "babel.config.js",
            "module.exports = { plugins: [['module-resolver', { alias: { '@ui': './src/parts' } }]] };",
        ),
    ];
    for (name, text) in settings {
        let name = format!("web/{name}");
        let files = [("web/src/a.ts", ""), ("web/src/parts/b.ts", ""), ("web/package.json", "{}")];
        check(
            &[&files[..], &[(&name, text)]].concat(),
            &[
                ("@ui/b", "web/src/parts/b.ts"),
                ("@ui/…", "web/src/parts/b.ts"),
                ("@uix/b", "Installed @uix/b"),
            ],
        );
    }
}

#[test]
fn an_alias_is_no_comment_and_holds_only_in_its_project() {
    let settings =
        "// alias: { b: './b' }\nconst c = d, d = c;\nexport default { alias: { c, e: '../b' } };";
    let files = [
        ("api/a.ts", ""),
        ("b.ts", ""),
        ("web/b.ts", ""),
        ("web/package.json", "{}"),
        ("web/vite.config.ts", settings),
    ];
    check(&files, &[("e", "Installed e")]);
    let inside = [&[("web/a.ts", "")], &files[..]].concat();
    check(&inside, &[("e", "b.ts"), ("b", "Installed b"), ("c", "Installed c")]);
}

//! Each construct, against the outline of its facts.

use super::{Analyser, Node, outline};

/// The expected outline's lines are joined with ` | `.
fn check(file: &str, cases: &[(&str, &str)]) {
    let lowered = cases.iter().map(|(code, expected)| {
        (code, Vec::from_iter(outline(file, code).lines().map(str::trim)).join(" | "), expected)
    });
    let wrong = lowered.filter(|(_, found, expected)| found != *expected);
    let wrong: String =
        wrong.map(|(code, found, _)| format!("{code}\n  gives {found}\n")).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn imports() {
    check(
        "a.ts",
        &[
            (
                "import a, { b as c, type D } from 'm';",
                "let a = import(m, default) | let c = import(m, b)",
            ),
            ("import * as a from 'm'; import 'n';", "let a = import(m) | import(n)"),
            ("import type A from 'm'; import { type B } from 'n'; export type * from 'o';", ""),
            ("let a: import('m').A; declare module 'n' { import 'o'; }", "let a"),
            ("import a = require('m');", "let a = import(m)"),
            ("const { a, b: c } = require('m');", "let a = import(m, a) | let c = import(m, b)"),
            ("const { a } = await import('m');", "let a = import(m, a)"),
            ("import(`m` as string); process.getBuiltinModule('n');", "import(m) | import(n)"),
            (
                "const load = createRequire(url); load('m');",
                "let load = createRequire(url) | import(m)",
            ),
            ("import(`./a/${b}.js`);", "join(\"./a/\", b, \".js\") | import(./a/…)"),
            (
                "require(path.join(__dirname, 'a', b));",
                "import(./a/…) | path.join(__dirname, \"a\", b)",
            ),
            (
                "import.meta.glob('./a/*.ts'); require.context('./b');",
                "import(./a/…) | import(./b…)",
            ),
        ],
    );
    check("bin/www", &[("require(join(a, b));", "join(a, b) | import(/…)")]);
    assert_eq!(outline("a.d.ts", "import a from 'm';"), "");
}

#[test]
fn exports() {
    check(
        "a.js",
        &[
            ("export const a = 1; export function b() {}", "export let a = 1 | export function b"),
            ("export { a, a as b }; let a;", "export let b = a | export let a"),
            (
                "export { a as b } from 'm'; export * from 'n';",
                "export let b = import(m, a) | import(n, *)",
            ),
            ("export default function a() {}", "export let default = defined(a) | function a"),
            (
                "export default { a() {} };",
                "export let default = {a: defined()} | function | export let default.a = defined()",
            ),
            ("let a; exports.a = a; module.exports.b = 1;", "export let a | export let b = 1"),
            (
                "let a; module.exports = { a, b: 1 };",
                "export let a | export let default = {a: a, b: 1} | export let b = default.b",
            ),
            ("module.exports = require('m');", "export let default = import(m) | import(m, *)"),
        ],
    );
}

#[test]
fn expressions() {
    check(
        "a.ts",
        &[
            ("new A<B>({ c, ...d }, [1]);", "new A<B>({c: c, ...d}, {1})"),
            ("(await a!)?.['b'][c] as D;", "a.b[c]"),
            ("a = b ?? 'c' + d + `\\x65`;", "a = or(b, join(\"c\", d, \"e\"))"),
            ("sql`a ${b}`; /c/;", "sql(join(\"a \", b)) | ?()"),
            ("!a && b === null;", "And(Not(a), Equal(b, nothing))"),
            ("const { a = 1 } = b;", "let %6 = b | let a = or(%6.a, 1)"),
            ("({ a } = b);", "let %1 = b | %1 | a = %1.a"),
            ("for (const a of b) a;", "let a = each(b) | a"),
            ("'use server'; import.meta.env.A;", "\"use server\" | import.meta.env.A"),
        ],
    );
    check(
        "a.js",
        &[("<A.B c='d' {...e}>words <i>{f}</i></A.B>", "<A.B A.B, c: \"d\", ...e, <i f>>")],
    );
}

#[test]
fn definitions() {
    check(
        "a.ts",
        &[
            (
                "const a = ({ b }: C, d = 1) => b;",
                "let a = defined() | function | parameter %11: C | let b = %11.b | parameter d = 1 | return(b)",
            ),
            (
                "@A('b') class C extends D<E> { @F g?: H | null; }",
                "@A(\"b\") class C < D[E] | @F() let g: H",
            ),
            (
                "class A { constructor(private b: C) {} }",
                "class A | constructor constructor | parameter b: C | let b: C | this.b = b",
            ),
            ("function a(): Promise<B>; function a(): Promise<B> {}", "function a: B"),
            (
                "enum A { B = 'c' } interface D { e: F[] }",
                "class A | let B = \"c\" | class D | let e: Array[F]",
            ),
            ("let a: ReturnType<typeof b>;", "let a: b"),
        ],
    );
}

#[test]
fn branches() {
    check(
        "a.js",
        &[
            ("if (a) b; else if (c) d; else e;", "a | [0.0] b | c | [0.1] d | [0.2] e"),
            ("{ if (a) return; b; } c;", "a | [0.0] return() | [0.1] b | c"),
            ("if (a) throw b; c;", "a | [0.0] throw(b) | c"),
            ("switch (a) { case 1: case 2: b; default: c; }", "a | 1 | 2 | [0.0] b | [0.1] c"),
            ("try { a; } catch { b; } finally { c; }", "[0.0] a | [0.1] b | c"),
            ("x = a ? b : c ? d : e;", "x = one_of(b, d, e) | a | c"),
            ("if (false) a; else b; if (import.meta.vitest) c; false && d;", "b | false"),
        ],
    );
}

#[test]
fn pages() {
    check(
        "a.html",
        &[
            ("<!-- <script>a</script> --><DIV Id=b>", "<div id: \"b\">"),
            ("<script src='a.js'></script>", "<script src: \"a.js\"> | import(./a.js)"),
            (
                "<script>a('<p>')</SCRIPT><script type=text/plain>b</script>",
                "<script > | a(\"<p>\") | <script type: \"text/plain\">",
            ),
        ],
    );
    check(
        "a.astro",
        &[("---\nlet a: B;\n---\n<p>{a}", "export let default = <template a> | let a: B | <p >")],
    );
    let text = "<template><textarea /></template>\n<script setup lang=\"ts\">import 'm';</script>";
    let facts = Node.lower("a.vue", text);
    let offsets: Vec<_> = facts.imports().map(|(id, _)| facts[id].offset as usize).collect();
    assert_eq!((offsets, facts.written_as), (vec![text.find("'m'").unwrap()], Some("ts")));
}

#[test]
fn entries_and_bundles() {
    let lower = |code| Node.lower("a.js", code);
    assert_eq!(lower("if (require.main === module) a();").entry, Some(4));
    assert_eq!(lower("if (import.meta.main) a();").entry, Some(4));
    assert_eq!(lower("a.main();").entry, None);
    assert!(lower("(() => { function __webpack_require__() {} })();").is_generated);
    assert!(!lower("// __toESM\nlet a = '__toESM';").is_generated);
}

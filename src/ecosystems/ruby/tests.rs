use insta::assert_snapshot;

use super::*;
use crate::ecosystems::shared::testing::{probed, resolver, workspace};
use crate::ecosystems::{Package, Resolution};

fn outline(code: &str) -> String {
    Ruby.lower("a.rb", code).outline()
}

#[test]
fn classes_keep_members_and_methods_give_their_last_value() {
    assert_snapshot!(outline("
        module A
          class B::C < D::E
            include F
            attr_reader :g
            LIMIT = 5
            def initialize(h, i: 1, &j)
              @g = h
            end
            def self.k = @k ||= L.new(m, n: :o)
            class << self
              private def p; raise Q, 'r'; end
            end
          end
        end
    "), @r#"
    export class A
      class B
        export class C < D.E < F
          function g
            return(this.g)
          export let LIMIT = 5
          constructor initialize
            parameter h
            parameter i = 1
            parameter j
            this.g = h
          function k
            return(this.k = new L(m(), n: "o"))
          private(?())
          function p
            return(throw(new Q("r")))
    "#);
}

#[test]
fn blocks_see_locals_and_other_bare_names_are_calls() {
    assert_snapshot!(outline("
        a = 1
        get('/x') do |b|
          a = b
          c = d
          $e = ->(f) { f }
        end
        c
        def g = a
        config.h.i = :j
        k, l = m
    "), @r#"
    let a = 1
    get("/x", defined())
    function
      parameter b
      a = b
      let c = d()
    export let e = defined()
      return(e)
      function
        parameter f
        return(f)
    c()
    export function g
      return(a())
    config().h().i = "j"
    let #171 = m()
    let k = each(#171)
    let l = each(#171)
    "#);
}

#[test]
fn values_are_kept() {
    assert_snapshot!(outline(r#"
        URL = "a\n#{ENV['B'] || ENV.fetch('C') { 'd' }}" + 'e'.freeze
        f(<<~SQL, %w[g h], { 'i' => nil, **j }, /k#{l}/) # m
          SELECT #{URL}
        SQL
    "#), @r#"
    export let URL = join(join("a\n", or(ENV.B, ENV.fetch("C", defined()))), "e")
    function
      return("d")
    f(join("SELECT ", URL, "\n        "), {"g", "h"}, {i: nothing, ...j()}, ?(l()))
    "#);
}

#[test]
fn branches_have_arms_and_dead_ones_are_gone() {
    assert_snapshot!(outline("
        def f(a)
          if a == 1 then one elsif false then dead else two end
          begin
            three
          rescue E => e
            four
          ensure
            five
          end
          return 6 unless a
          case a
          when 1, 2 then a ? 7 : 8
          else 9
          end
        end
    "), @r#"
    export function f
      parameter a
      Equal(a, 1)
      [0.0] one()
      [0.1] two()
      [1.2] three()
      [1.3] let e = ?(E)
      [1.3] four()
      five()
      [2.4] return(6)
      Not(a)
      [2.5] return(one_of(one_of(7, 8), 9))
      [2.5] a
      [2.5] 1
      [2.5] 2
      [3.6] a
    "#);
}

#[test]
fn requires_are_imports() {
    assert_snapshot!(outline(r#"
        require 'pg'
        require_relative '../a'
        autoload :B, File.expand_path('../b', __FILE__)
        require Rails.root.join('lib', 'c')
        require "adapters/#{d}"
        Dir[File.join(__dir__, 'e', '*.rb')].sort.each { |f| require f }
        load record
    "#), @r#"
    import(pg, *)
    import(./../a, *)
    import(./file/../b, *)
    import(lib/c, *)
    Rails.root().join("lib", "c")
    join("adapters/", d())
    import(adapters/…, *)
    Dir[File.join(__dir__(), "e", "*.rb")].sort().each(defined())
    function
      parameter f
      f
      return(import(./e/…, *))
    load(record())
    "#);
}

#[test]
fn a_test_of_being_the_program_is_the_entry() {
    assert!(Ruby.lower("a.rb", "run if $PROGRAM_NAME == __FILE__").entry.is_some());
    assert!(Ruby.lower("a.rb", "puts $0, __FILE__").entry.is_none());
}

#[test]
fn a_syntax_error_loses_only_itself() {
    let facts = outline("require 'pg'\ndef f(\n  x = = 1\nend\nRedis.new(url: 'a')\n");
    assert!(facts.contains("import(pg, *)") && facts.contains("Redis"), "{facts}");
}

#[test]
fn depth_is_bounded() {
    let n = 20_000;
    let deep = ["[".repeat(n) + &"]".repeat(n), format!("a{}", ".b".repeat(n))];
    assert!(deep.iter().all(|code| Ruby.lower("a.rb", code).is_partial));
    let long = [format!("a{}", " + b".repeat(n)), format!("if a\n{}end", "elsif b\n".repeat(n))];
    assert!(long.iter().all(|code| !Ruby.lower("a.rb", code).is_partial));
}

#[test]
fn a_gemfile_gives_groups_versions_and_what_it_takes_in() {
    let gemfile = "gemspec\ngem 'a', '~> 7.1', '>= 7.1.2', require: false\n# gem 'no'\n\
        group :development, :test do\n gem('b')\nend\ngem 'c', group: :production, path: '../c'\n\
        %w[d e].each { |name| gem name }\neval_gemfile 'Gemfile'";
    let gemspec = "Gem::Specification.new do |s|\n s.name = 'own'\n s.add_dependency 'f'\n s.add_development_dependency 'g'\nend";
    let workspace =
        workspace(&[("Gemfile", gemfile), ("own.gemspec", gemspec), ("x/Gemfile", "gem 'a")]);
    let read = |path| Ruby.manifest(workspace.file(path).unwrap(), &workspace);
    let manifest = read("Gemfile").unwrap();
    let names =
        |packages: &[Package]| packages.iter().map(|it| it.name.as_str()).collect::<String>();
    assert_eq!([names(&manifest.packages), names(&manifest.side_packages)], ["acdef", "bg"]);
    assert_eq!(
        (manifest.packages[0].at_least, manifest.packages[0].below),
        (Some([7, 1, 2]), Some([8, 0, 0]))
    );
    assert_eq!((&*manifest.name, &*manifest.references[0]), ("own", "../c"));
    assert_eq!(read("x/Gemfile"), None);
    let inline = bundler::inline_manifest("require 'bundler/inline'\ngemfile { gem 'h' }").unwrap();
    assert_eq!(names(&inline.packages), "h");
}

#[test]
fn requires_resolve_to_files_gems_and_the_standard_library() {
    let main = "require 'redis'; require 'pg'; require 'net/http'; require 'kit'; require 'tool'\n\
        require_relative 'pg'; require_relative 'gone'; Dir['./jobs/*.rb'].each { |f| require f }";
    let workspace = workspace(&[
        ("api/Gemfile", "gem 'pg'; gem 'kit', path: '../kit'"),
        ("api/config/redis.rb", main),
        ("api/config/pg.rb", ""),
        ("api/jobs/mail.rb", ""),
        ("api/lib/tool.rb", ""),
        ("kit/lib/kit.rb", ""),
    ]);
    let file = |path| workspace.file(path).unwrap();
    let resolver = resolver(&Ruby, &workspace);
    let facts = Ruby.lower("", main);
    let show = |(_, import)| match resolver.resolve(file("api/config/redis.rb"), import) {
        Resolution::Files { files, .. } => format!("{}\n", files[0].path()),
        other => format!("{other:?}\n"),
    };
    assert_snapshot!(facts.imports().map(show).collect::<String>(), @r#"
    Package { module: "redis", origin: Installed }
    Package { module: "pg", origin: Installed }
    Package { module: "net/http", origin: Provided }
    kit/lib/kit.rb
    api/lib/tool.rb
    api/config/pg.rb
    Unknown
    api/jobs/mail.rb
    "#);
}

const CONSTANTS: [(&str, &str); 9] = [
    ("Gemfile", ""),
    ("app/models/store.rb", "class Store; end"),
    ("app/models/base.rb", "class Base; KIND = 'base'; end"),
    ("app/services/billing.rb", "module Billing; URL = 'billing'; class Error; end; end"),
    ("app/services/billing/store.rb", "module Billing; class Store; NAME = 'store'; end; end"),
    ("app/services/billing/tax/rate.rb", "class Billing::Tax::Rate; end"),
    ("app/services/shipping/store.rb", "class Shipping::Store; end"),
    ("lib/all.rb", "module Kit; module Deep; class Tool; end; end; end"),
    ("other/app/services/shipping/store.rb", "class Shipping::Store; end"),
];

fn constants(code: &str) -> Vec<String> {
    probed(&[&[("app/jobs/job.rb", code)], &CONSTANTS[..]].concat())
}

#[test]
fn a_nested_constant_is_found_where_it_is_autoloaded_or_required() {
    let code = "require 'all'
        probe(Shipping::Store.new, Billing::Tax::Rate, Billing::Store::NAME, Kit::Deep::Tool, Store, PG::Store)";
    assert_eq!(
        constants(code),
        [
            "app/services/shipping/store.rb",
            "app/services/billing/tax/rate.rb",
            "store",
            "lib/all.rb",
            "app/models/store.rb",
            "PG.Store",
        ]
    );
}

#[test]
fn a_constant_is_looked_up_from_the_inside_out() {
    let code = "module Billing; class Job < Base
        def run = probe(Store, ::Store, URL, Error, Tax::Rate, Billing::Store, KIND)
        end; end
        class Billing::Other; probe(Store); end";
    assert_eq!(
        constants(code),
        [
            "app/services/billing/store.rb",
            "app/models/store.rb",
            "billing",
            "app/services/billing.rb",
            "app/services/billing/tax/rate.rb",
            "app/services/billing/store.rb",
            "base",
            "app/models/store.rb",
        ]
    );
}

use crate::ecosystems::Analyser;
use crate::ecosystems::jvm::Jvm;
use crate::ecosystems::shared::testing::{manifest, meaning, names, workspace};

#[test]
fn maven_inherits_and_tells_scopes() {
    let child = "<project><parent><groupId>shop</groupId><artifactId>base</artifactId>
        <relativePath>../base</relativePath></parent><artifactId>api</artifactId><dependencies>
        <dependency><groupId>${project.groupId}</groupId><artifactId>core</artifactId>
          <exclusions><exclusion><groupId>x</groupId><artifactId>y</artifactId></exclusion></exclusions></dependency>
        <dependency><groupId>h2</groupId><artifactId>h2</artifactId><scope>test</scope></dependency>
        </dependencies><profiles><profile><id>prod</id><dependencies>
        <dependency><groupId>pg</groupId><artifactId>pg</artifactId><version>${pg.version}</version></dependency>
        </dependencies></profile></profiles></project>";
    let base = "<project><parent><groupId>boot</groupId><artifactId>parent</artifactId></parent>
        <artifactId>base</artifactId><properties><pg.version>42.7.1</pg.version></properties>
        <dependencies><dependency><groupId>a</groupId><artifactId>b</artifactId></dependency></dependencies>
        <dependencyManagement><dependencies><dependency><groupId>c</groupId><artifactId>d</artifactId>
        </dependency></dependencies></dependencyManagement></project>";
    let read = manifest(&Jvm, &[("api/pom.xml", child), ("base/pom.xml", base)]).unwrap();
    assert_eq!(read.name, "shop:api");
    assert_eq!(names(&read.packages), "shop:core pg:pg boot:parent a:b");
    assert_eq!(names(&read.side_packages), "h2:h2");
    assert_eq!(read.packages[1].at_least, Some([42, 7, 1]));
    let broken = workspace(&[("pom.xml", "<project>")]);
    assert_eq!(Jvm.manifest(broken.file("pom.xml").unwrap(), &broken), None);
}

const GROOVY: &str = r#"
plugins {
    id 'application'
    id 'idle' version '1' apply false
    alias libs.plugins.boot
}
apply from: "$rootDir/gradle/extra.gradle"
buildscript { dependencies { classpath 'build:tool:1' } }
def driver = 'g:variable'
dependencies {
    // implementation 'g:comment'
    implementation 'g:plain:1.2', "g:second:$version"
    implementation group: 'g', name: 'keyed'
    implementation(group: 'g', name: 'bracketed')
    runtimeOnly driver
    implementation libs.bundles.data
    implementation project(':core')
    implementation platform('g:bom:1')
    implementation('g:trimmed') { exclude group: 'g', module: 'excluded' }
    constraints { implementation 'g:pinned:1' }
    if (cloud) { implementation 'g:conditional' }
    testImplementation 'g:test'
}"#;

const KOTLIN: &str = r#"
plugins {
    application
    id("idle") version "1" apply false
    alias(libs.plugins.boot)
}
apply(from = "$rootDir/gradle/extra.gradle")
buildscript { dependencies { classpath("build:tool:1") } }
val driver = "g:variable"
dependencies {
    // implementation("g:comment")
    implementation("g:plain:1.2")
    "implementation"("g:second:$version")
    implementation(group = "g", name = "keyed")
    implementation("g", "bracketed")
    runtimeOnly(driver)
    implementation(libs.bundles.data)
    implementation(projects.core)
    implementation(platform("g:bom:1"))
    implementation("g:trimmed") { exclude(group = "g", module = "excluded") }
    constraints { implementation("g:pinned:1") }
    if (cloud) { implementation("g:conditional") }
    testImplementation("g:test")
}"#;

#[test]
fn both_gradle_dialects_read_alike() {
    let catalog = "[libraries]\ncache-client = { module = 'g:cache' }\n\
        [bundles]\ndata = ['cache-client']\n[plugins]\nboot = { id = 'boot' }";
    let root = "dependencies { api 'g:root' }\nsubprojects { dependencies { api 'g:shared' } }\n\
        project(':core') { dependencies { api 'g:other' } }";
    for script in [("api/build.gradle", GROOVY), ("api/build.gradle.kts", KOTLIN)] {
        let read = manifest(
            &Jvm,
            &[
                script,
                ("build.gradle", root),
                ("settings.gradle", ""),
                ("core/build.gradle", ""),
                ("gradle/libs.versions.toml", catalog),
                ("gradle/extra.gradle", "dependencies { api 'g:extra' }"),
                (
                    "buildSrc/src/main/kotlin/boot.gradle.kts",
                    "dependencies { api(\"g:convention\") }",
                ),
            ],
        )
        .unwrap();
        let expected = "g:shared application boot g:plain g:second g:keyed g:bracketed g:variable \
            g:cache g:trimmed g:conditional g:extra g:convention";
        assert_eq!(names(&read.packages), expected, "{}", script.0);
        assert_eq!(names(&read.side_packages), "g:test");
        assert_eq!(read.references, ["../core"]);
        assert!(read.is_program);
    }
}

#[test]
fn imports_resolve_by_package() {
    let files = [
        ("api/src/main/java/App.java", "package shop;"),
        ("api/src/main/java/shop/db/Store.java", "/* package notes here */\npackage shop.db;"),
        ("api/src/main/kotlin/Pool.kt", "package shop.db\nfun connect() { }"),
        ("api/src/test/java/shop/db/StoreTest.java", "package shop.db;"),
        ("worker/src/main/java/shop/db/Store.java", "package shop.db;"),
    ];
    let (store, pool) = (files[1].0, files[2].0);
    let resolved = |module, member| meaning(&Jvm, &files, module, member);
    assert_eq!(resolved("shop.db", Some("Store")), store);
    assert_eq!(resolved("shop.db.Store", None), store);
    assert_eq!(resolved("shop.db", Some("connect")), pool);
    assert_eq!(resolved("shop.db", None), format!("{store} {pool}"));
    assert_eq!(resolved("shop.db", Some("QStore")), "unknown");
    assert_eq!(resolved("java.sql", Some("Date")), "Provided java.sql");
    assert_eq!(resolved("javafx.stage", None), "Installed javafx.stage");
}

#[test]
fn a_package_may_span_lines() {
    let files = [("App.kt", ""), ("Pool.kt", "package shop\n    .db\n\nimport a.b\nclass Pool")];
    assert_eq!(meaning(&Jvm, &files, "shop.db", Some("Pool")), "Pool.kt");
}

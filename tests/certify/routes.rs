//! What `certify --workspace` derives for `route-fidelity`.

use super::*;

const MAIN: &str = "api/app/main.py";

fn certify_routes(fixture: &str, route: &str, edits: &[Edit]) -> Run {
    let row = route.replace(' ', " | ");
    let table = format!("\n## Route Definitions\n\n| Method | Path |\n|---|---|\n| {row} |\n");
    let edits = [edits, &[Edit::Append { file: PLAN.into(), text: table }]].concat();
    certify(&["--workspace", text(copy(fixture, &edits).path()), "--validator", "route-fidelity"])
}

fn append(file: &str, text: &str) -> Edit {
    Edit::Append { file: file.into(), text: text.into() }
}

#[test]
fn in_every_ecosystem_a_route_is_taken_away_given_another_method_and_stubbed() {
    // The only route of a service is moved, so most are given a second.
    let block = "() =>\n{\n    return rooms.CountFree();\n});\napp.MapGet(\"/up\", () => 1";
    let dotnet = [replace("src/Rooms.Api/Program.cs", "rooms.CountFree", block)];
    let python = [append(MAIN, "@app.get('/up')\ndef up():\n    return 1\n")];
    let up = "router.GET(\"/up\", func(c *gin.Context) {})\n\tlog.Fatal";
    let go = [replace("api/main.go", "log.Fatal", up)];
    let php = [replace("api/public/index.php", "$app->run", "$app->get('/up', 'up');\n$app->run")];
    let ruby = [append("api/app.rb", "get('/up') { 'up' }\n")];
    for (fixture, route, edits, removal) in [
        ("node-darkroom", "PUT /api/photos/:id", &[][..], "drop {}"),
        ("python-library", "GET /books", &python, "drop {}"),
        ("dotnet-rooms", "GET /rooms/free", &dotnet, "drop {}"),
        ("go-parcels", "GET /parcels/:id", &go, "drop {}"),
        ("java-permits", "GET /permits/count", &[], "move {} elsewhere"),
        ("rust-links.case", "GET /links/:slug", &[], "move {} elsewhere"),
        ("php-recipes", "GET /recipes", &php, "drop {}"),
        ("ruby-plants", "GET /plants", &ruby, "drop {}"),
    ] {
        certify_routes(fixture, route, edits)
            .ends(0, &format!("{}: plannedRouteMissing", removal.replace("{}", route)))
            .ends(0, &format!("change the method of {route}: plannedRouteMissing"))
            .ends(0, &format!("stub the handler of {route}: plannedRouteStubbed"));
    }
}

#[test]
fn a_router_is_unmounted_at_the_mount_that_gives_the_planned_path() {
    let mount = "app.include_router(shelf, prefix='/v1')\n";
    let mut edits = vec![
        replace(MAIN, "import FastAPI", "import APIRouter, FastAPI"),
        replace(MAIN, "@app.get", "shelf = APIRouter()\n@shelf.get"),
        append(MAIN, mount),
    ];
    certify_routes("python-library", "GET /v1/books", &edits)
        .ends(0, "caught         unmount the router at api/app/main.py:12: plannedRouteMissing");
    edits.push(append(MAIN, "app.include_router(shelf, prefix='/v2')\n"));
    certify_routes("python-library", "GET /v2/books", &edits)
        .ends(0, "caught         unmount the router at api/app/main.py:13: plannedRouteMissing");
}

#[test]
fn a_route_that_something_else_could_serve_is_left_alone() {
    for path in ["'/books'", "input()"] {
        let second = append(MAIN, &format!("@app.get({path})\ndef more():\n    return titles()\n"));
        let run = certify_routes("python-library", "GET /books", &[second]);
        for edit in ["drop", "change the method of", "stub the handler of"] {
            run.ends(0, &format!("not derivable  {edit} GET /books: {MAIN}:11 could still serve"));
        }
    }
}

#[test]
fn lines_that_hold_other_code_are_not_cut() {
    let crowded = replace("services/api/src/index.ts", "express();\napp.get", "express(); app.get");
    certify_routes("node-darkroom", "GET /api/photos", &[crowded])
        .ends(0, "caught         move GET /api/photos elsewhere")
        .ends(0, "GET /api/photos: its handler has no body on lines of its own");
}

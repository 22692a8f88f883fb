//! The shape of the source: within a crate, imports go one way.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex_lite::Regex;

type Imports = BTreeMap<String, BTreeSet<String>>;

fn source_of(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// The first word of each path that follows `crate::`, in braces or not.
fn named_from_the_root(source: &str) -> Vec<String> {
    let code = Regex::new("//.*").unwrap().replace_all(source, "");
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let mut depth = 0;
        let mut starts_a_path = true;
        for token in Regex::new(r"\w+|[{},]").unwrap().find_iter(rest).map(|found| found.as_str()) {
            match token {
                "{" => depth += 1,
                "}" => depth -= 1,
                "," => starts_a_path |= depth == 1,
                name if std::mem::take(&mut starts_a_path) => names.push(name.to_owned()),
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
    }
    names
}

/// Which of a crate's top modules use which, also through what its root re-exports.
fn imports(name: &str) -> Imports {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
    let paths = fs::read_dir(&src).unwrap().map(|entry| entry.unwrap().path());
    let module = |path: &Path| path.file_stem().unwrap().to_string_lossy().into_owned();
    let mut sources: BTreeMap<_, _> = paths.map(|path| (module(&path), source_of(&path))).collect();
    let root = sources.remove("lib").or_else(|| sources.remove("main")).unwrap();
    let mut homes: BTreeMap<_, _> =
        sources.keys().map(|name| (name.clone(), name.clone())).collect();
    for export in Regex::new(r"use (\w+)::([^;]*);").unwrap().captures_iter(&root) {
        let items = export[2].split(|c: char| !c.is_alphanumeric() && c != '_');
        let items =
            items.filter(|item| !sources.contains_key(*item) && sources.contains_key(&export[1]));
        homes.extend(items.map(|item| (item.to_owned(), export[1].to_owned())));
    }
    let uses = |(module, source): (&String, &String)| {
        let used =
            named_from_the_root(source).into_iter().filter_map(|name| homes.get(&name).cloned());
        (module.clone(), used.filter(|used| used != module).collect())
    };
    sources.iter().map(uses).collect()
}

/// The modules that lie on a circle, or between two.
fn tangled(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|module, used| {
            used.retain(|other| before.contains_key(other));
            !used.is_empty() && before.values().any(|its| its.contains(module))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn the_upper_crates_have_no_circle_of_imports() {
    for name in ["arena", "app", "server", "plyground"] {
        assert_eq!(tangled(imports(name)), Imports::new(), "{name}");
    }
}

#[test]
fn no_two_folders_of_a_crate_import_each_other() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for folder in fs::read_dir(&crates).unwrap().map(|entry| entry.unwrap().path()) {
        let mut imports = imports(folder.file_name().unwrap().to_str().unwrap());
        imports.retain(|module, _| folder.join("src").join(module).is_dir());
        assert_eq!(tangled(imports), Imports::new(), "{}", folder.display());
    }
}

#[test]
fn a_game_knows_no_kind_of_run_and_showing_knows_no_database() {
    let arena = imports("arena");
    assert!(arena["kinds"].contains("play"), "the imports are found");
    assert!(!arena["play"].contains("kinds") && !arena["play"].contains("queue"));
    assert!(!arena["records"].contains("play"));
    let show = source_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/show"));
    assert!(!Regex::new(r"\b(Store|App|await)\b").unwrap().is_match(&show));
}

#[test]
fn a_circle_is_found() {
    let uses = |(from, to): (&str, &str)| (from.to_owned(), [to.to_owned()].into());
    let imports = [("a", "b"), ("b", "c"), ("c", "b")].map(uses).into();
    assert_eq!(tangled(imports).into_keys().collect::<Vec<_>>(), ["b", "c"]);
    assert_eq!(named_from_the_root("use crate::{a::{x, y}, b}; crate::c::d()"), ["a", "b", "c"]);
}

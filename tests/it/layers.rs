//! The shape of the source: imports point one way and make no cycle, and all SQL is in `store`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use proc_macro2::{TokenStream, TokenTree};

use crate::source;

/// Each top-level module's level: the number of its paragraph in `lib.rs`.
fn levels() -> HashMap<&'static str, usize> {
    let module = |line: &'static str| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';');
    let paragraphs = include_str!("../../src/lib.rs").split("\n\n").enumerate();
    paragraphs.flat_map(|(level, text)| text.lines().filter_map(module).map(move |name| (name, level))).collect()
}

/// The names from the crate's root down.
type Path = Vec<String>;

/// Each file's module, with the paths that it names in the crate.
fn modules() -> BTreeMap<Path, Vec<Path>> {
    let files = source::files().into_iter().filter(|(file, _)| file != "lib.rs" && file != "main.rs");
    let module = |(file, tokens): (String, TokenStream)| {
        let module: Path =
            file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(str::to_owned).collect();
        (module.clone(), imports(tokens, &module))
    };
    files.map(module).collect()
}

fn is_mark(tree: &TokenTree, character: char) -> bool {
    matches!(tree, TokenTree::Punct(mark) if mark.as_char() == character)
}

fn is_word(tree: &TokenTree, word: &str) -> bool {
    matches!(tree, TokenTree::Ident(name) if name == word)
}

/// The whole paths that code in `module` names from `crate`, `super` or `self`.
fn imports(tokens: TokenStream, module: &[String]) -> Vec<Path> {
    let trees = Vec::from_iter(tokens);
    let mut found = Vec::new();
    for (at, tree) in trees.iter().enumerate() {
        let before = |count: usize| at.checked_sub(count).map(|place| &trees[place]);
        let is_first_name =
            !(before(1).is_some_and(|tree| is_mark(tree, ':')) && before(2).is_some_and(|tree| is_mark(tree, ':')));
        match tree {
            TokenTree::Group(group) if is_first_name => {
                let inline = before(1).filter(|_| before(2).is_some_and(|tree| is_word(tree, "mod")));
                let inner: Path = module.iter().cloned().chain(inline.map(ToString::to_string)).collect();
                found.extend(imports(group.stream(), &inner));
            }
            TokenTree::Ident(name)
                if is_first_name
                    && ["crate", "super", "self"].iter().any(|word| name == word)
                    && trees.get(at + 1).is_some_and(|tree| is_mark(tree, ':')) =>
            {
                found.extend(follow(&trees[at..], module.to_vec()));
            }
            _ => {}
        }
    }
    found
}

/// Follows the path that `trees` start with, which may fork at braces.
fn follow(trees: &[TokenTree], mut path: Path) -> Vec<Path> {
    match trees.first() {
        Some(TokenTree::Group(list)) => {
            let items = Vec::from_iter(list.stream());
            let forks = items.split(|tree| is_mark(tree, ',')).filter(|fork| !fork.is_empty());
            return forks.flat_map(|fork| follow(fork, path.clone())).collect();
        }
        Some(TokenTree::Ident(name)) if name == "crate" => path.clear(),
        Some(TokenTree::Ident(name)) if name == "super" => _ = path.pop(),
        Some(TokenTree::Ident(name)) if name != "self" => path.push(name.to_string()),
        _ => {}
    }
    match trees {
        [_, first, second, rest @ ..] if is_mark(first, ':') && is_mark(second, ':') => follow(rest, path),
        _ => vec![path],
    }
}

#[test]
fn every_way_of_writing_an_import_is_seen() {
    let code = "use crate::{a::{self, x as y}, b::*,}; use super::sibling; use std::fs; use self::child::Z;
                pub(crate) fn f(at: crate::c::G) { super::super::d::x::<u8>() }
                mod tests { use super::super::super::e; } // crate::comment";
    let found = imports(code.parse().unwrap(), &["top".to_owned(), "file".to_owned()]);
    let found: Vec<_> = found.iter().map(|path| path.join("::")).collect();
    assert_eq!(found, ["a", "a::x", "b", "top::sibling", "top::file::child::Z", "c::G", "d::x", "e"]);
}

#[test]
fn imports_point_only_to_a_later_level() {
    let (levels, mut faults) = (levels(), Vec::new());
    for (module, imports) in modules() {
        for import in imports.iter().map(|path| &*path[0]).filter(|import| *import != module[0]) {
            if levels.get(import).is_none_or(|level| *level <= levels[&*module[0]]) {
                faults.push(format!("{} imports {import}", module.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "a module imports only from a later paragraph of src/lib.rs: {faults:#?}");
}

/// The imports that are part of a cycle among files. A module and the files below it are one whole, so a parent's
/// re-exports and a child's use of its parent's own types do not count.
fn in_cycles(modules: &BTreeMap<Path, Vec<Path>>) -> Vec<String> {
    let file_of =
        |path: &Path| modules.keys().filter(|module| path.starts_with(module)).max_by_key(|module| module.len());
    let uses = |(module, imports): (&Path, &Vec<Path>)| {
        let files = imports.iter().filter_map(file_of);
        (module.clone(), files.filter(|file| !module.starts_with(file) && !file.starts_with(module)).collect())
    };
    let uses: BTreeMap<Path, BTreeSet<&Path>> = modules.iter().map(uses).collect();
    let leads_to = |from: &Path, to: &Path| {
        let (mut seen, mut unread) = (BTreeSet::new(), vec![from]);
        while let Some(file) = unread.pop() {
            unread.extend(uses[file].iter().filter(|next| seen.insert(**next)));
        }
        seen.contains(to)
    };
    let edges = uses.iter().flat_map(|(module, files)| files.iter().map(move |file| (module, *file)));
    let edges = edges.filter(|(module, file)| leads_to(file, module));
    edges.map(|(module, file)| format!("{} imports {}", module.join("::"), file.join("::"))).collect()
}

#[test]
fn a_cycle_is_told_from_a_parent_and_its_child() {
    let files = [
        ("top", "mod a; pub use a::A; struct Own;"),
        ("top::a", "use super::{Own, b::B};"),
        ("top::b", "fn f() { crate::top::c::g() }"),
        ("top::c", "use super::{a, d};"),
        ("top::d", "use super::Own;"),
    ];
    let modules = files.map(|(name, code)| {
        let module: Path = name.split("::").map(str::to_owned).collect();
        (module.clone(), imports(code.parse().unwrap(), &module))
    });
    assert_eq!(in_cycles(&modules.into()), ["top::a imports top::b", "top::b imports top::c", "top::c imports top::a"]);
}

#[test]
fn no_files_import_each_other() {
    let faults = in_cycles(&modules());
    assert!(faults.is_empty(), "move what these share to a file of its own: {faults:#?}");
}

#[test]
fn only_the_store_speaks_sql() {
    let mut faults = Vec::new();
    for (path, tokens) in source::files().into_iter().filter(|(path, _)| !path.starts_with("store/")) {
        let crates = source::words(tokens.clone()).into_iter().filter(|word| word.starts_with("rusqlite"));
        faults.extend(crates.chain(source::statements(tokens)).map(|found| format!("src/{path}: {found}")));
    }
    assert!(faults.is_empty(), "move these to src/store: {faults:#?}");
}

//! The shape of the source: imports point one way, and all SQL is in `store`.

use std::collections::HashMap;

use proc_macro2::{TokenStream, TokenTree};

use crate::source;

/// Each top-level module's level: the number of its paragraph in `lib.rs`.
fn levels() -> HashMap<&'static str, usize> {
    let module = |line: &'static str| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';');
    let paragraphs = include_str!("../../src/lib.rs").split("\n\n").enumerate();
    paragraphs.flat_map(|(level, text)| text.lines().filter_map(module).map(move |name| (name, level))).collect()
}

/// The first names of the paths that start at the crate's root, in a module that is `depth` below it.
fn imports(tokens: TokenStream, depth: usize) -> Vec<String> {
    let is_colon = |tree: &TokenTree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == ':');
    let trees: Vec<_> = tokens.into_iter().filter(|tree| !is_colon(tree)).collect();
    let is = |tree: &TokenTree, word: &str| matches!(tree, TokenTree::Ident(name) if name == word);
    let mut found = Vec::new();
    for (at, tree) in trees.iter().enumerate() {
        let before = &trees[..at];
        let climbed = before.iter().rev().take_while(|tree| is(tree, "super")).count();
        let is_at_root = climbed == depth || before.last().is_some_and(|tree| is(tree, "crate"));
        match tree {
            TokenTree::Group(list) if is_at_root => {
                let items = Vec::from_iter(list.stream());
                let paths = items.split(|tree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == ','));
                found.extend(paths.filter_map(|path| path.first().map(ToString::to_string)));
            }
            TokenTree::Group(group) => {
                let is_module = at.checked_sub(2).is_some_and(|keyword| is(&trees[keyword], "mod"));
                found.extend(imports(group.stream(), depth + usize::from(is_module)));
            }
            TokenTree::Ident(name) if is_at_root => found.push(name.to_string()),
            _ => {}
        }
    }
    found
}

#[test]
fn every_way_of_writing_an_import_is_seen() {
    let code = "use crate::{a::{x, y}, b}; use super::sibling; pub(crate) fn f() { crate::c::g(super::super::d::X) }
                mod tests { use super::super::sibling; use super::super::super::e; } // crate::comment";
    assert_eq!(imports(code.parse().unwrap(), 2), ["a", "b", "c", "d", "e"]);
}

#[test]
fn imports_point_only_to_a_later_level() {
    let (levels, mut faults) = (levels(), Vec::new());
    for (path, tokens) in source::files().into_iter().filter(|(path, _)| path != "lib.rs" && path != "main.rs") {
        let module: Vec<_> = path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
        for import in imports(tokens, module.len()) {
            if import != module[0] && levels.get(&*import).is_none_or(|level| *level <= levels[module[0]]) {
                faults.push(format!("src/{path} imports {import}"));
            }
        }
    }
    assert!(faults.is_empty(), "a module imports only from a later paragraph of src/lib.rs: {faults:#?}");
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

//! Hookwell's own source as tokens, for the tests that hold it to a rule. Comments are not among them.

use std::{fs, path::Path};

use proc_macro2::{TokenStream, TokenTree};

/// Every Rust file under `src`, by its path from there.
pub fn files() -> Vec<(String, TokenStream)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut files, mut unread) = (Vec::new(), vec![root.clone()]);
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.strip_prefix(&root).unwrap().display().to_string();
            files.push((name, fs::read_to_string(&path).unwrap().parse().unwrap()));
        }
    }
    files
}

/// The text of each token, with the brackets taken away from around groups.
pub fn words(tokens: TokenStream) -> Vec<String> {
    let of_tree = |tree| match tree {
        TokenTree::Group(group) => words(group.stream()),
        token => vec![token.to_string()],
    };
    tokens.into_iter().flat_map(of_tree).collect()
}

/// The string literals that read or change rows, each on one line.
pub fn statements(tokens: TokenStream) -> Vec<String> {
    let statement = |word: &String| {
        let text = word.trim_start_matches(['r', '#']).trim_end_matches('#').strip_prefix('"')?.strip_suffix('"')?;
        let parts: Vec<_> = text.split_whitespace().filter(|part| *part != "\\").collect();
        let is_sql =
            matches!(parts[..], ["SELECT" | "INSERT" | "REPLACE" | "UPDATE" | "WITH", _, ..] | ["DELETE", "FROM", ..]);
        is_sql.then(|| parts.join(" "))
    };
    words(tokens).iter().filter_map(statement).collect()
}

//! The README and the manual, held to the product.

use std::{
    fs,
    net::TcpListener,
    path::{Path, PathBuf},
};

use clap::CommandFactory;
use hookwell::cli::Cli;
use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::*;

fn read(page: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(page)).unwrap()
}

/// What stands between each `open` and the next `close`.
fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).map(move |rest| rest.split(close).next().unwrap())
}

/// Stops a shell's background jobs when a test fails half-way. Dropping a `Process` kills only the shell.
struct ProcessGroup(u32);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if std::thread::panicking() {
            std::process::Command::new("bash").args(["-c", &format!("kill -- -{}", self.0)]).output().ok();
        }
    }
}

#[tokio::test]
async fn the_readme_leads_from_an_empty_folder_to_a_verified_delivery() {
    if !has_program("bash") || !has_program("curl") {
        return;
    }
    let readme = read("README.md");
    let section = between(&readme, "\n## Your first delivery\n", "\n## ").next().unwrap();
    // curl ends a reply without a line break.
    let steps: String = between(section, "```sh\n", "```").map(|block| format!("{block}echo\n")).collect();
    let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [server, receiver] = free.map(|socket| socket.local_addr().unwrap().port());
    let steps = steps.replace("8080", "$SERVER_PORT").replace("9000", &receiver.to_string());
    let binaries = Path::new(env!("CARGO_BIN_EXE_hookwell")).parent().unwrap();
    let folder = TempDir::new().unwrap();

    let mut bash = Command::new("bash");
    bash.args(["-ec", &format!("trap 'kill %1 %2; wait; exit 0' TERM\n{steps}wait")]);
    bash.current_dir(&folder).process_group(0).env_clear().envs([
        ("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap())),
        ("SERVER_PORT", server.to_string()),
        ("HOOKWELL_LISTEN", format!("127.0.0.1:{server}")),
    ]);
    let mut shell = Process::spawn(&mut bash);
    let _jobs = ProcessGroup(shell.id());

    shell.line("/console/setup/").await;
    assert!(shell.line("verified evt_").await.ends_with(" order.paid"));
    shell.line(r#""data":{"object":{"order": 1234}}"#).await;
    shell.line(r#"{"items":[{"id":"dlv_"#).await;
    shell.stop().await;
}

/// Each command that can be run, as it is typed, with its own flags. The first is bare `hookwell`.
fn commands(typed: &str, command: &clap::Command) -> Vec<(String, Vec<clap::Arg>)> {
    let flags = command.get_arguments().filter(|argument| !argument.is_positional()).cloned().collect();
    let below = command.get_subcommands().flat_map(|sub| commands(&format!("{typed} {}", sub.get_name()), sub));
    [(typed.to_owned(), flags)].into_iter().chain(below).collect()
}

#[test]
fn the_configuration_page_has_every_command_and_flag_and_no_other() {
    let page = read("docs/configuration.md");
    let words = page.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let mut documented: Vec<_> =
        words.filter_map(|word| word.strip_prefix("--")).filter(|name| !name.starts_with('-')).collect();
    let commands = commands("hookwell", &Cli::command());
    let mut real: Vec<_> = commands.iter().flat_map(|(_, flags)| flags).map(|flag| flag.get_long().unwrap()).collect();
    for names in [&mut documented, &mut real] {
        names.sort_unstable();
        names.dedup();
    }

    assert_eq!(documented, real);
    for (typed, _) in &commands {
        assert!([" ", "`"].iter().any(|end| page.contains(&format!("`{typed}{end}"))), "`{typed}` is not documented");
    }
}

#[test]
fn every_flag_has_help_and_a_variable_of_the_same_name() {
    for (typed, flags) in commands("hookwell", &Cli::command()) {
        for flag in flags {
            let name = flag.get_long().unwrap();
            let variable = format!("HOOKWELL_{}", name.to_uppercase().replace('-', "_"));
            assert_eq!(flag.get_env(), Some(variable.as_ref()), "{typed} --{name}");
            assert!(flag.get_help().is_some(), "{typed} --{name} has no help");
        }
    }
}

/// Whether a Markdown page has a heading with this anchor, as GitHub makes them.
fn has_anchor(page: &str, anchor: &str) -> bool {
    let headings = page.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches(['#', ' ']));
    headings
        .map(|heading| heading.to_lowercase().replace(' ', "-"))
        .any(|heading| heading.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'), "") == anchor)
}

#[test]
fn relative_links_lead_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = [root, &root.join("docs")].map(fs::read_dir).into_iter().flat_map(Result::unwrap);
    let pages = files.map(|file| file.unwrap().path()).filter(|file| file.extension().is_some_and(|end| end == "md"));
    let (mut followed, mut broken) = (0, Vec::<(PathBuf, String)>::new());
    for page in pages {
        for link in between(&read(&page), "](", ")").filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            followed += 1;
            if !target.exists() || !(anchor.is_empty() || has_anchor(&read(&target), anchor)) {
                broken.push((page.clone(), link.to_owned()));
            }
        }
    }
    assert!(followed > 0 && broken.is_empty(), "of {followed} links, these are broken: {broken:#?}");
}

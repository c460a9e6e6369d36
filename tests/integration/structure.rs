//! The source keeps the shape that `docs/architecture.md` describes.

use crate::support::{ROOT, files_below};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each Rust file below a folder, by its path from the root, without comments or tests.
fn sources(folder: &str) -> BTreeMap<String, String> {
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let read = |file: &Path| {
        let text = fs::read_to_string(file).unwrap();
        let name = file.strip_prefix(ROOT).unwrap().to_string_lossy().replace('\\', "/");
        (name, comment.replace_all(text.split("#[test]").next().unwrap(), "").into_owned())
    };
    let folder = Path::new(ROOT).join(folder);
    let all = files_below(&folder).filter(|file| file.extension().is_some_and(|it| it == "rs"));
    all.map(|file| read(&file)).collect()
}

/// The modules that the code names right after `root::`, also in a list.
fn imported(code: &str, root: &str) -> BTreeSet<String> {
    let paths = Regex::new(&format!(r"\b{root}::(\w+|\{{[^;]*\}};)")).unwrap();
    let names = Regex::new(r"(?:^|[{,]\s*)([a-z_]+)").unwrap();
    let in_path = |path: &str| names.captures_iter(path).map(|name| name[1].to_owned()).collect::<Vec<_>>();
    paths.captures_iter(code).flat_map(|path| in_path(&path[1])).collect()
}

fn code_map() -> Vec<String> {
    let text = fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let rows = text.lines().skip_while(|line| !line.starts_with("| Module")).take_while(|line| line.starts_with('|'));
    rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).map(String::from).collect()
}

#[test]
fn a_module_imports_only_those_above_it_in_the_code_map() {
    let order = code_map();
    for (file, code) in sources("host") {
        let Some((module, _)) = file["host/".len()..].split_once('/') else { continue };
        let position = order.iter().position(|it| it == module).unwrap_or_else(|| panic!("the map lacks {module}"));
        let against: Vec<String> =
            imported(&code, "crate").into_iter().filter(|it| order[position + 1..].contains(it)).collect();
        assert!(against.is_empty(), "{file} imports {against:?}");
    }
    assert!(order.iter().all(|module| Path::new(ROOT).join("host").join(module).is_dir()), "{order:?}");
}

#[test]
fn the_files_of_the_command_line_and_of_the_summarizer_form_no_circle() {
    for (folder, root) in [("host/cli/", "super"), ("guest-components/summarizer/src/", "crate")] {
        let mut left = BTreeMap::<String, BTreeSet<String>>::new();
        for (file, code) in sources(folder) {
            let module = file[folder.len()..].split(['/', '.']).next().unwrap();
            left.entry(module.into()).or_default().extend(imported(&code, root).into_iter().filter(|it| it != module));
        }
        while let Some((leaf, _)) = left.iter().find(|(_, uses)| uses.iter().all(|it| !left.contains_key(it))) {
            left.remove(&leaf.clone());
        }
        assert!(left.is_empty(), "{left:#?}");
    }
}

#[test]
fn an_agents_tools_and_variables_are_named_only_in_its_folder_and_the_adapter() {
    let tools = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|Read|Grep|Glob|WebFetch|WebSearch|TodoWrite|\
                 TaskCreate|TaskUpdate|Task|Agent|Skill|AskUserQuestion|ExitPlanMode|SessionStart|UserPromptSubmit|\
                 apply_patch|exec_command|run_shell_command|BeforeAgent|todowrite";
    let names = Regex::new(&format!(r#""({tools})"|"mcp__|"CLAUDE(CODE|_[CEP])|\.claude/"#)).unwrap();
    let is_allowed = |file: &str| {
        ["claude", "codex", "gemini", "opencode"].iter().any(|it| file.starts_with(&format!("host/agent/{it}/")))
            || file == "host/domain/tool_names.rs"
    };
    for (file, code) in ["host", "guest-components", "plugins"].into_iter().flat_map(sources) {
        let found = names.find(&code).filter(|_| !is_allowed(&file) && !file.contains("/target/"));
        assert_eq!(found.map(|it| it.as_str()), None, "in {file}");
    }
}

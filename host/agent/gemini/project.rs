//! Which folder a chat was held in. The chat itself has only a hash of that.

use crate::agent::json::{self, string};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::path::Path;

fn has_hash(folder: &str, hash: &str) -> bool {
    hex::encode(Sha256::digest(folder)) == hash
}

/// Its folder below `tmp`, which is named after the project or its hash.
pub fn own_folder(chat: &Path) -> Option<&Path> {
    chat.ancestors().take(3).find(|folder| folder.ends_with("chats"))?.parent()
}

/// By the client's own notes, or by the working folder.
pub fn noted(chat: &Path, hash: &str) -> Option<String> {
    let own = own_folder(chat);
    let marked = || Some(std::fs::read_to_string(own?.join(".project_root")).ok()?.trim().to_owned());
    let listed = || {
        let lists = chat.ancestors().map(|folder| folder.join("projects.json")).filter(|list| list.is_file());
        let list: Value = json::parse(&std::fs::read(lists.into_iter().next()?).ok()?).ok()?;
        let is_its = |(folder, name): &(&String, &Value)| {
            has_hash(folder, hash)
                || own.is_some_and(|it| it.file_name().is_some_and(|own| *name == &*own.to_string_lossy()))
        };
        list["projects"].as_object()?.iter().find(is_its).map(|(folder, _)| folder.clone())
    };
    let is_here = || among_parents(&std::env::current_dir().ok()?.to_string_lossy(), hash);
    marked().filter(|folder| !folder.is_empty()).or_else(listed).or_else(is_here)
}

fn among_parents(path: &str, hash: &str) -> Option<String> {
    Path::new(path).ancestors().filter_map(Path::to_str).find(|folder| has_hash(folder, hash)).map(String::from)
}

/// By a file that one of its calls names in full.
pub fn shown_by(call: &Value, hash: &str) -> Option<String> {
    let (given, whole) = (string(&call["args"], "file_path"), string(&call["resultDisplay"], "filePath"));
    let above_given =
        whole.strip_suffix(given).and_then(|rest| rest.strip_suffix(['/', '\\'])).filter(|_| !given.is_empty());
    above_given.map(String::from).or_else(|| [given, whole].into_iter().find_map(|path| among_parents(path, hash)))
}

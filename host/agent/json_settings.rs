//! An agent's settings in JSON, with comments, whose `hooks` have the shape that Claude Code gave them.

use super::installed::UsersFile;
use anyhow::{Context, Result, anyhow, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};
use std::path::PathBuf;

const HOOKS: &str = "hooks";

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Strict,
    WithComments,
}

pub struct JsonSettings {
    file: UsersFile,
    root: CstRootNode,
    top: CstObject,
}

/// Where one of Daybook's hooks stands.
pub struct Placed {
    pub event: String,
    pub group: usize,
    pub index: usize,
    handler: CstObject,
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(entries) => {
            CstInputValue::Object(entries.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}

fn handlers(group: &CstNode) -> Option<CstArray> {
    group.as_object()?.array_value(HOOKS)
}

impl JsonSettings {
    pub fn open(path: PathBuf) -> Result<Self> {
        let file = UsersFile::open(path)?;
        let repair = || format!("{} is not a JSON object\nhint: repair it first", file.path.display());
        let root = CstRootNode::parse(&file.text(), &ParseOptions::default()).with_context(repair)?;
        Ok(JsonSettings { top: root.object_value_or_create().with_context(repair)?, root, file })
    }

    /// Daybook reads more than the agents do, and an agent that cannot read its file runs no hook.
    pub fn check_dialect(&self, dialect: Dialect) -> Result<()> {
        let (path, is_strict) = (self.file.path.display(), dialect == Dialect::Strict);
        ensure!(
            !(is_strict && self.file.has_byte_order_mark()),
            "its agent cannot read {path}, which begins with a byte order mark\nhint: save it as UTF-8 without one"
        );
        let options = ParseOptions {
            allow_comments: !is_strict,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let parsed = CstRootNode::parse(&self.root.to_string(), &options);
        parsed.map(drop).map_err(|error| anyhow!("its agent cannot read {path}: {error}\nhint: repair that line"))
    }

    pub fn value(&self) -> Value {
        self.top.to_serde_value().unwrap_or_default()
    }

    fn wrong_shape(&self, key: &str) -> String {
        format!("`{key}` in {} has another shape than its agent reads\nhint: repair it first", self.file.path.display())
    }

    /// The keys in these sections, and the sections. `None` if there is no file.
    pub fn keys(&self, sections: &[&str]) -> Option<Vec<String>> {
        let value = self.value();
        let of_section = |section: &&str| {
            let inner = value[section].as_object()?.keys().map(|key| format!("{section}.{key}"));
            Some(inner.chain([section.to_string()]).collect::<Vec<_>>())
        };
        self.file.exists().then(|| sections.iter().filter_map(of_section).flatten().collect())
    }

    pub fn own_hooks(&self, agent: &str) -> Vec<Placed> {
        let (mut found, arguments) = (Vec::new(), format!(" hook --agent {agent}"));
        for event in self.top.object_value(HOOKS).map(|hooks| hooks.properties()).unwrap_or_default() {
            for (group, node) in event.array_value().map(|it| it.elements()).unwrap_or_default().iter().enumerate() {
                for (index, handler) in handlers(node).map(|it| it.elements()).unwrap_or_default().iter().enumerate() {
                    let value = handler.to_serde_value().unwrap_or_default();
                    let is_ours =
                        value["command"].as_str().is_some_and(|it| it.contains(&arguments) && it.contains("daybook"));
                    let event = event.decoded_name().unwrap_or_default();
                    found.extend(handler.as_object().filter(|_| is_ours).map(|handler| Placed {
                        event,
                        group,
                        index,
                        handler,
                    }));
                }
            }
        }
        found
    }

    /// It goes last and stays where it is, because an agent may know hooks by their position.
    pub fn set_hook(&self, agent: &str, event: &str, handler: Value) -> Result<()> {
        if let Some(known) = self.own_hooks(agent).into_iter().find(|it| it.event == event) {
            if known.handler.to_serde_value().as_ref() != Some(&handler) {
                known.handler.replace_with(input(&handler));
            }
            return Ok(());
        }
        let hooks = self.top.object_value_or_create(HOOKS).with_context(|| self.wrong_shape(HOOKS))?;
        let groups = hooks.array_value_or_create(event).with_context(|| self.wrong_shape(event))?;
        groups.append(input(&json!({ HOOKS: [handler] })));
        Ok(())
    }

    pub fn set(&self, section: &str, key: &str, value: &Value) -> Result<()> {
        let section = self.top.object_value_or_create(section).with_context(|| self.wrong_shape(section))?;
        match section.get(key) {
            Some(known) => known.set_value(input(value)),
            None => _ = section.append(key, input(value)),
        }
        Ok(())
    }

    pub fn remove(&self, section: &str, key: &str) {
        if let Some(entry) = self.top.object_value(section).and_then(|section| section.get(key)) {
            entry.remove();
        }
    }

    /// With the groups and events that this empties, unless those were there `before`.
    pub fn remove_hooks(&self, agent: &str, before: &[String]) {
        for Placed { event, group, handler, .. } in self.own_hooks(agent).into_iter().rev() {
            handler.remove();
            let Some(groups) = self.top.object_value(HOOKS).and_then(|hooks| hooks.array_value(&event)) else {
                continue;
            };
            let group = groups.elements().remove(group);
            if handlers(&group).is_some_and(|left| left.elements().is_empty()) {
                group.remove();
            }
            if groups.elements().is_empty() && !before.contains(&format!("{HOOKS}.{event}")) {
                self.remove(HOOKS, &event);
            }
        }
    }

    pub fn save(&self) -> Result<()> {
        self.file.save(&self.root.to_string())
    }

    /// Without these sections, or the file, if they are empty and were not there `before`.
    pub fn save_tidied(&self, sections: &[&str], before: Option<&[String]>) -> Result<()> {
        for &section in sections.iter().filter(|&&it| !before.unwrap_or_default().iter().any(|key| key == it)) {
            let is_empty = self.top.object_value(section).is_some_and(|it| it.properties().is_empty());
            self.top.get(section).filter(|_| is_empty).into_iter().for_each(|entry| entry.remove());
        }
        let is_bare = self.root.to_string().chars().all(|c| c.is_whitespace() || "{}".contains(c));
        if is_bare && (before.is_none() || !self.file.exists()) { self.file.remove() } else { self.save() }
    }
}

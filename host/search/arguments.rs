//! A call's arguments, as models and scripts really write them: `"#41"` for 41, a list for `"a,b"`.

use super::criteria::Criteria;
use super::{Order, Request};
use crate::agent;
use crate::project::Place;
use crate::store::Store;
use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

pub struct Arguments(pub Map<String, Value>);

/// Other names that claude-mem's search takes, each with the usual one.
const ALIASES: [(&str, &str); 10] = [
    ("filePath", "files"),
    ("concept", "concepts"),
    ("date_from", "dateStart"),
    ("date_start", "dateStart"),
    ("dateRange[start]", "dateStart"),
    ("date_to", "dateEnd"),
    ("date_end", "dateEnd"),
    ("dateRange[end]", "dateEnd"),
    ("obsType", "obs_type"),
    ("platform_source", "platformSource"),
];

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn number(name: &str, text: &str) -> Result<usize> {
    let digits = text.trim().trim_start_matches('#').trim_end_matches(".0");
    digits
        .parse::<u32>()
        .ok()
        .map(|number| number as usize)
        .with_context(|| format!("{name} takes whole numbers from 0"))
}

impl Arguments {
    /// `None` if it is missing or blank.
    pub fn text(&mut self, name: &str) -> Option<String> {
        self.0.remove(name).as_ref().map(plain).filter(|text| !text.trim().is_empty())
    }

    pub fn list(&mut self, name: &str) -> Vec<String> {
        self.text(name).into_iter().collect()
    }

    pub fn number(&mut self, name: &str) -> Result<Option<usize>> {
        self.text(name).map(|text| number(name, &text)).transpose()
    }

    pub fn numbers(&mut self, name: &str) -> Result<Vec<usize>> {
        let text = self.text(name).with_context(|| format!("{name} needs at least one number"))?;
        text.trim_matches(['[', ']']).split(',').map(|text| number(name, text)).collect()
    }

    pub fn order(&mut self) -> Result<Order> {
        match self.text("orderBy").as_deref() {
            None | Some("relevance") => Ok(Order::Relevance),
            Some("date_desc") => Ok(Order::Newest),
            Some("date_asc") => Ok(Order::Oldest),
            Some(_) => bail!("orderBy is relevance, date_desc or date_asc"),
        }
    }

    /// The arguments of claude-mem's `search`, and ours beside them.
    pub fn request(&mut self, store: &Store, place: Option<&Place>, most: usize) -> Result<Request> {
        for (alias, usual) in ALIASES {
            if let Some(value) = self.text(alias) {
                self.0.entry(usual).or_insert(value.into());
            }
        }
        // Its `type` is a sort of record or, in older scripts, a type of work.
        let sorts = self.text("type").unwrap_or_default();
        let (records, types): (Vec<String>, Vec<String>) =
            sorts.split(',').map(String::from).partition(|word| super::criteria::record(word.trim()).is_ok());
        // It has more platforms than there are agents here, and those simply have no records.
        let platform = self.text("platformSource").map(|name| {
            agent::ALL.iter().map(|agent| agent.name()).find(|known| name.trim().to_lowercase().starts_with(known))
        });
        let criteria = Criteria {
            records,
            types: [types, self.list("obs_type")].concat(),
            kinds: self.list("kind"),
            statuses: self.list("status"),
            concepts: self.list("concepts"),
            files: self.list("files"),
            branches: self.list("branch"),
            agents: self.list("agent").into_iter().chain(platform.flatten().map(String::from)).collect(),
            since: self.text("dateStart"),
            until: self.text("dateEnd"),
        };
        let limit = self.number("limit")?.unwrap_or(20).min(most);
        let (query, order, offset) = (self.text("query"), self.order()?, self.number("offset")?.unwrap_or(0));
        Ok(Request {
            query,
            order,
            limit: if platform == Some(None) { 0 } else { limit },
            offset,
            ..criteria.request(store, place)?
        })
    }

    /// A filter that was misspelt must not be dropped in silence.
    pub fn finish(self) -> Result<()> {
        self.0.keys().next().map_or(Ok(()), |name| bail!("this tool has no argument {name:?}"))
    }
}

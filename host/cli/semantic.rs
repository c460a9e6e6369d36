//! `semantic enable` and `semantic disable`.

use super::output::{progress_bar, say, with_progress};
use super::scope::Scope;
use crate::semantic::{Embedder, EmbeddingModel, backfill, fetch};
use crate::settings::{Settings, edit};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Download an embedding model from huggingface.co, and index with it
    Enable {
        /// all-MiniLM-L6-v2 (English, 91 MB) or paraphrase-multilingual-MiniLM-L12-v2 (480 MB)
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
        /// Take the model's files from a folder, and use no network
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Search by keyword alone, and remove the model and its vectors
    Disable,
}

pub fn run(scope: &Scope, action: Action) -> Result<()> {
    let home = &scope.home;
    let settings = Settings::load(home)?;
    let Action::Enable { model, from } = action else {
        edit::set(home, "semantic.model", "")?;
        backfill::clear(home)?;
        fetch::remove_all_but(home, None)?;
        return say("Search is by keyword alone. The model and its vectors are removed.");
    };
    let model = match (&model, &from) {
        (Some(name), _) => EmbeddingModel::named(name)?,
        (None, Some(folder)) => fetch::model_in(folder)?,
        (None, None) => EmbeddingModel::chosen(&settings).ok().flatten().unwrap_or(&EmbeddingModel::ALL[0]),
    };
    let bar = progress_bar(model.name, model.files.iter().map(|file| file.bytes).sum());
    crate::semantic::check_built_in()?;
    fetch::fetch(home, &settings, model, from.as_deref(), &|bytes| bar.inc(bytes))?;
    drop(bar);
    Embedder::load(home, model)?;
    edit::set(home, "semantic.model", model.name)?;
    with_progress("Indexing", |progress| backfill::run(home, progress))?;
    fetch::remove_all_but(home, Some(model))?;
    say(format!("Search now also goes by meaning, with {}.", model.name))
}

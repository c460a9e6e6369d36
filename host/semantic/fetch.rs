//! Gets a model's files into the data folder. Each is checked before it is given its name.

use super::EmbeddingModel;
use super::models::ModelFile;
use crate::base::home::{Home, stage};
use crate::net::{self, Net, Request};
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use url::Url;

/// The variable by which Hugging Face's own clients are pointed at a mirror.
const MIRROR: &str = "HF_ENDPOINT";

/// Copies it, and says whether it was the expected file.
fn copy_checked(file: &ModelFile, from: impl Read, mut to: impl Write, progress: &dyn Fn(u64)) -> Result<bool> {
    let (mut from, mut hasher, mut chunk) = (from.take(file.bytes + 1), Sha256::new(), vec![0; 1 << 18]);
    while let length @ 1.. = from.read(&mut chunk)? {
        hasher.update(&chunk[..length]);
        to.write_all(&chunk[..length])?;
        progress(length as u64);
    }
    Ok(hex::encode(hasher.finalize()) == file.sha256)
}

/// The model whose weights are in a folder.
pub fn model_in(folder: &Path) -> Result<&'static EmbeddingModel> {
    let is_there = |file: &ModelFile| folder.join(file.name).metadata().is_ok_and(|found| found.len() == file.bytes);
    EmbeddingModel::ALL.iter().find(|model| is_there(&model.files[2])).with_context(|| {
        let names = EmbeddingModel::ALL[0].files.each_ref().map(|file| file.name).join(", ");
        let models = EmbeddingModel::ALL
            .iter()
            .map(|model| format!("sentence-transformers/{}", model.name))
            .collect::<Vec<_>>()
            .join(" or ");
        format!("{} holds none of the models on offer\nhint: it needs {names} from {models}", folder.display())
    })
}

/// From a folder, or else from the hub. Files that are already in place stay.
pub fn fetch(
    home: &Home,
    settings: &Settings,
    model: &EmbeddingModel,
    folder: Option<&Path>,
    progress: &dyn Fn(u64),
) -> Result<()> {
    let hub = std::env::var(MIRROR).ok().filter(|url| !url.is_empty()).unwrap_or("https://huggingface.co".into());
    for file in &model.files {
        let path = model.folder(home).join(file.name);
        if File::open(&path).is_ok_and(|stored| copy_checked(file, stored, std::io::sink(), &|_| {}).unwrap_or(false)) {
            progress(file.bytes);
            continue;
        }
        let url = format!(
            "{}/sentence-transformers/{}/resolve/{}/{}",
            hub.trim_end_matches('/'),
            model.name,
            model.revision,
            file.name
        );
        let url = Url::parse(&url).with_context(|| format!("{MIRROR} is no URL"))?;
        let net = folder.is_none().then(|| Net::open(home, settings, "embedding-model")).transpose()?;
        let source = folder.map_or(net::for_display(&url), |folder| folder.join(file.name).display().to_string());
        let mut staged = stage(&path, &[])?;
        let mut copy = || match &net {
            None => copy_checked(file, File::open(&source)?, &mut staged, progress),
            Some(net) => {
                copy_checked(file, net.send(Request::get(url.clone()))?.successful()?.body, &mut staged, progress)
            }
        };
        let way_forward =
            format!("hint: get revision {} of the model, and pass its folder with --from", model.revision);
        let is_expected = copy().map_err(|error| anyhow::anyhow!("cannot get {source}: {error:#}\n{way_forward}"))?;
        ensure!(is_expected, "{source} does not have the checksum {}\n{way_forward}", file.sha256);
        staged.persist(&path)?;
    }
    Ok(())
}

pub fn remove_all_but(home: &Home, kept: Option<&EmbeddingModel>) -> Result<()> {
    let others = EmbeddingModel::ALL.iter().filter(|model| kept.is_none_or(|kept| kept.name != model.name));
    for folder in others.map(|model| model.folder(home)).filter(|folder| folder.exists()) {
        std::fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

//! What a component gets: what it asks for, the user grants and the policy allows.

use super::Catalog;
use super::registry::Installed;
use crate::base::home::Home;
use crate::domain::component::{Capability, Manifest};
use crate::sandbox::Terms;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Deserialize, Serialize)]
pub struct Grant {
    pub capability: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
}

impl std::str::FromStr for Grant {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (capability, folder) = text.split_once('=').map_or((text, None), |(name, folder)| (name, Some(folder)));
        let capability = capability.trim().to_lowercase();
        let folder = match (Capability::named(&capability), folder) {
            (Some(Capability::Read(_)), Some(folder)) => Some(
                dunce::canonicalize(folder)
                    .ok()
                    .filter(|real| real.is_dir())
                    .with_context(|| format!("there is no folder {folder}"))?,
            ),
            (Some(Capability::Read(_)) | None, _) | (_, Some(_)) => {
                bail!("a grant is scratch, model or read:NAME=FOLDER")
            }
            (Some(_), None) => None,
        };
        Ok(Grant { capability, folder })
    }
}

pub(super) fn scratch_folder(home: &Home, name: &str) -> PathBuf {
    home.join("scratch").join(name)
}

/// A component may have kept there what must now be gone.
pub fn empty_scratch_folders(home: &Home) -> Result<()> {
    let folder = home.join("scratch");
    if folder.exists() {
        std::fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {}", folder.display()))
    } else {
        Ok(())
    }
}

impl Catalog {
    pub(super) fn check_grant(&self, manifest: &Manifest, grant: &Grant) -> Result<()> {
        let asks = if manifest.asks.is_empty() { "nothing".into() } else { manifest.asks.join(", ") };
        ensure!(
            manifest.asks.contains(&grant.capability),
            "{} does not ask for {}\nhint: it asks for {asks}",
            manifest.name,
            grant.capability
        );
        match (Capability::named(&grant.capability), &grant.folder) {
            (Some(Capability::Scratch), _) => self.settings.policy.permit_scratch(),
            (Some(Capability::Model), _) => self.settings.policy.permit_models(),
            (Some(Capability::Read(_)), Some(folder)) => {
                // Resolved each time: the folder may have been replaced by a link.
                let (folder, data) =
                    (dunce::canonicalize(folder).unwrap_or(folder.clone()), dunce::canonicalize(self.home.root())?);
                let overlaps = data.starts_with(&folder) || folder.starts_with(&data);
                ensure!(!overlaps, "{} overlaps Daybook's own data\nhint: grant a narrower folder", folder.display());
                self.settings.policy.permit_reading(&folder)
            }
            _ => bail!("this Daybook does not offer {}", grant.capability),
        }
    }

    pub(super) fn grant_to(&self, installed: &Installed, terms: &mut Terms) {
        for grant in installed.grants.iter().filter(|grant| self.check_grant(&installed.manifest, grant).is_ok()) {
            match Capability::named(&grant.capability) {
                Some(Capability::Scratch) => terms.scratch = Some(scratch_folder(&self.home, &installed.manifest.name)),
                Some(Capability::Read(name)) => {
                    terms.readable.extend(grant.folder.clone().map(|folder| (name.into(), folder)))
                }
                // Only `load_with_model` gives it, so that no hook can.
                Some(Capability::Model) | None => {}
            }
        }
    }
}

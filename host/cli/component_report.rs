//! Components and their test results, for a terminal.

use super::output::{self, say};
use crate::catalog::contract::Check;
use crate::catalog::listing::Listed;
use crate::domain::component::{Capability, Role};
use anyhow::{Result, ensure};

pub fn table(all: &[Listed]) -> Result<()> {
    let widest = |length: fn(&Listed) -> usize| all.iter().map(length).max().unwrap_or(0);
    let (names, versions) =
        (widest(|listed| listed.manifest.name.len()), widest(|listed| listed.manifest.version.len()));
    for listed in all {
        let (manifest, state) = (&listed.manifest, if listed.enabled { "on" } else { "off" });
        say(format!(
            "{state:3}  {:10}  {:names$}  {:versions$}  {:.19}  {}",
            listed.role.word(),
            manifest.name,
            manifest.version,
            listed.digest,
            listed.source
        ))?;
        listed.problem.iter().try_for_each(|problem| say(format!("     {}", problem.replace('\n', "\n     "))))?;
    }
    Ok(())
}

fn ask(listed: &Listed, ask: &str) -> String {
    let (meaning, flag) = match Capability::named(ask) {
        Some(Capability::Scratch) if listed.role == Role::Scrubber => {
            ("a private folder, where it could write what it should mask", ask.into())
        }
        Some(Capability::Scratch) => ("a private folder", ask.into()),
        Some(Capability::Model) => ("to send scrubbed text to your model provider, at your cost", ask.into()),
        Some(Capability::Read(_)) => ("to read a folder of your choice", format!("{ask}=FOLDER")),
        None => return format!("{ask} (which this Daybook does not offer)"),
    };
    match listed.grants.iter().find(|grant| grant.capability == ask) {
        Some(grant) => format!(
            "{ask} ({meaning}): granted {}",
            grant.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default()
        ),
        None => format!("{ask} ({meaning}): not granted; `enable` and `add` take --grant {flag}"),
    }
}

pub fn details(listed: &Listed) -> Result<()> {
    let manifest = &listed.manifest;
    say(format!("{} {}, a {}. {}", manifest.name, manifest.version, listed.role.word(), manifest.description))?;
    let mut lines = vec![("Source", listed.source.clone()), ("Digest", listed.digest.clone())];
    lines.extend(listed.signed_by.clone().map(|key| ("Signed by", key)));
    lines.extend(manifest.asks.iter().map(|asked| ("Asks for", ask(listed, asked))));
    lines.extend(manifest.asks.is_empty().then(|| ("Asks for", "nothing".into())));
    lines.push(("Runs here", if listed.enabled { "yes" } else { "no" }.into()));
    lines.extend(listed.projects.iter().map(|root| ("Chosen in", root.clone())));
    lines.extend(listed.problem.clone().map(|problem| ("Problem", problem)));
    lines.into_iter().try_for_each(|(label, value)| say(format!("  {label:11}{}", value.trim_end())))
}

pub fn checks(listed: &Listed, checks: &[Check], json: bool) -> Result<()> {
    let (name, passed) = (&listed.manifest.name, checks.iter().all(|check| check.passed));
    if json {
        output::json(&serde_json::json!({ "name": name, "role": listed.role, "passed": passed, "checks": checks }))?;
    } else {
        say(format!("{name} {}, a {}", listed.manifest.version, listed.role.word()))?;
        for check in checks {
            let time = check.milliseconds.map(|time| format!("{time:.2} ms")).unwrap_or_default();
            say(format!(
                "{:6}  {:22}{time:>10}  {}",
                if check.passed { "ok" } else { "FAILED" },
                check.name,
                check.detail
            ))?;
        }
    }
    ensure!(passed, "{name} does not keep its contract");
    Ok(())
}

//! A project's name outside this machine: its remote, without what differs from clone to clone.

use serde::Deserialize;

const LONGEST: usize = 300;

/// `host/owner/name`, whether the URL was for HTTPS or SSH.
pub fn normalised(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    let address = address.rsplit_once('@').map_or(address, |(_, rest)| rest);
    address.trim_end_matches('/').trim_end_matches(".git").replacen(':', "/", 1).to_lowercase()
}

/// A port would tell SSH from HTTPS, so it goes.
pub fn of_remote(remote: &str) -> String {
    let mut url = url::Url::parse(remote.trim()).ok().filter(url::Url::has_host);
    url.iter_mut().for_each(|url| _ = url.set_port(None));
    normalised(url.as_ref().map_or(remote.trim(), url::Url::as_str))
}

pub fn is_valid(name: &str) -> bool {
    (1..=LONGEST).contains(&name.len()) && !name.contains(|c: char| c.is_control() || c == '*')
}

/// One project, all below `host/owner/*`, or with `*` all that there are.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct ProjectPattern(pub String);

impl TryFrom<String> for ProjectPattern {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        let pattern = of_remote(&typed);
        let is_pattern = pattern == "*"
            || pattern.contains('/')
                && !pattern.contains(',')
                && is_valid(pattern.strip_suffix("/*").unwrap_or(&pattern));
        is_pattern
            .then_some(ProjectPattern(pattern))
            .ok_or("expected one remote, such as git.example/acme/shop, git.example/acme/* or *")
    }
}

impl ProjectPattern {
    pub fn covers(&self, name: &str) -> bool {
        self.0.strip_suffix('*').map_or(self.0 == name, |prefix| name.starts_with(prefix))
    }
}

#[test]
fn every_form_of_a_remote_has_one_name_and_a_pattern_ends_at_a_step() {
    for remote in [
        "git@git.example:Acme/shop.git",
        "ssh://git@git.example:2222/acme/shop",
        "https://u:p@git.example/acme/shop.git/",
    ] {
        assert_eq!(of_remote(remote), "git.example/acme/shop");
    }
    let pattern = ProjectPattern::try_from("https://git.example/acme/*".to_owned()).unwrap();
    assert!(pattern.covers("git.example/acme/tools/cli") && !pattern.covers("git.example/acme-evil/shop"));
    assert!(ProjectPattern::try_from("git.example/acme*".to_owned()).is_err());
}

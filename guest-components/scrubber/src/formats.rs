//! The prefixes that providers give their keys.

use crate::scan::{alphanumeric, base64, dotted, token, url_safe};

pub struct Rule {
    pub label: &'static str,
    pub class: fn(u8) -> bool,
    /// The least that must follow the prefix. Below the real length wherever the
    /// prefix is distinctive, so that a key that was cut off is still caught.
    pub shortest: usize,
    /// Separated by spaces.
    pub prefixes: &'static str,
}

const fn rule(label: &'static str, class: fn(u8) -> bool, shortest: usize, prefixes: &'static str) -> Rule {
    Rule { label, class, shortest, prefixes }
}

fn upper_alphanumeric(byte: u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit()
}

fn hex(byte: u8) -> bool {
    byte.is_ascii_hexdigit()
}

fn web_path(byte: u8) -> bool {
    token(byte) || byte == b'@'
}

/// The first that matches wins, so `pat` and `sk-` come last.
pub const RULES: &[Rule] = &[
    rule("1password-token", token, 20, "ops_eyJ"),
    rule("age-key", upper_alphanumeric, 16, "AGE-SECRET-KEY-1"),
    rule("anthropic-key", url_safe, 14, "sk-ant-"),
    rule("apify-token", alphanumeric, 20, "apify_api_"),
    rule("atlassian-token", token, 20, "ATATT3"),
    rule("aws-key-id", upper_alphanumeric, 12, "AKIA"),
    rule("aws-key-id", upper_alphanumeric, 16, "ASIA"),
    rule("brevo-key", url_safe, 20, "xkeysib- xsmtpsib-"),
    rule("buildkite-token", dotted, 24, "bkua_ bkaa_ bkaj_ bkar_ bkct_ bkpt_ bkpat_ bkps_"),
    rule("circleci-token", url_safe, 20, "CCIPAT_ CCIPRJ_"),
    rule("clojars-token", hex, 24, "CLOJARS_"),
    rule("cloudflare-token", alphanumeric, 24, "cfk_ cfut_ cfat_"),
    rule("cloudflare-token", base64, 46, "eyJhIjoi"),
    rule("confluent-secret", base64, 44, "cflt"),
    rule("contentful-token", url_safe, 20, "CFPAT-"),
    rule("crates-io-token", alphanumeric, 32, "cio"),
    rule("databricks-token", hex, 32, "dapi"),
    rule("datadog-key", url_safe, 20, "ddpat_ ddsat_ ddapp_"),
    rule("digitalocean-token", alphanumeric, 16, "dop_v1_ doo_v1_ dor_v1_"),
    rule("discord-webhook", token, 30, "discord.com/api/webhooks/"),
    rule("docker-token", url_safe, 16, "dckr_pat_"),
    rule("doppler-token", alphanumeric, 20, "dp.ct. dp.pt. dp.sa. dp.said. dp.scim. dp.audit."),
    rule("doppler-token", dotted, 20, "dp.st."),
    rule("dropbox-token", dotted, 46, "sl."),
    rule("duffel-token", url_safe, 20, "duffel_test_ duffel_live_"),
    rule("dynatrace-token", dotted, 24, "dt0s01. dt0c01."),
    rule("e2b-key", hex, 24, "e2b_ sk_e2b_"),
    rule("figma-token", url_safe, 20, "figd_"),
    rule("firecrawl-key", hex, 32, "fc-"),
    rule("flutterwave-key", url_safe, 16, "FLWSECK_TEST- FLWSECK-"),
    rule("fly-token", token, 28, "fm2_ fm1r_ fm1a_ fo1_"),
    rule("github-token", alphanumeric, 10, "ghp_ gho_ ghu_ ghr_"),
    rule("github-token", dotted, 10, "ghs_"),
    rule("github-token", url_safe, 16, "github_pat_"),
    rule("gitlab-token", dotted, 12, "glpat-"),
    rule(
        "gitlab-token",
        dotted,
        16,
        "glrt- gldt- gloas- glrtr- glcbt- glptt- glft- glimt- glagent- glwt- glsoat- glffct-",
    ),
    rule("google-key", url_safe, 16, "AIza"),
    rule("google-secret", url_safe, 12, "GOCSPX-"),
    rule("google-token", dotted, 16, "ya29."),
    rule("grafana-token", base64, 28, "glc_"),
    rule("grafana-token", url_safe, 20, "glsa_"),
    rule("groq-key", alphanumeric, 24, "gsk_"),
    rule("heroku-token", url_safe, 20, "HRKU-"),
    rule("honeycomb-key", alphanumeric, 40, "hcaik_ hcbik_ hcxik_ hcalk_ hcblk_ hcxlk_"),
    rule("hubspot-token", url_safe, 20, "pat-na1- pat-eu1-"),
    rule("huggingface-token", alphanumeric, 28, "hf_"),
    rule("jfrog-token", alphanumeric, 40, "cmVmd AKCp"),
    rule("langfuse-key", url_safe, 20, "sk-lf-"),
    rule("langsmith-key", url_safe, 16, "lsv2_pt_ lsv2_sk_"),
    rule("lark-webhook", url_safe, 20, "open-apis/bot/v2/hook/"),
    rule("linear-key", alphanumeric, 16, "lin_api_"),
    rule("mapbox-token", dotted, 20, "sk.eyJ tk.eyJ"),
    rule("mercury-token", url_safe, 16, "secret-token:mercury_"),
    rule("neon-key", alphanumeric, 32, "napi_"),
    rule("netlify-token", alphanumeric, 24, "nfp_ nfc_ nfo_ nfu_ nfb_"),
    rule("new-relic-key", alphanumeric, 16, "NRAK-"),
    rule("notion-token", alphanumeric, 24, "ntn_"),
    rule("npm-token", alphanumeric, 28, "npm_"),
    rule("nuget-key", alphanumeric, 43, "oy2"),
    rule("nvidia-key", url_safe, 24, "nvapi-"),
    rule("openai-key", url_safe, 12, "sk-proj- sk-svcacct-"),
    rule("openai-key", url_safe, 20, "sk-admin-"),
    rule("openrouter-key", alphanumeric, 12, "sk-or-v1-"),
    rule("ory-key", alphanumeric, 20, "ory_pat_ ory_apikey_"),
    rule("paddle-key", url_safe, 20, "pdl_live_apikey_ pdl_sdbx_apikey_"),
    rule("perplexity-key", alphanumeric, 24, "pplx-"),
    rule("pinecone-key", url_safe, 24, "pckey_ pcsk_"),
    rule("plaid-token", url_safe, 28, "access-production- access-development- access-sandbox-"),
    rule("planetscale-token", dotted, 20, "pscale_tkn_ pscale_pw_ pscale_oauth_"),
    rule("posthog-key", alphanumeric, 28, "phx_ phs_ pha_ phr_"),
    rule("postman-key", url_safe, 20, "PMAK-"),
    rule("pulumi-token", hex, 24, "pul-"),
    rule("pypi-token", url_safe, 20, "pypi-Ag"),
    rule("replicate-token", alphanumeric, 28, "r8_"),
    rule("resend-key", url_safe, 30, "re_"),
    rule("rubygems-key", hex, 24, "rubygems_"),
    rule("sendgrid-key", dotted, 30, "SG."),
    rule("sentry-token", base64, 20, "sntryu_"),
    rule("sentry-token", token, 20, "sntrys_"),
    rule("shippo-token", hex, 20, "shippo_live_ shippo_test_"),
    rule("shopify-token", alphanumeric, 16, "shpat_ shpss_ shpca_ shppa_"),
    rule("slack-token", url_safe, 12, "xoxb- xoxp- xoxa- xoxe- xoxr- xoxs-"),
    rule("slack-token", url_safe, 20, "xapp-"),
    rule("slack-webhook", base64, 20, "hooks.slack.com/services/"),
    rule("sonarqube-token", hex, 24, "squ_ sqa_ sqp_"),
    rule("sourcegraph-token", url_safe, 24, "sgp_"),
    rule("square-token", url_safe, 16, "sq0csp- sq0atp-"),
    rule("stripe-key", alphanumeric, 10, "sk_live_ sk_test_ rk_live_ rk_test_"),
    rule("stripe-secret", base64, 16, "whsec_"),
    rule("supabase-key", url_safe, 16, "sb_secret_"),
    rule("supabase-token", alphanumeric, 24, "sbp_"),
    rule("tailscale-key", url_safe, 20, "tskey-"),
    rule("tavily-key", url_safe, 20, "tvly-"),
    rule("teams-webhook", web_path, 30, "webhook.office.com/webhookb2/"),
    rule("terraform-token", alphanumeric, 20, "atlasv1."),
    rule("trigger-dev-key", alphanumeric, 18, "tr_dev_ tr_prod_ tr_stg_ tr_pat_"),
    rule("twilio-key", hex, 32, "SK"),
    rule("typeform-token", url_safe, 28, "tfp_"),
    rule("vault-token", url_safe, 20, "hvs. hvb. hvr."),
    rule("vercel-token", alphanumeric, 24, "vcp_ vci_ vca_ vcr_ vck_"),
    rule("xai-key", alphanumeric, 32, "xai-"),
    rule("yandex-token", token, 46, "t1."),
    rule("zapier-webhook", web_path, 10, "hooks.zapier.com/hooks/catch/"),
    rule("airtable-token", dotted, 46, "pat"),
    rule("api-key", url_safe, 20, "sk-"),
];

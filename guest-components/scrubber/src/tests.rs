//! Secrets here are made at run time, so none stands in the source.

use crate::find;
use crate::formats::RULES;
use fastrand::Rng;

fn masked(text: &str) -> String {
    let mut hidden = vec![false; text.len()];
    for (range, _) in find(text) {
        assert!(text.get(range.clone()).is_some(), "{range:?} splits a character of {text:?}");
        hidden[range].fill(true);
    }
    text.char_indices().filter(|&(index, _)| !hidden[index]).map(|(_, c)| c).collect()
}

/// Digits and capitals A to F suit the alphabet of every rule.
fn random(length: usize) -> String {
    let mut rng = Rng::with_seed(length as u64);
    (0..length).map(|index| if index % 2 == 0 { rng.char('A'..='F') } else { rng.char('0'..='9') }).collect()
}

#[test]
fn every_provider_rule_has_a_hit_and_near_misses() {
    for (rule, prefix) in RULES.iter().flat_map(|rule| rule.prefixes.split(' ').map(move |prefix| (rule, prefix))) {
        let key = format!("{}{}", prefix, random(48));
        for (before, after) in [("use ", " now"), ("キーは", "です"), ("line\\n", "\\n"), ("(", ").")] {
            assert_eq!(masked(&format!("{before}{key}{after}")), format!("{before}{after}"), "{}", prefix);
        }
        assert_eq!(find(&key)[0].1, rule.label);
        for miss in [format!("{}{}", prefix, random(3)), format!("{}{}", prefix, "x".repeat(48))] {
            // A prefix with a colon is also an assignment, which has its own rule.
            assert!(
                crate::providers::key(&miss, 0).is_none() && (masked(&miss) == miss || prefix.contains(':')),
                "{miss}"
            );
        }
    }
}

#[test]
fn context_gives_a_secret_away() {
    let secret = format!("{}.{}", random(14), random(12).to_lowercase());
    for template in [
        "export DB_PASSWORD=@@",
        "api_key: @@\nport: 1",
        "{\"clientSecret\": \"@@\", \"a\": 1}",
        "{\\\"token\\\":\\\"@@\\\"}",
        "token := \"@@\"",
        "let api_key: &str = \"@@\";",
        "env['AUTH_TOKEN'] = '@@'",
        "postgres://app:@@@db:5432/app",
        "https://@@@example.com/x.git",
        "https://example.com/?access_token=@@&page=2",
        "Server=db;Password=@@;Port=1",
        "curl -H 'Authorization: Basic @@' x",
        "X-Api-Key: @@",
        "send Bearer @@ along",
        "curl -u admin:@@ x",
        "mysql -u root -p@@ shop",
        "deploy --token @@ --force",
        "<password>@@</password>",
        "my password is @@, keep it",
        "パスワードは@@です",
        "**Password:** @@",
        "SIGNING_KEY_OLD_SECRET_2=@@",
        "signing_key: >-\n  @@\nport: 1",
        "- name: API_TOKEN\n  value: \"@@\"",
        "<add key=\"MailApiKey\" value=\"@@\" />",
        "ENV DB_PASSWORD @@",
        "redis-cli -a @@ ping",
        "machine a\n  login b\n  password @@\n",
        "db:5432:shop:app:@@\n",
        "source.setPassword(\"@@\");",
        "define('DB_PASSWORD', '@@');",
        "CREATE USER a IDENTIFIED BY '@@';",
        "pw: @@",
        "user,password,role\nann,@@,admin\n",
        "psk=\"@@\"",
        "page.fill('#password', '@@')",
    ] {
        assert_eq!(masked(&template.replacen("@@", &secret, 1)), template.replacen("@@", "", 1));
    }
    assert_eq!(masked(&format!("Cookie: a=1; sid={secret}\nHost: x")), "Cookie: \nHost: x");
    assert_eq!(masked(&format!("password: {}\n", "swordfish")), "password: \n");
}

#[test]
fn hashes_placeholders_and_code_stay() {
    let hash = random(40).to_lowercase();
    for text in [
        &format!("commit {hash}"),
        &format!("sha256: {hash}"),
        "id: 47bf5f5c-9e11-4f51-8a29-7ad38ecdf17c",
        "TOKEN=$GH_TOKEN",
        "password: ${DB_PASSWORD}",
        "api_key = os.environ[\"API_KEY\"]",
        "token = fetch_token(user)",
        "password: string;",
        "Token: cfg.SourceToken,",
        "max_token: 4096",
        "API_KEY=<your key>",
        "if token == expected2 {",
        "use auth::token::Kind2;",
        "git@github.com:a/b.git",
        "http://localhost:3000/@scope/name",
        "the password is wrong",
        "task-runner-with-a-long-name",
        "Authorization: Bearer $TOKEN",
        "PWD=/home/dev/shop",
        "password = new_password\n",
        "secret: {{ vault.secret }}",
        "--- PASS: TestPushSendsNoPackForV2Only (0.00s)",
        "a `Password:` prompt, then `reject`",
        "- name: LOG_LEVEL\n  value: verbose-debugging",
        "getPassword(\"Enter it again\")",
        "ENV NODE_ENV production",
        "src/a.rs:1200:error:expected:name",
        "pattern_matching.helper_functions.build_the_large_index",
        "re_compile_all_of_the_known_patterns_2",
        "sk-learn-compatible-estimators-v2",
        "\"auth\": \"certificates\"",
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn private_keys_are_masked_whole_or_cut() {
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----"));
    let body = format!("{}\n{}\n", random(64), random(62));
    assert_eq!(masked(&format!("a\n{begin}\n{body}AB==\n{end}\nb")), "a\n\nb");
    assert_eq!(masked(&format!("a\n{begin}\n{body}the end")), "a\nthe end");
    assert_eq!(masked(&format!("a\n{body}AB==\n{end}\nb")), "a\n\nb");
    assert_eq!(masked(&format!("starts with {begin}")), format!("starts with {begin}"));
}

#[test]
fn keys_with_a_shape_and_keys_that_were_cut_are_masked() {
    let keys = [format!("1234567890:AA{}", random(33)), format!("{}-us14", random(32)), format!("hf_{}", random(12))];
    for key in keys {
        assert_eq!(masked(&format!("sent {key}... and")), "sent ... and");
    }
    assert_eq!(masked(&format!("root:$6$salt${}:1", random(40))), "root::1");
    assert_eq!(masked(&format!("\"auth\": \"{}\"", random(16))), "\"auth\": \"\"");
    for miss in ["1234567890:AA1", &format!("{}-used", random(32)), "see hf_transformers... and", "cost:$5$each"] {
        assert_eq!(masked(miss), miss);
    }
}

#[test]
fn a_value_that_could_only_be_a_secret_is_masked_near_a_word_for_one() {
    let secret = format!("{}x{}q", random(7), random(8));
    for template in ["use @@ as the token", "smtp.login(user, \"@@\")", "kind: Secret\ndata:\n  session: @@"] {
        assert_eq!(masked(&template.replace("@@", &secret)), template.replace("@@", ""));
    }
    for miss in
        [&format!("order {secret} shipped"), "the token of TestOAuth2RefreshFlow", &format!("login req_{secret}")]
    {
        assert_eq!(masked(miss), miss);
    }
}

#[test]
fn a_jwt_is_masked_across_its_dots() {
    assert_eq!(masked(&format!("got eyJ{}.eyJ{}.{}.", random(20), random(30), random(40))), "got .");
}

#[test]
fn ranges_always_fall_on_character_boundaries() {
    let pieces = [
        "password",
        "token",
        "=",
        ":",
        "\"",
        "'",
        "\\",
        " ",
        "\n",
        "://",
        "@",
        "-----",
        "BEGIN ",
        "END ",
        "PRIVATE KEY",
        "é",
        "密码",
        "eyJ",
        ".",
        "-u ",
        "-p",
        "curl ",
        "mysql ",
        "<",
        ">",
        "</",
        "Cookie",
        "Authorization",
        "Bearer ",
        "A1b2C3d4E5f6",
        "sk-",
        "&",
        "🙂",
    ];
    let mut rng = Rng::with_seed(7);
    for _ in 0..20_000 {
        let text: String = (0..rng.usize(..16)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        assert!(masked(&text).len() <= text.len());
    }
}

#[test]
fn a_password_that_a_person_made_up_is_masked_by_shape_and_surroundings_together() {
    let mut rng = Rng::with_seed(3);
    let words = ["Maple", "Harbor", "Violet", "Summit", "Walnut", "Compass"];
    let templates = [
        "app:@@@tcp(db:3306)/shop",
        "пароль: @@",
        "Kennwort: @@",
        "كلمة المرور هي @@",
        "user: bob pass: @@",
        "echo @@ | sudo -S id",
        "zip -P @@ out.zip notes",
        "SSHPASS=@@ sshpass -e ssh pi",
        "kind: Secret\ndata:\n  upstream: @@\n",
        "Access key ID,Secret access key\nsome,@@\n",
        "<key>Password</key>\n<string>@@</string>",
        "<name>fs.s3a.secret.key</name>\n<value>@@</value>",
        "db = connect(\"db\", \"shop\", \"@@\")",
        "@@ is the root password.",
        "curl -u ci_build:@@ example.org",
        "senha do database: @@ obrigado",
        "Use @@ as the passphrase when it asks.",
    ];
    for template in templates.into_iter().cycle().take(10 * templates.len()) {
        let password = format!("{}{}{}", words[rng.usize(..3)], words[rng.usize(3..5)], rng.u32(1100..2000));
        assert_eq!(masked(&template.replacen("@@", &password, 1)), template.replacen("@@", "", 1));
        assert_eq!(masked(&format!("renamed it to {password}")), format!("renamed it to {password}"));
    }
    let part = format!("{}x{}", random(20), random(22));
    assert_eq!(
        masked(&format!(r#"{{"kty":"EC","x":"{part}","d":"{part}"}}"#)),
        format!(r#"{{"kty":"EC","x":"{part}","d":""}}"#)
    );
    for text in [
        "--- PASS: TestLogin2FA",
        "private_key: Uint8Array",
        "password: Uint8Array",
        "mkdir -p build2024",
        "Bitwarden is the password manager here.",
        "{\"key\":\"ctrl+shift+f12\"}",
        "// tests pass nil\nmaybeResetAuthOn401(ctx)",
        "example.org/ssh_config v1.6.0\nexample.org/pjbgf/sha1cd v0.6.0",
        "token: [redacted:secret] v2",
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn a_passphrase_is_masked_whatever_everyday_word_it_has() {
    for word in ["lantern", "pepper", "salt"] {
        for template in ["the password of the box is @@, thanks", "client -U sa -P @@", "@@ is the password"] {
            let text = template.replace("@@", &format!("otter-{word}-meadow"));
            assert_eq!(masked(&text), template.replace("@@", ""));
        }
    }
    let revert = format!("Revert {}, it broke the token refresh.", random(40).to_lowercase());
    assert_eq!(masked(&revert), revert);
}

#[test]
fn a_random_password_is_masked_when_it_is_escaped_for_a_url() {
    let mut rng = Rng::with_seed(5);
    for template in ["fetch --ftp-password=@@ host", "db?user=app&password=@@&ssl=true", "-o password=@@,vers=3.0"] {
        for _ in 0..300 {
            let escaped = |rng: &mut Rng| format!("%{:02X}", rng.choice(b"#$%&()*+:;=?@^").unwrap());
            let mut parts: Vec<String> = (0..rng.usize(2..7)).map(|_| escaped(&mut rng)).collect();
            parts.extend((0..4).flat_map(|_| [rng.lowercase(), rng.uppercase(), rng.alphanumeric()]).map(String::from));
            rng.shuffle(&mut parts);
            let text = template.replace("@@", &parts.concat());
            assert_eq!(masked(&text), template.replace("@@", ""), "{text}");
        }
    }
}

#[test]
fn every_short_name_of_a_password_counts_however_it_is_assigned() {
    for name in ["password", "passwd", "pass", "pwd", "pw", "PASS", "db_passwd"] {
        for sign in ["=", " = ", "      = ", "	= ", " := ", " => ", ": "] {
            assert_eq!(masked(&format!("{name}{sign}'Walnut1733'")), format!("{name}{sign}''"));
        }
    }
}

#[test]
fn a_random_value_under_a_secrets_name_is_masked_whatever_it_happens_to_spell() {
    let mut rng = Rng::with_seed(11);
    for template in ["API_KEY=@@", "\"token\": \"@@\"", "DB_PASSWORD=@@\n", "password = '@@'"] {
        for _ in 0..5000 {
            let value: String = (0..rng.usize(12..40)).map(|_| rng.alphanumeric()).collect();
            assert_eq!(masked(&template.replace("@@", &value)), template.replace("@@", ""));
        }
    }
}

//! Whole words, in lower case, that say something of a name or of the value beside it.

#[derive(Clone, Copy)]
pub enum List {
    Tokens,
    Keys,
    Accounts,
    /// What they name is no secret.
    Plain,
    /// They stand between a name and its value, as a type does.
    Fillers,
    /// "The password *is* …"
    Links,
    /// Before `key`, these make it a credential.
    OfTokens,
    /// Before `key` or `token`, these make it none.
    OfOthers,
    /// After a word for a secret, these leave it one.
    Qualifiers,
    /// They only end as a word for a password does.
    LookAlikes,
}

const LISTS: [(List, &str); 10] = [
    (List::Tokens, "creds|cred|bearer|apikey|sessionid|jsessionid|phpsessid|hmac|pepper|totp"),
    (List::Keys, "key|keys|auth|authorization|sig|signature|salt|pat|pin|otp|seed|encrypt|license|licence"),
    (List::Accounts, "user|username|users|usr|uid|admin|root|account|email|ssid|benutzer|usuario|utilisateur"),
    (
        List::Plain,
        "id|ids|uuid|guid|hash|sha|digest|checksum|commit|revision|rev|version|name|names|path|file|dir|url|\
    uri|endpoint|host|port|type|kind|count|length|len|size|ttl|timeout|expiry|expires|fingerprint|thumbprint|etag|nonce|trace|\
    ref|arn|label|field|header|prefix|pattern|regex|re|policy|method|mode|format|algorithm|alg|encryption|encoder|error|message|\
    hint|prompt|placeholder|branch|tag|image|model|address|integrity|kid|issuer|audience|scope|class|at|env|var|database|\
    namespace|region|bucket|cursor|test|tests|sha1|sha256|sha512|md5|build|job|ticket|issue|container|pod|serial|order|traceparent|oid|session|h1|rsa|ed25519|request|span|correlation|transaction|tx|since|until",
    ),
    (
        List::Fillers,
        "value|default|defaultvalue|string|str|secretstr|static|byte|bytes|char|const|as|new|\
    fill|sendkeys|code|span|strong|reg_sz|make|send|set|equals|b|n|r|u|l|val|content|data|text|td|th|cdata|plain|plaintext|cleartext|by|ascii|0",
    ),
    (
        List::Links,
        "is|s|was|to|be|use|try|type|ist|lautet|est|es|sont|era|e|er|on|jest|je|este|adalah|ialah|yaitu|ay|ni|now",
    ),
    (
        List::OfTokens,
        "api|access|secret|private|priv|signing|sign|encryption|enc|master|account|license|licence|auth|app|\
    application|client|subscription|shared|preshared|deploy|service|admin|write|server|consumer|hmac|aes|jwt|recovery|unseal",
    ),
    (
        List::OfOthers,
        "public|pub|publishable|cache|primary|foreign|idempotency|sort|partition|object|row|\
    group|map|translation|project|existing|next|page|continuation|pad|eos|bos|max|recv|s3|site|host",
    ),
    (
        List::Qualifiers,
        "value|data|base|old|new|prod|production|dev|staging|live|plain|raw|hex|b64|base64|str|string|bytes|\
    default|confirm|confirmation|primary|secondary|phrase|code|text",
    ),
    (
        List::LookAlikes,
        "bypass|compass|surpass|nopass|askpass|getpass|nopasswd|passwordless|secretary|tokenizer|tokenize|tokens|\
        author|authors|authored",
    ),
];
const SLOTS: usize = 1024;

/// FNV-1a, of the word in lower case.
const fn hash(bytes: &[u8], mut at: usize, end: usize) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    while at < end {
        hash = (hash ^ bytes[at].to_ascii_lowercase() as u64).wrapping_mul(0x100_0000_01b3);
        at += 1;
    }
    hash
}

/// Each word's hash, and a bit for each list that has it.
type Table = [(u64, u16); SLOTS];

const fn slot_in(table: &Table, hash: u64) -> usize {
    let mut slot = hash as usize % SLOTS;
    while table[slot].1 != 0 && table[slot].0 != hash {
        slot = (slot + 1) % SLOTS;
    }
    slot
}

static TABLE: Table = {
    let (mut table, mut index) = ([(0, 0); SLOTS], 0);
    while index < LISTS.len() {
        let (words, mut start, mut end) = (LISTS[index].1.as_bytes(), 0, 0);
        while end <= words.len() {
            if end == words.len() || words[end] == b'|' {
                let hash = hash(words, start, end);
                let slot = slot_in(&table, hash);
                (table[slot], start) = ((hash, table[slot].1 | 1 << LISTS[index].0 as u16), end + 1);
            }
            end += 1;
        }
        index += 1;
    }
    table
};

/// The lists that have a word, in any case.
#[derive(Clone, Copy)]
pub struct Entry(u16);

impl Entry {
    pub fn of(word: &str) -> Self {
        Entry(TABLE[slot_in(&TABLE, hash(word.as_bytes(), 0, word.len()))].1)
    }

    pub fn is_in(self, list: List) -> bool {
        self.0 & 1 << list as u16 != 0
    }
}

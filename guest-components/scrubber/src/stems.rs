//! Words for secrets and for their use, in many languages. They count wherever they stand within a word.

use crate::cues::Cue;
use crate::scan::{SLOTS, slot};

/// All are in lower case. English comes first, then the other languages in Latin script, then the rest.
const PASSWORDS: &str = "passw|assword|passphrase|passcode|securestring|kennwort|zugangscode|mot de passe|mots de passe|contraseña|la clave d|\
    contrasena|senha|palavra-passe|parola|parolă|wachtwoord|lösenord|passord|adgangskode|kodeord|salasana|hasło|hasła|haslo|heslo|\
    jelszó|jelszav|lozink|şifre|sifre|sandi |sandi:|sandinya|kata laluan|mật khẩu|mat khau|nenosiri|nywila|kalmar sirri|пароль|паролем|пароля|\
    парола|лозинк|κωδικ|סיסמ|كلمة المرور|كلمة السر|كلمة مرور|كلمه المرور|رمز|گذرواژه|پسورد|پاس ورڈ|پاسورڈ|पासवर्ड|পাসওয়ার্ড|\
    கடவுச்சொல்|పాస్‌వర్డ్|పాస్వర్డ్|ਪਾਸਵਰਡ|รหัสผ่าน|パスワード|パスフレーズ|暗証番号|비밀번호|비번|암호|패스워드|密码|密碼|口令";
const TOKENS: &str = "secret|token|credential|credencial|zugangsdaten|geheim|jeton|segredo|segreto|sekret|rahasia|bí mật|\
    токен|секрет|توكن|توکن|אסימון|टोकन|টোকেন|டோக்கன்|టోకెన్|โทเค็น|トークン|シークレット|토큰|시크릿|令牌|密钥|密鑰|秘钥|金鑰|凭证";
const KEYS: &str = "schlüssel|clé|clave|chave|chiave|sleutel|nyckel|nøgle|klucz|klíč|anahtar|kunci|khóa|khoá|ufunguo|ключ|\
    κλειδ|מפתח|مفتاح|کلید|कुंजी|চাবি|சாவி|คีย์|キー|鍵|키";
const ACCESS: &str = "login|logon|log in|logged in|signin|sign in|sign(|auth|connect|crypt|cipher|hmac|fernet|jwt|unlock|\
    unseal|unprotect|ssh|smtp|imap|ftp|ldap|wifi|wi-fi|wpa|vpn|sudo|sql|mariadb|postgres|mongo|redis|rabbit|amqp|mosquitto|ipmi|snmp|smb|\
    cifs|rdp|vnc|plink|zip|7z |rar |pkcs|.pfx|.p12|keytool|keystore|keychain|openssl|gpg|vault|webhook|wallet|cookie|anmeld|логин|登录|ログイン|로그인";
/// Too short or too common to say anything inside another word. They only make a line worth a look.
const SHORT: &str = "pass|pwd|psk|mdp|community|mnemonic|identified|cred|bearer|sessid|sessionid|pepper|otp|key|sig=|signature|\
    salt|pin |pin:|/p |/rp |pin=|seed|licen|user|admin|root|account|<<<|_pw|-pw|.pw| pw|pw:|pw=|pw |pw\t|_pat";

const LISTS: [(&str, Cue); 5] =
    [(PASSWORDS, Cue::Password), (TOKENS, Cue::Token), (KEYS, Cue::Key), (ACCESS, Cue::Access), (SHORT, Cue::Other)];

#[derive(Clone, Copy)]
struct Stem {
    list: u8,
    start: u16,
    end: u16,
    /// The next with the same first three bytes. 0 is none.
    next: u8,
}

/// The first stem for each three bytes, and all stems.
static INDEX: ([u8; SLOTS], [Stem; 256]) = {
    let (mut first, mut stems) = ([0; SLOTS], [Stem { list: 0, start: 0, end: 0, next: 0 }; 256]);
    let (mut list, mut count) = (LISTS.len(), 0);
    while list > 0 {
        list -= 1;
        let (bytes, mut start, mut end) = (LISTS[list].0.as_bytes(), 0, 0);
        while end <= bytes.len() {
            if end == bytes.len() || bytes[end] == b'|' {
                let slot = slot(bytes[start], bytes[start + 1], bytes[start + 2]);
                count += 1;
                stems[count] = Stem { list: list as u8, start: start as u16, end: end as u16, next: first[slot] };
                (first[slot], start) = (count as u8, end + 1);
            }
            end += 1;
        }
    }
    (first, stems)
};

/// Where each stem begins in a text that is in lower case, and what it says.
pub fn all_in(lower: &[u8]) -> impl Iterator<Item = (usize, Cue)> {
    lower.windows(3).enumerate().filter_map(|(at, three)| {
        let mut next = INDEX.0[slot(three[0], three[1], three[2])];
        while next != 0 {
            let stem = INDEX.1[usize::from(next)];
            let (list, cue) = LISTS[usize::from(stem.list)];
            if lower[at..].starts_with(&list.as_bytes()[stem.start.into()..stem.end.into()]) {
                return Some((at, cue));
            }
            next = stem.next;
        }
        None
    })
}

pub fn strongest(lower: &[u8]) -> Cue {
    all_in(lower).map(|(_, cue)| cue).min().unwrap_or(Cue::Other)
}

//! Keeps an endpoint's credentials out of the ledger when its receiver repeats them, as error pages often do.
//!
//! This guards against a careless receiver. One that means to give its credentials away has other means.

mod escapes;

use base64::{Engine, prelude::BASE64_STANDARD};
use escapes::{Reading, fold};
use indexmap::IndexMap;
use memchr::memmem;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::domain::endpoint::{MASK, url::has_userinfo};

/// Anything shorter would also be found in replies that do not repeat it.
const MIN_SECRET_BYTES: usize = 8;

const MAX_ERROR_BYTES: usize = 500;

#[derive(Clone, Default)]
pub struct Mask {
    /// Folded as a [`Reading`] is.
    secrets: Box<[Box<[u8]>]>,
}

impl Mask {
    pub fn new(url: &Url, secret_url: bool, headers: &IndexMap<String, String>) -> Self {
        let userinfo = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let basic = BASE64_STANDARD.encode(percent_decode_str(&userinfo).collect::<Vec<_>>());
        let mut texts = Vec::new();
        if has_userinfo(url) {
            texts.extend([url.username(), url.password().unwrap_or_default(), &userinfo]);
            texts.extend([&basic, basic.trim_end_matches('=')]);
        }
        if secret_url {
            let query = url.query().unwrap_or_default();
            // Without its first slash, so that an echo of the path reads as the masked URL does.
            texts.extend([&url[Position::BeforePath..Position::AfterQuery][1..], &url.path()[1..], query]);
            texts.extend(url.path().split('/').chain(query.split('&').map(value_of)));
        }
        let decoded: Vec<Vec<u8>> = texts.iter().map(|text| percent_decode_str(text).collect()).collect();
        for (name, value) in headers {
            texts.push(value);
            // A receiver that refuses `Bearer TOKEN` or a cookie names the token alone.
            texts.extend(value.split_once(' ').map(|(_scheme, token)| token.trim()));
            if name.eq_ignore_ascii_case("cookie") {
                texts.extend(value.split(';').map(value_of));
            }
        }
        let secrets = texts.into_iter().map(str::as_bytes).chain(decoded.iter().map(Vec::as_slice));
        let secrets = secrets.filter(|secret| secret.len() >= MIN_SECRET_BYTES);
        let mut secrets: Vec<Box<[u8]>> = secrets.map(|secret| secret.iter().copied().map(fold).collect()).collect();
        secrets.sort_unstable();
        secrets.dedup();
        Self { secrets: secrets.into() }
    }

    pub fn with(self, secret: &str) -> Self {
        let folded = (secret.len() >= MIN_SECRET_BYTES).then(|| secret.bytes().map(fold).collect());
        Self { secrets: self.secrets.into_iter().chain(folded).collect() }
    }

    /// `is_cut` says that the text had more, so that it may end with the start of a credential.
    pub fn apply(&self, text: Vec<u8>, is_cut: bool) -> Vec<u8> {
        if self.secrets.is_empty() {
            return text;
        }
        let mut hidden = vec![false; text.len()];
        for reading in Reading::all(&text) {
            for secret in &self.secrets {
                for at in memmem::find_iter(&reading.bytes, secret) {
                    hidden[reading.source(at)..reading.source(at + secret.len())].fill(true);
                }
                let starts = reading.ends().filter_map(|end| start_of_cut(&reading.bytes[..end], secret));
                if is_cut && let Some(at) = starts.min() {
                    hidden[reading.source(at)..].fill(true);
                }
            }
        }
        let (mut masked, mut rest) = (Vec::with_capacity(text.len()), &text[..]);
        for run in hidden.chunk_by(PartialEq::eq) {
            let (part, after) = rest.split_at(run.len());
            masked.extend_from_slice(if run[0] { MASK.as_bytes() } else { part });
            rest = after;
        }
        masked
    }

    /// An attempt's `error`, masked and cut to length.
    pub fn error(&self, text: &str) -> String {
        let start = &text[..text.floor_char_boundary(MAX_ERROR_BYTES)];
        String::from_utf8_lossy(&self.apply(start.into(), start.len() < text.len())).into_owned()
    }
}

fn value_of(pair: &str) -> &str {
    pair.split_once('=').map_or(pair, |(_name, value)| value)
}

/// Where `secret` begins, if `text` may end in the middle of it. Only its opening is compared, which hides a little
/// too much at worst, and takes linear time whatever the two hold.
fn start_of_cut(text: &[u8], secret: &[u8]) -> Option<usize> {
    let (opening, from) = (&secret[..MIN_SECRET_BYTES], text.len().saturating_sub(secret.len() - 1));
    let mut last_few = text.len().saturating_sub(opening.len() - 1)..text.len();
    let whole_opening = memmem::find(&text[from..], opening).map(|at| from + at);
    whole_opening.or_else(|| last_few.find(|&at| opening.starts_with(&text[at..])))
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    fn mask(url: &str, secret_url: bool, headers: &[(&str, &str)]) -> Mask {
        let headers = headers.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Mask::new(&url.parse().unwrap(), secret_url, &headers)
    }

    #[test]
    fn each_part_of_a_credential_is_masked_and_nothing_else() {
        let url = "https://ann:p%40ss-w%C3%B6rd@example.com/in/T01/s3cr3t-segment?v=2&sig=s3cr3t%2Fvalue";
        let headers = [("Authorization", "Bearer t0ken-t0ken"), ("Cookie", "a=1; id=c00kie-value"), ("X-Env", "prod")];
        let secret = mask(url, true, &headers);
        for (echo, shown) in [
            ("Cannot POST /in/T01/s3cr3t-segment?v=2&amp;sig=s3cr3t%2fvalue.", "Cannot POST /***."),
            (r#"{"path":"\/in\/T01\/s3cr3t-segment"}"#, r#"{"path":"\/***"}"#),
            ("no hook S3CR3T-SEGMENT, bad sig s3cr3t&#x2F;value", "no hook ***, bad sig ***"),
            (r"ann:p@ss-wörd or p@ss-w\u00f6rd", "*** or ***"),
            ("Basic YW5uOnBAc3Mtd8O2cmQ=", "Basic ***"),
            ("t0ken-t0ken, Bearer+t0ken-t0ken, c00kie-value", "***, ***, ***"),
            ("ann is in prod at example.com, 100% & \\ so", "ann is in prod at example.com, 100% & \\ so"),
        ] {
            assert_eq!(secret.error(echo), shown);
        }
        assert_eq!(mask(url, false, &[]).error("/in/T01/s3cr3t-segment"), "/in/T01/s3cr3t-segment");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_secret_is_masked_however_it_is_escaped_and_wherever_it_is_cut(
            secret in r#"k[a-z0-9/+=%&"\\<:]{7,20}"#,
            spelling in 0..6_usize,
            cut in any::<prop::sample::Index>(),
        ) {
            let percent = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
            let json = serde_json::to_string(&secret).unwrap();
            let echo = [
                secret.clone(),
                percent(&secret),
                percent(&percent(&secret)),
                json[1..json.len() - 1].replace('/', r"\/"),
                secret.chars().map(|c| if c.is_alphanumeric() { c.into() } else { format!("\\u{:04X}", c as u8) }).collect(),
                secret.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&#34;"),
            ][spelling].clone();
            let mask = mask("https://example.com/", false, &[("X-Key", &secret)]);
            prop_assert_eq!(mask.error(&format!("({echo})")), "(***)");
            let start = format!("({}", &echo[..=cut.index(echo.len())]);
            prop_assert_eq!(String::from_utf8(mask.apply(start.into(), true)).unwrap(), "(***");
        }
    }
}

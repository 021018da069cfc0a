//! A logo, as a data URL. It is served from Hookwell's own origin, so it is only ever a kind of image that cannot hold
//! a script.

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::domain::error::{Error, Result};

const MAX_BYTES: usize = 256 * 1024;

pub struct Logo {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Logo {
    /// The image's own first bytes decide its type, since a file's name and so its stated type are often wrong.
    pub fn parse(data_url: &str) -> Result<Self> {
        let refuse = |detail: &str| Error::invalid("logo", detail);
        let parts = data_url.trim().split_once(',').map(|(head, encoded)| (head.to_ascii_lowercase(), encoded));
        let (_, encoded) = parts
            .filter(|(head, _)| head.starts_with("data:image/") && head.ends_with(";base64"))
            .ok_or_else(|| refuse("must be a PNG, JPEG or WebP image as a data URL: data:image/png;base64,…"))?;
        // `base64` wraps its lines.
        let encoded: String = encoded.split_ascii_whitespace().collect();
        let bytes = BASE64_STANDARD.decode(encoded).map_err(|_| refuse("is not valid base64. Encode it again."))?;
        if bytes.len() > MAX_BYTES {
            return Err(refuse(&format!("must be at most {} KiB. Scale it down.", MAX_BYTES / 1024)));
        }
        let media_type = match bytes[..] {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            _ => return Err(refuse("is not a PNG, JPEG or WebP image. Export it as one: SVG is not taken.")),
        };
        Ok(Self { media_type, bytes })
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, BASE64_STANDARD.encode(&self.bytes))
    }
}

//! The name and looks that customers see in place of Hookwell's.

mod color;
mod logo;

pub use color::Color;
pub use logo::Logo;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    error::Result,
    input::{self, present},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Branding {
    pub name: Option<String>,
    /// A data URL.
    pub logo: Option<String>,
    pub accent_color: Option<Color>,
    pub support_url: Option<String>,
}

/// A field that is left out keeps its value, and `null` clears it.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BrandingInput {
    /// Your product's, for pages, titles and mail.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, max_length = 60, example = "Acme")]
    pub name: Option<Option<String>>,
    /// A PNG, JPEG or WebP image of up to 256 KiB, as a data URL. It is also the pages' icon.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub logo: Option<Option<String>>,
    /// Of buttons and links. Text takes a shade of it that can be read.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Color>)]
    pub accent_color: Option<Option<Color>>,
    /// Where customers get help: http or https.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, max_length = 2048)]
    pub support_url: Option<Option<String>>,
}

impl Branding {
    pub fn edited(self, input: BrandingInput) -> Result<Self> {
        let logo = input.logo.unwrap_or(self.logo).filter(|logo| !logo.trim().is_empty());
        Ok(Self {
            name: input::one_line("name", input.name.unwrap_or(self.name).as_deref(), 60)?,
            logo: logo.map(|logo| Logo::parse(&logo).map(|logo| logo.data_url())).transpose()?,
            accent_color: input.accent_color.unwrap_or(self.accent_color),
            support_url: input::web_address("supportUrl", input.support_url.unwrap_or(self.support_url).as_deref())?,
        })
    }
}

/// What a page or a mail needs of the branding: all but the logo's bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Brand {
    pub name: Option<String>,
    pub logo_digest: Option<String>,
    pub accent_color: Option<Color>,
    pub support_url: Option<String>,
}

impl Brand {
    /// For when the real one cannot be read. It gives nothing away.
    pub fn plain() -> Self {
        Self { name: Some(UNNAMED.to_owned()), ..Self::default() }
    }

    pub fn is_set(&self) -> bool {
        *self != Self::default()
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(if self.is_set() { UNNAMED } else { "Hookwell" })
    }
}

const UNNAMED: &str = "Webhooks";

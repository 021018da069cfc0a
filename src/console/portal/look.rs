//! How a customer's page looks: the team's brand, and what the link asked for.

use crate::{
    app::App,
    domain::{branding::Brand, error::Result, portal::Presentation},
    ops::{branding, portal},
};

pub struct Look {
    pub brand: Brand,
    pub presentation: Presentation,
    /// The sites that may frame the page, set apart by spaces.
    pub origins: String,
}

impl Look {
    pub async fn new(app: &App, link_id: Option<&str>) -> Result<Self> {
        let presentation = match link_id {
            Some(link_id) => portal::presentation(app, link_id).await?,
            None => Presentation::default(),
        };
        Ok(Self { brand: branding::brand(app).await?, presentation, ..Self::plain(app) })
    }

    /// For when the database cannot be read.
    pub fn plain(app: &App) -> Self {
        let origins = app.config.portal_origins.join(" ");
        Self { brand: Brand::plain(), presentation: Presentation::default(), origins }
    }

    /// The words of the link to `returnUrl`.
    pub fn way_back(&self) -> String {
        self.brand.name.as_ref().map_or_else(|| "Go back".to_owned(), |name| format!("Back to {name}"))
    }
}

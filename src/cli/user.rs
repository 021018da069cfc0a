//! `hookwell user`: adding users, and letting in those who are locked out.

use std::io::Read;

use anyhow::{Context, ensure};
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use url::Url;

use super::{flags, open_or_create, operator, say};
use crate::{
    config::Config,
    domain::access::Role,
    ops::{Permit, permit::ManageUsers, sign_on, users},
    store::database::folder::Folder,
};

/// Far more than the longest password, so that one too long is refused as that.
const MAX_STDIN_BYTES: u64 = 64 * 1024;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create a user of the console. Works beside a running server
    Create {
        #[command(flatten)]
        account: Account,
        /// An owner can do everything, an admin everything but manage users, and a viewer only read
        #[arg(long, env = "HOOKWELL_ROLE", ignore_case = true)]
        #[arg(value_parser = PossibleValuesParser::new(["owner", "admin", "viewer"]).try_map(|name| name.parse::<Role>()))]
        role: Role,
    },
    /// Set a user's password, and sign them out everywhere. Works beside a running server
    ResetPassword(Account),
    /// Print a link that signs a user in once, with no password and no identity provider. Works beside a running server
    SignInLink {
        /// Whom it signs in
        #[arg(long, env = "HOOKWELL_EMAIL")]
        email: String,
        /// The address that people use [default: from --listen]
        #[arg(long, env = "HOOKWELL_PUBLIC_URL", value_name = "URL", value_parser = flags::public_url)]
        public_url: Option<Url>,
        #[command(flatten)]
        address: flags::Address,
    },
    /// Forget which account of the identity provider's is a user's, so that their email counts again
    Unlink {
        /// The user's email in Hookwell
        #[arg(long, env = "HOOKWELL_EMAIL")]
        email: String,
    },
}

#[derive(clap::Args)]
pub struct Account {
    /// What the user signs in with
    #[arg(long, env = "HOOKWELL_EMAIL")]
    email: String,
    /// Read the password from the first line of stdin, instead of asking for it
    #[arg(long, env = "HOOKWELL_PASSWORD_STDIN", value_parser = BoolishValueParser::new())]
    password_stdin: bool,
}

impl Account {
    fn password(&self) -> anyhow::Result<String> {
        if self.password_stdin {
            let mut bytes = Vec::new();
            std::io::stdin().take(MAX_STDIN_BYTES).read_to_end(&mut bytes)?;
            let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
            ensure!(!malformed, "the password on stdin is not UTF-8");
            return Ok(text.lines().next().unwrap_or_default().to_owned());
        }
        let ask =
            |prompt| rpassword::prompt_password(prompt).context("cannot ask for a password. Use --password-stdin");
        let password = ask("Password: ")?;
        ensure!(password == ask("The same again: ")?, "the two passwords differ");
        Ok(password)
    }
}

pub async fn run(mut config: Config, command: Command) -> anyhow::Result<()> {
    if let Command::SignInLink { public_url, address, .. } = &command {
        (config.public_url, config.listen) = (public_url.clone(), address.listen);
    }
    if !matches!(command, Command::Create { .. }) {
        // A new folder would have no such user, and the email would get the blame.
        Folder::inspect(&config.data, config.master_key.as_ref())?;
    }
    let app = open_or_create(config)?;
    let done = carry_out(&operator(&app)?, command).await;
    app.store.close().await;
    done.map(say)
}

async fn carry_out(permit: &Permit<ManageUsers>, command: Command) -> anyhow::Result<String> {
    match command {
        Command::Create { account, role } => {
            let user = users::create(permit, &account.email, role, &account.password()?).await?;
            Ok(format!("Created {}, with the role {role}.", user.email))
        }
        Command::ResetPassword(account) => {
            users::reset_password(permit, &account.email, &account.password()?).await?;
            Ok("The password is changed. The user's sessions have ended, and so have the invitations and portal links \
                that they made, with their customers' sessions."
                .to_owned())
        }
        Command::SignInLink { email, .. } => {
            let link = sign_on::issue_link(permit, &email).await?;
            eprintln!("This link works once, until {}:", link.expires_at);
            Ok(link.url)
        }
        Command::Unlink { email } => {
            sign_on::unlink(permit, &email).await?;
            Ok("The user is unlinked. Whoever next signs on with that verified email gets the account.".to_owned())
        }
    }
}

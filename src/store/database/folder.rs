//! The data folder: its lock, its master key, and the checks that come before anything in it is changed.

use std::{
    fs::{self, File, TryLockError},
    io::{ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use parking_lot::Mutex;
use rusqlite::Connection;
use secrecy::SecretString;

use super::{
    connection,
    db::first,
    integrity::{self, Verified},
    permissions::{self, Permission},
    schema::{self, MIGRATIONS},
    trail,
};
use crate::{
    crypto::{digest::random_token, seal::MasterKey},
    domain::{
        tenant::{BUILT_IN_TENANTS, Tenant},
        time::Time,
    },
    store::{Db, settings::tenants},
};

pub(super) const DATABASE: &str = "hookwell.db";
pub(super) const MASTER_KEY: &str = "master.key";
const LOCK: &str = "hookwell.lock";
/// A backup's database until it is whole. It stays if the backup fails, and so marks the folder as unfinished.
pub(super) const PARTIAL: &str = "hookwell.db.partial";
/// The folder in which a restore works, which is a mark in the same way.
pub(super) const RESTORING: &str = "restoring";

/// The database with what SQLite keeps beside it.
const DATABASE_FILES: [&str; 3] = [DATABASE, "hookwell.db-wal", "hookwell.db-shm"];

/// A command holds the lock for a moment while it sets a folder up. A server holds it for good.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Keeps the lock: one server per folder.
    Serve,
    /// Works beside a server, or alone.
    Command,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "another Hookwell server is already using it. Stop that one, give --data another folder, or serve with \
     --wait-for-lock to take over from it"
)]
pub struct InUse;

#[derive(Debug, thiserror::Error)]
#[error(
    "the master key in {0} is wrong for this database. Use the one that it was last served with. To change the key, \
     serve with that one in HOOKWELL_PREVIOUS_MASTER_KEY"
)]
pub(super) struct WrongKey(&'static str);

pub struct Folder {
    path: PathBuf,
    pub master_key: MasterKey,
    /// Whether the master key came from the folder rather than the environment.
    pub(super) key_is_in_file: bool,
    lock: Mutex<Option<File>>,
    /// Whether the writer is to keep track of changed pages for a replica.
    pub has_replica: bool,
}

impl Folder {
    /// Opens the folder for writing, creating or migrating it if no server has it.
    pub fn prepare(path: &Path, key: Option<&SecretString>, purpose: Purpose, now: Time) -> anyhow::Result<Self> {
        let prepare = || {
            ensure_writable(path)?;
            ensure_finished(path)?;
            create_private(path)?;
            let lock = lock(path, purpose)?;
            let is_set_up = is_set_up(path)?;
            if lock.is_some() && !is_set_up && key.is_none() && !path.join(MASTER_KEY).exists() {
                write_private(&path.join(MASTER_KEY), format!("{}\n", random_token("")).as_bytes())?;
            }
            let folder = Self::unchecked(path, key)?;
            let version = if is_set_up { folder.check()? } else { 0 };
            match lock {
                Some(_) => folder.bring_up_to_date(version, now)?,
                None => ensure_current(version)?,
            }
            *folder.lock.lock() = lock.filter(|_| purpose == Purpose::Serve);
            Ok(folder)
        };
        prepare().map_err(|error| unusable(path, error))
    }

    /// Opens a folder that exists, and changes nothing in it.
    pub fn inspect(path: &Path, key: Option<&SecretString>) -> anyhow::Result<Self> {
        let inspect = || {
            permissions::ensure(path, &[Permission::Enter])?;
            DATABASE_FILES.iter().try_for_each(|name| permissions::ensure(&path.join(name), &[Permission::Read]))?;
            ensure_finished(path)?;
            // To read a database that has been served, SQLite may have to make its WAL.
            let is_set_up =
                is_set_up(path).or_else(|error| permissions::ensure(path, &[Permission::Write]).and(Err(error)))?;
            ensure!(is_set_up, "it holds no {DATABASE}. Check --data");
            let folder = Self::unchecked(path, key)?;
            ensure_current(folder.check()?)?;
            Ok(folder)
        };
        inspect().map_err(|error| unusable(path, error))
    }

    fn unchecked(path: &Path, key: Option<&SecretString>) -> anyhow::Result<Self> {
        let file = path.join(MASTER_KEY);
        let master_key = match key {
            Some(key) => MasterKey::new(key),
            None if file.exists() => MasterKey::new(&read_secret(&file).context("cannot read the master key")?),
            None => bail!(
                "the master key is missing. Put master.key back, or set HOOKWELL_MASTER_KEY. A new one would open nothing"
            ),
        };
        Ok(Self {
            path: path.to_owned(),
            master_key,
            key_is_in_file: key.is_none(),
            lock: Mutex::default(),
            has_replica: false,
        })
    }

    /// Refuses a newer or damaged database and a wrong master key, without writing. Returns the schema version.
    fn check(&self) -> anyhow::Result<usize> {
        let connection = self.reader()?;
        let version = schema::version(&connection, MIGRATIONS.len())?;
        integrity::glance(&connection)?;
        let sealed: Vec<u8> = Db::new(&connection).one("SELECT master_key_check FROM instance", [], first)?;
        if self.master_key.open::<String>(MASTER_KEY.as_bytes(), &sealed).is_err() {
            bail!(WrongKey(if self.key_is_in_file { MASTER_KEY } else { "HOOKWELL_MASTER_KEY" }));
        }
        Ok(version)
    }

    fn bring_up_to_date(&self, version: usize, now: Time) -> anyhow::Result<()> {
        if version == MIGRATIONS.len() {
            return Ok(());
        }
        if !self.database().exists() {
            // SQLite would make it 0644. Its WAL takes the mode of this file.
            write_private(&self.database(), b"")?;
        }
        schema::migrate(&self.database(), MIGRATIONS)?;
        if version == 0 {
            let mut connection = connection::open_writer(&self.database())?;
            let transaction = connection.transaction()?;
            let db = Db::new(&transaction);
            let check = self.master_key.seal(MASTER_KEY.as_bytes(), &"hookwell")?;
            db.run("INSERT INTO instance (key, master_key_check) VALUES (1, ?)", [check])?;
            for id in BUILT_IN_TENANTS.map(str::to_owned) {
                tenants::put(&db, &Tenant::new(id, now))?;
            }
            transaction.commit()?;
        }
        Ok(())
    }

    pub fn verify(&self) -> anyhow::Result<Verified> {
        integrity::verify(&self.reader()?, &self.master_key)
    }

    pub(super) fn reader(&self) -> anyhow::Result<Connection> {
        connection::open_reader(&self.database()).context(integrity::DAMAGED)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn database(&self) -> PathBuf {
        self.path.join(DATABASE)
    }

    /// With its WAL.
    pub fn database_bytes(&self) -> u64 {
        self.database().metadata().map_or(0, |file| file.len()) + self.wal_bytes()
    }

    pub fn wal_bytes(&self) -> u64 {
        self.path.join("hookwell.db-wal").metadata().map_or(0, |file| file.len())
    }

    /// `(available, total)` on the folder's disk.
    pub fn disk_bytes(&self) -> std::io::Result<(u64, u64)> {
        fs4::statvfs(&self.path).map(|disk| (disk.available_space(), disk.total_space()))
    }

    pub(in crate::store) fn is_locked(&self) -> bool {
        self.lock.lock().is_some()
    }

    pub(in crate::store) fn unlock(&self) {
        self.lock.lock().take();
    }
}

/// Reads a key from a file, as any editor may have saved it.
pub fn read_secret(path: &Path) -> anyhow::Result<SecretString> {
    let bytes =
        fs::read(path).or_else(|error| permissions::ensure(path, &[Permission::Read]).and(Err(error.into())))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.trim().into())
}

/// Whether a server has the folder at this moment.
pub fn is_in_use(path: &Path) -> bool {
    File::open(path.join(LOCK)).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

fn ensure_writable(path: &Path) -> anyhow::Result<()> {
    permissions::ensure_writable_folder(path)?;
    let mut files = DATABASE_FILES.into_iter().chain([LOCK, trail::FILE, "replica.json"]);
    files.try_for_each(|name| permissions::ensure(&path.join(name), &[Permission::Read, Permission::Write]))
}

fn unusable(path: &Path, error: anyhow::Error) -> anyhow::Error {
    error.context(format!("cannot use the data folder {}", path.display()))
}

pub(super) fn is_unfinished(path: &Path) -> bool {
    path.join(PARTIAL).exists() && !path.join(DATABASE).exists()
}

/// Refuses half a backup or restore, which would otherwise pass for a new folder and be served with nothing in it.
fn ensure_finished(path: &Path) -> anyhow::Result<()> {
    ensure!(!is_unfinished(path), "it holds an unfinished backup. Run the backup again, or use an earlier one");
    let is_restoring = path.join(RESTORING).exists() && !path.join(DATABASE).exists();
    ensure!(!is_restoring, "it holds an unfinished restore. Run `hookwell restore` again");
    Ok(())
}

pub(super) fn remove_if_present(file: &Path) -> std::io::Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

fn ensure_current(version: usize) -> anyhow::Result<()> {
    ensure!(version == MIGRATIONS.len(), "its schema is not this release's. Start this release's server on it first");
    Ok(())
}

/// False for a folder that is new, or whose creation was cut short.
fn is_set_up(path: &Path) -> anyhow::Result<bool> {
    let database = path.join(DATABASE);
    if !database.exists() {
        return Ok(false);
    }
    let connection = connection::open_reader(&database).context(integrity::DAMAGED)?;
    let has_instance = || Db::new(&connection).one("SELECT count(*) FROM instance", [], first);
    Ok(schema::version(&connection, MIGRATIONS.len())? > 0 && has_instance().context(integrity::DAMAGED)?)
}

/// For a restore, which takes the folder as a server does.
pub(super) fn create_and_lock(path: &Path) -> anyhow::Result<Option<File>> {
    let take = || {
        ensure_writable(path)?;
        create_private(path)?;
        lock(path, Purpose::Serve)
    };
    take().map_err(|error| unusable(path, error))
}

/// `None` if a command finds a server there.
fn lock(path: &Path, purpose: Purpose) -> anyhow::Result<Option<File>> {
    let file = File::options().create(true).append(true).mode(0o600).open(path.join(LOCK))?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(error)) => return Err(error).context("cannot lock it"),
            Err(TryLockError::WouldBlock) if purpose == Purpose::Command && is_set_up(path)? => return Ok(None),
            Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_PATIENCE => {
                std::thread::sleep(Duration::from_millis(20));
            }
            Err(TryLockError::WouldBlock) => bail!(InUse),
        }
    }
}

/// Makes a folder, or an empty one that exists, mode 0700. Returns whether it is empty.
pub(super) fn create_private(path: &Path) -> std::io::Result<bool> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let is_empty = fs::read_dir(path)?.next().is_none();
    if is_empty {
        match fs::set_permissions(path, fs::Permissions::from_mode(0o700)) {
            // A mounted volume may belong to someone else. The files in it are private all the same.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {}
            result => result?,
        }
    }
    Ok(is_empty)
}

/// Creates a file, mode 0600, whole or not at all, and syncs it and its name.
pub(super) fn write_private(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    let folder = path.parent().context("the file has no folder")?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    Ok(File::open(folder)?.sync_all()?)
}

//! Where a replica is kept: an S3 bucket or a folder.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, future::ready, stream};
use object_store::{
    BackoffConfig, ObjectStore, ObjectStoreExt, RetryConfig, aws::AmazonS3Builder, local::LocalFileSystem, path::Path,
    prefix::PrefixStore,
};

use super::name::ObjectName;
use crate::config::ReplicaUrl;

#[derive(Clone)]
pub struct Bucket {
    store: Arc<dyn ObjectStore>,
    url: ReplicaUrl,
}

impl Bucket {
    /// Makes no request. One that fails is tried again so many times before that is an error.
    pub fn open(url: &ReplicaUrl, max_retries: usize) -> anyhow::Result<Self> {
        let (bucket, prefix) = match url {
            ReplicaUrl::S3 { bucket, prefix } => (bucket, prefix),
            ReplicaUrl::Folder(folder) => {
                let files = LocalFileSystem::new().with_fsync(true);
                let store = Arc::new(PrefixStore::new(files, Path::from_absolute_path(folder)?));
                return Ok(Self { store, url: url.clone() });
            }
        };
        let backoff =
            BackoffConfig { init_backoff: Duration::from_millis(50), max_backoff: Duration::from_secs(1), base: 2.0 };
        // Plain HTTP is used only for an endpoint that is given so, and what travels is sealed already.
        let mut builder = AmazonS3Builder::new().with_allow_http(true);
        for (name, value) in std::env::vars_os() {
            let key = name.to_str().filter(|name| name.starts_with("AWS_")).map(|name| name.to_lowercase().parse());
            // As with Hookwell's own variables, an empty one counts as unset.
            if let (Some(Ok(key)), Some(value)) = (key, value.to_str().map(str::trim).filter(|value| !value.is_empty()))
            {
                builder = builder.with_config(key, value);
            }
        }
        let retry = RetryConfig { backoff, max_retries, ..RetryConfig::default() };
        let s3 = builder.with_bucket_name(bucket).with_retry(retry).build().context("check the AWS_* variables")?;
        Ok(Self { store: Arc::new(PrefixStore::new(s3, Path::parse(prefix)?)), url: url.clone() })
    }

    pub fn url(&self) -> &ReplicaUrl {
        &self.url
    }

    /// Creates a replica's folder, if it is one, but none above it.
    pub fn create_folder(&self) {
        if let ReplicaUrl::Folder(folder) = &self.url {
            // If this fails, the next request says that the folder is missing.
            std::fs::create_dir(folder).ok();
        }
    }

    /// A folder that is not there lists as empty, and would be created by a write. This makes it an error.
    pub async fn reach(&self) -> anyhow::Result<()> {
        let ReplicaUrl::Folder(folder) = self.url.clone() else { return Ok(()) };
        // A network volume can hang.
        let check = move || {
            let found = folder.metadata().with_context(|| format!("cannot open {}", folder.display()))?;
            ensure!(found.is_dir(), "{} is not a folder", folder.display());
            Ok(())
        };
        tokio::task::spawn_blocking(check).await?
    }

    pub async fn put(&self, name: ObjectName, sealed: Bytes) -> anyhow::Result<()> {
        self.reach().await?;
        self.store.put(&path(name), sealed.into()).await?;
        Ok(())
    }

    /// `None` if there is no such object.
    pub async fn get(&self, name: ObjectName) -> anyhow::Result<Option<Bytes>> {
        match self.store.get(&path(name)).await {
            Err(object_store::Error::NotFound { .. }) => self.reach().await.map(|()| None),
            found => Ok(Some(found?.bytes().await?)),
        }
    }

    /// The objects under `prefix` whose names sort after `after`, with their sizes, in no order.
    pub async fn list(
        &self,
        prefix: &str,
        after: Option<&str>,
    ) -> anyhow::Result<impl Stream<Item = anyhow::Result<(ObjectName, u64)>> + Send + Unpin + use<>> {
        self.reach().await?;
        let listing = match after {
            Some(after) => self.store.list_with_offset(Some(&prefix.into()), &after.into()),
            None => self.store.list(Some(&prefix.into())),
        };
        let ours = listing.try_filter_map(|object| {
            ready(Ok(ObjectName::parse(object.location.as_ref()).map(|name| (name, object.size))))
        });
        Ok(ours.map_err(anyhow::Error::from))
    }

    pub async fn delete(&self, names: Vec<ObjectName>) -> anyhow::Result<()> {
        let mut outcomes = self.store.delete_stream(stream::iter(names).map(|name| Ok(path(name))).boxed());
        while let Some(outcome) = outcomes.next().await {
            match outcome {
                Err(object_store::Error::NotFound { .. }) => {}
                outcome => drop(outcome?),
            }
        }
        Ok(())
    }

    /// In a folder, a kill during an upload leaves a file named `NAME#1`, which no listing shows.
    pub async fn delete_unfinished(&self, is_old: impl Fn(ObjectName) -> bool + Send + 'static) -> anyhow::Result<()> {
        let ReplicaUrl::Folder(root) = self.url.clone() else { return Ok(()) };
        let sweep = move || {
            for file in walkdir::WalkDir::new(&root).max_depth(3).into_iter().flatten() {
                let name = file.path().strip_prefix(&root)?.to_str().and_then(|name| name.split_once('#'));
                if name.and_then(|(name, _)| ObjectName::parse(name)).is_some_and(&is_old) {
                    std::fs::remove_file(file.path())?;
                }
            }
            Ok(())
        };
        tokio::task::spawn_blocking(sweep).await?
    }
}

fn path(name: ObjectName) -> Path {
    name.to_string().into()
}

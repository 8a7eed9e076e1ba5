//! One call's view of a project. What invocations share is read once, and never kept longer.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use crate::Result;
use crate::invocation::duties::Catalog;
use crate::invocation::manifest::Run;
use crate::store::{self, RelPath, Root};

pub struct Project {
    pub root: Root,
    folders: Memo<OsString, RelPath>,
    runs: Memo<RelPath, Run>,
    catalogs: Memo<RelPath, Catalog>,
}

impl Project {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            root: Root::open(folder)?,
            folders: Memo(RwLock::default()),
            runs: Memo(RwLock::default()),
            catalogs: Memo(RwLock::default()),
        })
    }

    pub fn run(&self, manifest: &RelPath) -> Result<Arc<Run>> {
        self.runs.get(manifest, || Run::load(&self.root, manifest))
    }

    pub fn catalog(&self, folder: &RelPath) -> Result<Arc<Catalog>> {
        self.catalogs
            .get(folder, || Catalog::load(&self.root, folder))
    }

    /// A file's real folder and its own name. Reading refuses a link in that last place.
    pub fn locate(&self, path: &Path) -> Result<RelPath> {
        let name = path.file_name().and_then(|name| name.to_str());
        let Some((folder, name)) = path.parent().zip(name) else {
            return self.root.resolve(path);
        };
        let folder = self
            .folders
            .get(folder.as_os_str(), || self.root.resolve(folder));
        Ok(folder
            .map_err(|error| error.in_file(self.root.join(path)))?
            .join(name))
    }

    /// Reads a stored file, which must be inside the project.
    pub fn read(&self, path: &RelPath, limit: usize) -> Result<Vec<u8>> {
        store::read(&self.root.join(self.locate(path.as_ref())?), limit)
    }
}

struct Memo<K, V>(RwLock<HashMap<K, Result<Arc<V>>>>);

impl<K: Hash + Eq, V> Memo<K, V> {
    fn get<Q>(&self, key: &Q, load: impl FnOnce() -> Result<V>) -> Result<Arc<V>>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        if let Some(known) = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(key)
        {
            return known.clone();
        }
        let loaded = load().map(Arc::new);
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        all.entry(key.to_owned()).or_insert(loaded).clone()
    }
}

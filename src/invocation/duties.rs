//! Duty snapshots: the copy of `prompts/duties` that an invocation is verified against for ever.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::names::Slug;
use super::{Digest, PROMPT_LIMIT, refusal};
use crate::store::{self, Root, Tree};
use crate::{Result, resources};

const SHIPPED: &str = "prompts/duties/";
const COMMON: &str = "common.md";

pub struct Catalog {
    files: Tree,
    pub digest: Digest,
    duty_digests: BTreeMap<String, Digest>,
}

/// The two texts that one audience is given.
pub struct Duty<'a> {
    pub common: &'a [u8],
    pub own: &'a [u8],
    pub digest: &'a Digest,
}

/// Copies the shipped duties to `duty_root`, unless a snapshot is there, and answers its digest.
pub fn snapshot_duties(project_root: &Path, duty_root: &Path) -> Result<Digest> {
    let root = Root::open(project_root)?;
    Ok(Catalog::shipped().store(&root, duty_root)?.digest)
}

impl Catalog {
    fn new(files: Tree) -> Self {
        let duty_digest = |(name, own): (&String, &Vec<u8>)| {
            let audience = name.strip_suffix(".md").filter(|_| name != COMMON)?;
            let pair = [(COMMON, &files.get(COMMON)?[..]), (name, own)];
            Some((audience.to_owned(), Digest::of_files(pair)))
        };
        Self {
            digest: Digest::of_files(files.iter().map(|(name, bytes)| (&name[..], &bytes[..]))),
            duty_digests: files.iter().filter_map(duty_digest).collect(),
            files,
        }
    }

    pub fn shipped() -> Self {
        let file = |name: String| {
            let bytes = resources::get(&name)?.into_owned();
            Some((name[SHIPPED.len()..].to_owned(), bytes))
        };
        Self::new(
            resources::names(SHIPPED)
                .into_iter()
                .filter_map(file)
                .collect(),
        )
    }

    pub fn load(root: &Root, folder: impl AsRef<Path>) -> Result<Self> {
        let folder = root.join(root.resolve(folder)?);
        Ok(Self::new(store::read_tree(&folder, PROMPT_LIMIT)?))
    }

    /// Answers the snapshot that `folder` holds afterwards, which may be an earlier one.
    pub fn store(self, root: &Root, folder: impl AsRef<Path>) -> Result<Self> {
        let folder = root.join(root.resolve(folder)?);
        if !folder.join(COMMON).exists() && store::create_tree(&folder, &self.files)? {
            return Ok(self);
        }
        let held = Self::load(root, &folder)?;
        if held.duty_digests.is_empty() {
            let message = "holds files, but not common.md and a duty, so it is no duty snapshot";
            let hint = "Name a new or empty folder.";
            return Err(refusal("invalid-snapshot", message, hint).in_file(folder));
        }
        Ok(held)
    }

    pub fn duty(&self, audience: &Slug) -> Result<Duty<'_>> {
        let Some(digest) = self.duty_digests.get(audience.as_str()) else {
            let known: Vec<&str> = self.duty_digests.keys().map(String::as_str).collect();
            return Err(refusal(
                "unknown-audience",
                format!("there is no duty for the audience {audience}"),
                format!("Choose one of: {}.", known.join(", ")),
            ));
        };
        Ok(Duty {
            common: &self.files[COMMON],
            own: &self.files[&format!("{audience}.md")],
            digest,
        })
    }

    /// The files that keep this snapshot in `folder` from having the `recorded` digest.
    /// They can be told only while this release ships the recorded duties; else it is the folder.
    pub fn culprits(&self, folder: PathBuf, recorded: &Digest) -> Vec<PathBuf> {
        let shipped = Self::shipped();
        if shipped.digest != *recorded {
            return vec![folder];
        }
        let added = self
            .files
            .keys()
            .filter(|name| !shipped.files.contains_key(*name));
        (shipped.files.keys().chain(added))
            .filter(|name| self.files.get(*name) != shipped.files.get(*name))
            .map(|name| folder.join(name))
            .collect()
    }
}

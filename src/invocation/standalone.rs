//! Where the files of an invocation outside a run are.

use super::Digest;
use super::metadata::{self, Identity};
use super::names::Slug;
use crate::store::RelPath;

/// What a prompt's name gains to name its completion marker.
pub const COMPLETION_SUFFIX: &str = ".completion.json";

/// The folder of every purpose.
pub fn home() -> RelPath {
    RelPath::top().join(".okstra/agent-invocations")
}

pub fn folder(purpose: &Slug) -> RelPath {
    home().join(purpose.as_str())
}

/// Invocations with the same duties share one snapshot.
pub fn duty_root(purpose: &Slug, catalog: &Digest) -> RelPath {
    folder(purpose).join(&format!("duty-contracts-{}", catalog.short()))
}

/// The fixed paths of one `(purpose, invocationId)`.
pub struct Paths {
    pub instructions: RelPath,
    pub prompt: RelPath,
    pub metadata: RelPath,
    pub result: RelPath,
    pub completion: RelPath,
}

impl Paths {
    pub fn new(purpose: &Slug, id: &Slug) -> Self {
        let stem = folder(purpose).join(id.as_str());
        let prompt = stem.with_suffix(".prompt.md");
        Self {
            instructions: stem.with_suffix(".instructions.md"),
            metadata: prompt.with_suffix(metadata::SUFFIX),
            result: stem.with_suffix(".result.json"),
            completion: prompt.with_suffix(COMPLETION_SUFFIX),
            prompt,
        }
    }

    pub fn are_recorded_in(&self, identity: &Identity) -> bool {
        identity.instruction_path.as_ref() == Some(&self.instructions)
            && identity.prompt_path == self.prompt
            && identity.result_path.as_ref() == Some(&self.result)
    }
}

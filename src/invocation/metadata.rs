//! The record beside a prompt, and the reservation that binds its identity within a run.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::compose::PromptFormat;
use super::names::Slug;
use super::stored::{Exact, Version};
use super::{Assignment, Digest};
use crate::store::RelPath;

/// What a prompt's name gains to name its metadata.
pub const SUFFIX: &str = ".meta.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub schema_version: Version,
    pub prompt_format: PromptFormat,
    #[serde(flatten)]
    pub identity: Identity,
    pub model_assignment: Assignment,
    pub instruction: Provenance,
    pub digests: Digests,
}

impl Exact for Metadata {}

/// Who an invocation is for and where its files are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub invocation_id: Slug,
    pub audience: Slug,
    pub worker_id: Option<String>,
    pub dispatch_kind: Option<String>,
    #[serde(flatten)]
    pub scope: Scope,
    pub duty_root: RelPath,
    /// The file that holds the body, when one does.
    pub instruction_path: Option<RelPath>,
    pub prompt_path: RelPath,
    pub metadata_path: RelPath,
    pub result_path: Option<RelPath>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
#[serde(expecting = "needs a purpose, or a taskKey, runManifestPath and assignmentRef")]
pub enum Scope {
    Run {
        task_key: String,
        run_manifest_path: RelPath,
        assignment_ref: String,
    },
    Standalone {
        purpose: Slug,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Provenance {
    pub source_paths: Vec<Source>,
}

impl Provenance {
    /// The `instructionDigest` of a body that came from these sources.
    pub fn digest(&self, body: &str) -> Digest {
        Digest::of_json(&json!({"body": body, "sourcePaths": self.source_paths}))
    }
}

/// A file that the instructions were made from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub kind: SourceKind,
    pub path: RelPath,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    Project,
    /// A resource that ships with okstra.
    Runtime,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests {
    #[serde(rename = "catalogDigest")]
    pub catalog: Digest,
    #[serde(rename = "assignmentDigest")]
    pub assignment: Digest,
    #[serde(rename = "dutyDigest")]
    pub duty: Digest,
    #[serde(rename = "instructionDigest")]
    pub instruction: Digest,
    #[serde(rename = "promptDigest")]
    pub prompt: Digest,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reservation {
    schema_version: Version,
    #[serde(flatten)]
    pub identity: Identity,
    /// When a reservation and its metadata disagree, this tells which of them changed.
    identity_digest: Digest,
}

impl Exact for Reservation {}

impl Reservation {
    pub fn of(identity: &Identity) -> Self {
        Self {
            schema_version: Version::V1,
            identity: identity.clone(),
            identity_digest: Digest::of_json(&json!(identity)),
        }
    }

    pub fn is_intact(&self) -> bool {
        Self::of(&self.identity).identity_digest == self.identity_digest
    }
}

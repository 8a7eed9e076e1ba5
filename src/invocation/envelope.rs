//! Binds an agent's answer to the standalone invocation that asked for it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::metadata::{self, Scope};
use super::names::Slug;
use super::publish::conflict;
use super::standalone::{COMPLETION_SUFFIX, Paths};
use super::stored::{self, Exact, Version};
use super::verify::{Project, Verified};
use super::{Digest, Fault, Problem, Text, problem, refusal};
use crate::store::{self, RelPath};
use crate::{Result, json};

const ANSWER_LIMIT: usize = 64 << 20;

/// The invocation that an envelope belongs to.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Binding {
    schema_version: Version,
    purpose: Slug,
    invocation_id: Slug,
    metadata_path: RelPath,
    metadata_digest: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    #[serde(flatten)]
    binding: Binding,
    returned_body: String,
}

impl Exact for Envelope {
    fn encode(&self) -> Vec<u8> {
        json::canonical(&json!(self))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Completion {
    #[serde(flatten)]
    binding: Binding,
    result_path: RelPath,
    result_digest: Digest,
}

impl Exact for Completion {}

/// A published envelope or completion marker, with the envelope's digest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sealed {
    pub path: PathBuf,
    pub result_digest: Digest,
}

/// Publishes the answer to a verified invocation, once.
pub fn materialize_result(
    project_root: &Path,
    metadata_path: &Path,
    answer: &Text,
) -> Result<Sealed> {
    let call = Call::require(project_root, metadata_path)?;
    let if_blank = "An empty answer is a failed call: ask again under a new invocation id.";
    let envelope = Envelope {
        binding: call.binding.clone(),
        returned_body: answer.load(&call.project.root, "answer", ANSWER_LIMIT, if_blank)?,
    }
    .encode();
    if envelope.len() > stored::LIMIT {
        let message = "once escaped, the answer is past the limit of 256 MiB for a JSON document";
        return Err(refusal(
            "too-large",
            message,
            "Remove its control characters.",
        ));
    }
    call.publish(&call.paths.result, &envelope, Digest::of_bytes(&envelope))
}

/// Publishes the completion marker, which fixes the envelope's digest.
pub fn complete(project_root: &Path, metadata_path: &Path) -> Result<Sealed> {
    let call = Call::require(project_root, metadata_path)?;
    let (_, result_digest) = call.envelope().map_err(|found| match found.fault {
        Fault::Missing => refusal(
            store::MISSING,
            "there is no result to complete",
            "Run materialize-result first.",
        )
        .in_file(found.path),
        _ => problem::refuse(&[found]),
    })?;
    let completion = Completion {
        binding: call.binding.clone(),
        result_path: call.paths.result.clone(),
        result_digest: result_digest.clone(),
    };
    call.publish(&call.paths.completion, &completion.encode(), result_digest)
}

/// The answer, or every drift between prompt and marker. `path` is the metadata or the marker.
pub fn verify_completion(
    project_root: &Path,
    path: &Path,
) -> Result<std::result::Result<String, Vec<Problem>>> {
    let prompt = path
        .to_str()
        .and_then(|path| path.strip_suffix(COMPLETION_SUFFIX));
    let metadata_path = prompt.map_or(path.into(), |prompt| {
        PathBuf::from([prompt, metadata::SUFFIX].concat())
    });
    let project = Project::open(project_root)?;
    Ok(match project.verified(&metadata_path) {
        Ok(verified) => Call::new(project, &verified)?.answer(),
        Err(problems) => Err(problems),
    })
}

/// A standalone invocation that has just verified.
struct Call {
    project: Project,
    binding: Binding,
    paths: Paths,
}

impl Call {
    fn require(project_root: &Path, metadata_path: &Path) -> Result<Self> {
        let project = Project::open(project_root)?;
        let verified = project
            .verified(metadata_path)
            .map_err(|problems| problem::refuse(&problems))?;
        Self::new(project, &verified)
    }

    fn new(project: Project, verified: &Verified) -> Result<Self> {
        let identity = &verified.metadata.identity;
        let Scope::Standalone { purpose } = &identity.scope else {
            let message =
                "belongs to a run, and only a standalone invocation has a result envelope";
            let error = refusal(
                "not-standalone",
                message,
                "Use link-result for an invocation of a run.",
            );
            return Err(error.in_file(project.root.join(&identity.metadata_path)));
        };
        Ok(Self {
            project,
            paths: Paths::new(purpose, &identity.invocation_id),
            binding: Binding {
                schema_version: Version::V1,
                purpose: purpose.clone(),
                invocation_id: identity.invocation_id.clone(),
                metadata_path: identity.metadata_path.clone(),
                metadata_digest: Digest::of_bytes(&verified.metadata_bytes),
            },
        })
    }

    fn publish(&self, path: &RelPath, bytes: &[u8], result_digest: Digest) -> Result<Sealed> {
        let path = self.project.root.join(path);
        store::create(&path, bytes).map_err(conflict)?;
        Ok(Sealed {
            path,
            result_digest,
        })
    }

    fn answer(&self) -> std::result::Result<String, Vec<Problem>> {
        match (self.envelope(), self.completion()) {
            (Ok((envelope, digest)), Ok(marker)) if digest == marker.result_digest => {
                Ok(envelope.returned_body)
            }
            (Ok(_), Ok(_)) => {
                let message = format!(
                    "does not have the resultDigest in {}",
                    self.paths.completion
                );
                Err(vec![Problem::new(
                    Fault::Digest,
                    self.project.root.join(&self.paths.result),
                    message,
                )])
            }
            (envelope, marker) => Err(envelope.err().into_iter().chain(marker.err()).collect()),
        }
    }

    fn envelope(&self) -> std::result::Result<(Envelope, Digest), Problem> {
        self.read(&self.paths.result, |envelope: &Envelope| {
            envelope.binding == self.binding
        })
    }

    fn completion(&self) -> std::result::Result<Completion, Problem> {
        let is_ours = |marker: &Completion| {
            marker.binding == self.binding && marker.result_path == self.paths.result
        };
        Ok(self.read(&self.paths.completion, is_ours)?.0)
    }

    fn read<T: Exact>(
        &self,
        path: &RelPath,
        is_ours: impl Fn(&T) -> bool,
    ) -> std::result::Result<(T, Digest), Problem> {
        let file = self.project.root.join(path);
        let bytes = store::read(&file, stored::LIMIT)?;
        let document = T::decode(&bytes).map_err(|error| error.in_file(&file))?;
        if !is_ours(&document) {
            return Err(Problem::new(
                Fault::Identity,
                file,
                "belongs to another invocation",
            ));
        }
        Ok((document, Digest::of_bytes(&bytes)))
    }
}

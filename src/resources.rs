//! The prompts, schemas and templates that ship inside the extension.

use std::borrow::Cow;

use rust_embed::Embed;

#[derive(Embed)]
#[folder = "prompts/"]
#[prefix = "prompts/"]
struct Prompts;

#[derive(Embed)]
#[folder = "schemas/"]
#[prefix = "schemas/"]
struct Schemas;

#[derive(Embed)]
#[folder = "templates/"]
#[prefix = "templates/"]
struct Templates;

/// The bytes of one resource, named from the repository's root: `prompts/duties/common.md`.
pub fn get(name: &str) -> Option<Cow<'static, [u8]>> {
    Prompts::get(name)
        .or_else(|| Schemas::get(name))
        .or_else(|| Templates::get(name))
        .map(|file| file.data)
}

/// The sorted names that start with `prefix`.
pub fn names(prefix: &str) -> Vec<String> {
    let mut names: Vec<String> = Prompts::iter()
        .chain(Schemas::iter())
        .chain(Templates::iter())
        .filter(|name| name.starts_with(prefix))
        .map(Cow::into_owned)
        .collect();
    names.sort();
    names
}

//! JSON Schema validation, offline.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{PatternOptions, PatternSyntax, ValidationError, Validator};
use serde_json::Value;

use super::{refuse, text};
use crate::{Error, Result};

/// One way in which an instance breaks a schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub pointer: String,
    pub message: String,
    pub keyword: String,
}

/// A compiled schema of any dialect; 2020-12 unless `$schema` names another.
pub struct Schema(Validator);

impl Schema {
    pub fn new(schema: &Value) -> Result<Self> {
        // As in Python's `re`, and unlike in ECMA 262, `\w` and `\d` cover all of Unicode.
        let patterns = PatternOptions::fancy_regex().syntax(PatternSyntax::Engine);
        let options = jsonschema::options()
            .should_validate_formats(false)
            .without_content_encoding_support("base64")
            .without_content_media_type_support("application/json")
            .with_pattern_options(patterns);
        let validator = options.offline().build(schema);
        validator.map(Self).map_err(|error| unusable(&error))
    }

    pub fn errors(&self, instance: &Value) -> Vec<Violation> {
        if self.0.is_valid(instance) {
            return Vec::new();
        }
        let errors = self.0.iter_errors(instance);
        errors.map(|error| Violation::from(&error)).collect()
    }

    /// Refuses an instance at its first fault. The hint lists the next few, for one retry.
    pub(super) fn require(&self, instance: &Value, code: &'static str, hint: &str) -> Result<()> {
        const LISTED: usize = 8;
        if self.0.is_valid(instance) {
            return Ok(());
        }
        let mut faults = Vec::new();
        for error in self.0.iter_errors(instance).take(LISTED) {
            causes(&error, &mut faults);
        }
        let mut faults = faults.into_iter().take(LISTED);
        let Some(first) = faults.next() else {
            return Err(refuse(code, "does not match its schema", hint));
        };
        let others = faults.map(|fault| match fault.pointer.as_str() {
            "" => format!(" Also: {}.", fault.message),
            pointer => format!(" Also at {pointer}: {}.", fault.message),
        });
        let hint = hint.to_owned() + &others.collect::<String>();
        Err(refuse(code, first.message, hint).at(first.pointer))
    }
}

impl From<&ValidationError<'_>> for Violation {
    fn from(error: &ValidationError<'_>) -> Self {
        let instance = match error.instance().as_ref() {
            Value::Object(_) => "the object".to_owned(),
            Value::Array(_) => "the array".to_owned(),
            Value::String(string) => text::quoted(string),
            scalar => scalar.to_string(),
        };
        let message = match error.kind() {
            // The validator's own wording stops at three choices.
            Kind::Enum { options } => format!("{instance} is not one of {options}"),
            _ => error.masked_with(instance).to_string(),
        };
        let keyword = match error.kind() {
            // `dependentRequired` and `dependencies` fail with this kind too.
            Kind::Required { .. } => error.schema_path().as_str().rsplit('/').next(),
            _ => None,
        };
        Self {
            pointer: error.instance_path().to_string(),
            message,
            keyword: keyword.unwrap_or(error.kind().keyword()).to_owned(),
        }
    }
}

/// Looks through a union to the branch that was meant: "not valid under any" helps nobody.
fn causes(error: &ValidationError<'_>, found: &mut Vec<Violation>) {
    let (Kind::AnyOf { context } | Kind::OneOfNotValid { context }) = error.kind() else {
        return found.push(error.into());
    };
    let wrong_type = |inner: &ValidationError<'_>| {
        matches!(inner.kind(), Kind::Type { .. }) && inner.instance_path() == error.instance_path()
    };
    let closest = context
        .iter()
        .min_by_key(|branch| (branch.iter().any(wrong_type), branch.len()));
    match closest {
        Some(branch) => branch.iter().for_each(|inner| causes(inner, found)),
        None => found.push(error.into()),
    }
}

fn unusable(error: &ValidationError<'_>) -> Error {
    if let Kind::Referencing(cause) = error.kind() {
        let hint = "Put what it names under $defs: a $ref never opens a file or a socket.";
        return refuse("unresolved-reference", cause.to_string(), hint);
    }
    let fault = Violation::from(error);
    refuse("invalid-schema", fault.message, "Correct the schema.").at(fault.pointer)
}

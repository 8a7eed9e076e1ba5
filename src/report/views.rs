//! Markdown and HTML, each rendered from the record with the templates that ship.
//!
//! A template sees the record's fields, `digests`, `strings` and `translated`. A missing field
//! is undefined at any depth, so that a record that validates always renders.

use std::collections::HashMap;
use std::panic::resume_unwind;
use std::sync::{LazyLock, OnceLock};
use std::thread;

use minijinja::value::merge_maps;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, context};
use serde_json::Value;

use super::contract::{Contract, SCHEMA_FILE, resource};
use super::jinja::{self, Options};
use super::text;
use crate::invocation::Digest;
use crate::{Result, json, resources};

const FOLDER: &str = "templates/reports/";
const STRINGS: &str = "templates/reports/strings/";
const MARKDOWN: &str = "markdown/report.md.j2";
const HTML: &str = "html/report.html.j2";
const ENGLISH: &str = "en";

/// What a view was rendered with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ViewDigests {
    pub schema: Digest,
    /// Over the frame of every file under `templates/reports`.
    pub templates: Digest,
}

pub fn view_digests() -> Result<&'static ViewDigests> {
    static DIGESTS: OnceLock<Result<ViewDigests>> = OnceLock::new();
    let compute = || {
        let names = resources::names(FOLDER);
        let files = names
            .iter()
            .map(|name| resource(name))
            .collect::<Result<Vec<_>>>()?;
        let named = names
            .iter()
            .zip(&files)
            .map(|(name, file)| (name.as_str(), &**file));
        Ok(ViewDigests {
            schema: Digest::of_bytes(&resource(SCHEMA_FILE)?),
            templates: Digest::of_files(named),
        })
    };
    DIGESTS.get_or_init(compute).as_ref().map_err(Clone::clone)
}

pub fn render_markdown(record: &Value) -> Result<String> {
    checked(MARKDOWN, record, ENGLISH)
}

/// Digests and validates on a second thread while this one renders. A bad record is refused first.
fn checked(name: &str, record: &Value, language: &str) -> Result<String> {
    let digest = LazyLock::new(|| Digest::of_json(record));
    let check = || {
        LazyLock::force(&digest);
        Contract::shipped()?.check_record(record)
    };
    thread::scope(|scope| {
        let checking = thread::Builder::new().spawn_scoped(scope, check);
        let fields = jinja::json::frozen(record);
        let rendered = render(name, fields, &digest, language, false);
        match checking {
            Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic))?,
            Err(_) => check()?,
        }
        rendered
    })
}

pub fn render_html(record: &Value, translation: Option<&Value>) -> Result<String> {
    let language = record["meta"]["reportLanguage"].as_str().unwrap_or(ENGLISH);
    let Some(translation) = translation else {
        return checked(HTML, record, language);
    };
    let translated = Contract::shipped()?.translate(record, translation)?;
    let fields = jinja::json::frozen(&translated);
    render(HTML, fields, &Digest::of_json(record), language, true)
}

fn render(
    name: &str,
    fields: minijinja::Value,
    record: &Digest,
    language: &str,
    translated: bool,
) -> Result<String> {
    let view = view_digests()?;
    let extras = context! {
        digests => context! {
            record => record.as_str(),
            schema => view.schema.as_str(),
            templates => view.templates.as_str(),
        },
        strings => strings(language)?,
        translated,
    };
    environment()
        .get_template(name)
        .and_then(|template| template.render(merge_maps([fields, extras])))
        .map_err(|error| jinja::refusal(&error, name))
}

fn environment() -> &'static Environment<'static> {
    static ENVIRONMENT: OnceLock<Environment<'static>> = OnceLock::new();
    ENVIRONMENT.get_or_init(|| {
        let mut environment = jinja::environment();
        environment.set_syntax(jinja::syntax(Options {
            trim_blocks: true,
            lstrip_blocks: true,
            keep_trailing_newline: true,
            ..Options::default()
        }));
        environment.set_undefined_behavior(UndefinedBehavior::Chainable);
        environment.set_auto_escape_callback(|name| match name.starts_with("markdown/") {
            true => AutoEscape::None,
            false => AutoEscape::Html,
        });
        environment.set_formatter(|out, state, value| jinja::emit(out, state, value, text::inert));
        environment.set_loader(|name| {
            let bytes = resources::get(&format!("{FOLDER}{name}"));
            Ok(bytes.map(|bytes| text::unix_lines(&String::from_utf8_lossy(&bytes)).into_owned()))
        });
        environment
    })
}

/// The interface's strings: `pt-BR` over `pt` over English.
fn strings(language: &str) -> Result<minijinja::Value> {
    type Loaded = OnceLock<Result<minijinja::Value>>;
    static LANGUAGES: LazyLock<HashMap<String, Loaded>> = LazyLock::new(|| {
        let files = resources::names(STRINGS).into_iter();
        let languages =
            files.filter_map(|file| Some(file[STRINGS.len()..].strip_suffix(".json")?.to_owned()));
        languages
            .chain([ENGLISH.to_owned()])
            .map(|language| (language, OnceLock::new()))
            .collect()
    });
    let primary = language.split(['-', '_']).next().unwrap_or(language);
    let mut layers = vec![ENGLISH, primary, language];
    layers.retain(|layer| LANGUAGES.contains_key(*layer));
    layers.dedup();
    let load = || {
        let mut strings = Value::Null;
        for name in layers.iter().map(|layer| format!("{STRINGS}{layer}.json")) {
            let layer = json::parse(&resource(&name)?).map_err(|error| error.in_file(name))?;
            overlay(&mut strings, layer);
        }
        Ok(jinja::json::frozen(&strings))
    };
    LANGUAGES[layers[layers.len() - 1]]
        .get_or_init(load)
        .clone()
}

fn overlay(base: &mut Value, layer: Value) {
    match (base, layer) {
        (Value::Object(base), Value::Object(layer)) => {
            for (key, value) in layer {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, layer) => *base = layer,
    }
}

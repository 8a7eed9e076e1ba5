//! Finds places in JSON text. Only refusals and rare numbers pay for it.

use std::fmt;

/// A JSON Pointer that is spelled out only if it is shown.
#[derive(Clone, Copy)]
pub enum Pointer<'a> {
    Root,
    Key(&'a Pointer<'a>, &'a str),
    Index(&'a Pointer<'a>, usize),
}

impl<'a> Pointer<'a> {
    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    pub fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }
}

impl fmt::Display for Pointer<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Key(parent, key) => write!(out, "{parent}/{}", escape_token(key)),
            Self::Index(parent, index) => write!(out, "{parent}/{index}"),
        }
    }
}

impl From<Pointer<'_>> for String {
    fn from(pointer: Pointer<'_>) -> Self {
        pointer.to_string()
    }
}

/// A key as one step of a JSON Pointer.
pub fn escape_token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The pointer of the value that the parser was reading when it failed.
pub fn pointer_of(text: &str, error: &serde_json::Error) -> String {
    enum Open<'a> {
        Array(usize),
        Object(Option<&'a [u8]>),
    }
    let lines = text.split_inclusive('\n');
    let start: usize = lines
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let read = &text.as_bytes()[..text.len().min(start + error.column())];
    let mut open = Vec::new();
    for token in tokens(read) {
        match (token[0], open.last_mut()) {
            (b'[', _) => open.push(Open::Array(0)),
            (b'{', _) => open.push(Open::Object(None)),
            (b']' | b'}', _) => drop(open.pop()),
            (b',', Some(Open::Array(index))) => *index += 1,
            (b',', Some(Open::Object(key))) => *key = None,
            (b'"', Some(Open::Object(key @ None))) => *key = Some(token),
            _ => {}
        }
    }
    let steps = open.iter().map_while(|step| match step {
        Open::Array(index) => Some(index.to_string()),
        Open::Object(key) => Some(escape_token(
            &serde_json::from_slice::<String>((*key)?).ok()?,
        )),
    });
    steps.flat_map(|step| ["/".to_owned(), step]).collect()
}

/// The numbers of a document, as they are spelled.
pub fn numbers(text: &str) -> impl Iterator<Item = &str> {
    tokens(text.as_bytes())
        .filter(|token| matches!(token[0], b'-' | b'0'..=b'9'))
        .filter_map(|token| str::from_utf8(token).ok())
}

/// Splits text that the parser has accepted into strings, numbers and single bytes.
fn tokens(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = match rest.first()? {
            b'"' => string_length(rest),
            b'-' | b'0'..=b'9' => rest
                .iter()
                .take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte))
                .count(),
            _ => 1,
        };
        rest.split_off(..length)
    })
}

fn string_length(text: &[u8]) -> usize {
    let mut escaped = false;
    let end = text[1..].iter().position(|&byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    end.map_or(text.len(), |end| end + 2)
}

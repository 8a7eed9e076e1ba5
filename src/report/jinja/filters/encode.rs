//! Filters that write a value as HTML, JSON or part of a URL.

use std::fmt::Write;

use minijinja::value::ValueKind;
use minijinja::{Error, State, Value};

use crate::json::MAX_DEPTH;
use crate::report::jinja::arguments::{self, bind, defined, flag, pairs, text};
use crate::report::jinja::methods::is_space;
use crate::report::jinja::{collections, invalid, print};
use crate::report::text::html;

pub fn safe(state: &State, value: &Value, _: &[Value]) -> Result<Value, Error> {
    as_html(state, value).map(Value::from_safe_string)
}

pub fn escape(state: &State, value: &Value, _: &[Value]) -> Result<Value, Error> {
    Ok(Value::from_safe_string(
        print::escaped(defined(state, value)?)?.into_owned(),
    ))
}

pub fn forceescape(state: &State, value: &Value, _: &[Value]) -> Result<Value, Error> {
    Ok(Value::from_safe_string(html::escape(&as_html(
        state, value,
    )?)))
}

fn as_html(state: &State, value: &Value) -> Result<String, Error> {
    Ok(print::markup(value)?
        .map_or_else(|| text(state, value), Ok)?
        .into_owned())
}

pub fn striptags(state: &State, value: &Value, _: &[Value]) -> Result<Value, Error> {
    let text = without(&without(&as_html(state, value)?, "<!--", "-->"), "<", ">");
    let words: Vec<_> = text
        .split(is_space)
        .filter(|word| !word.is_empty())
        .collect();
    unescape(&words.join(" ")).map(Value::from)
}

fn without(mut text: &str, open: &str, close: &str) -> String {
    let mut out = String::new();
    while let Some((start, length)) = text
        .find(open)
        .and_then(|at| Some((at, text[at..].find(close)?)))
    {
        out.push_str(&text[..start]);
        text = &text[start + length + close.len()..];
    }
    out + text
}

/// Reads the entities that escaping writes, and refuses the two thousand others.
fn unescape(text: &str) -> Result<String, Error> {
    let mut parts = text.split('&');
    let mut out = String::from(parts.next().unwrap_or(""));
    for part in parts {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '#');
        let Some((name, rest)) = part.split_once(';').filter(|(name, _)| is_name(name)) else {
            out.extend(["&", part]);
            continue;
        };
        let code = match name.as_bytes() {
            b"amp" => Some(38),
            b"lt" => Some(60),
            b"gt" => Some(62),
            b"quot" => Some(34),
            b"apos" => Some(39),
            b"nbsp" => Some(160),
            [b'#', b'x' | b'X', ..] => u32::from_str_radix(&name[2..], 16).ok(),
            [b'#', ..] => name[1..].parse().ok(),
            _ => None,
        };
        let letter = code.and_then(char::from_u32).filter(|c| !c.is_control());
        out.push(letter.ok_or_else(|| invalid(format!("striptags cannot read &{name};")))?);
        out.push_str(rest);
    }
    Ok(out)
}

pub fn xmlattr(state: &State, value: &Value, given: &[Value]) -> Result<Value, Error> {
    let [autospace] = bind(given, ["autospace"])?;
    if value.kind() != ValueKind::Map {
        return Err(invalid(format!(
            "xmlattr needs a mapping, not {}",
            value.kind()
        )));
    }
    let mut out = String::new();
    for (name, item) in pairs(value).filter(|(_, item)| !item.is_none() && !item.is_undefined()) {
        if print::str(&name)?.contains(|c| matches!(c, '\t'..='\r' | ' ' | '/' | '>' | '=')) {
            return Err(invalid(format!("{name:?} is not an attribute's name")));
        }
        let space = if out.is_empty() && !flag(&autospace, true) {
            ""
        } else {
            " "
        };
        write!(
            out,
            "{space}{}=\"{}\"",
            print::escaped(&name)?,
            print::escaped(&item)?
        )?;
    }
    Ok(if print::escapes(state) {
        Value::from_safe_string(out)
    } else {
        out.into()
    })
}

pub fn urlencode(state: &State, value: &Value, _: &[Value]) -> Result<Value, Error> {
    if !matches!(
        value.kind(),
        ValueKind::Map | ValueKind::Seq | ValueKind::Iterable
    ) {
        return Ok(percent_encoded(&text(state, value)?, false).into());
    }
    let mut fields = Vec::new();
    for (name, item) in collections::members(state, std::slice::from_ref(value))? {
        let (name, item) = (text(state, &name)?, text(state, &item)?);
        fields.push(percent_encoded(&name, true) + "=" + &percent_encoded(&item, true));
    }
    Ok(fields.join("&").into())
}

fn percent_encoded(text: &str, in_query: bool) -> String {
    let mut out = String::new();
    for byte in text.bytes() {
        match byte {
            b' ' if in_query => out.push('+'),
            b'/' if !in_query => out.push('/'),
            _ if byte.is_ascii_alphanumeric() || b"_.-~".contains(&byte) => out.push(byte.into()),
            _ => out.push_str(&format!("%{byte:02X}")),
        }
    }
    out
}

/// Python's `json.dumps(value, sort_keys=True)`, safe inside a `<script>`.
pub fn tojson(_: &State, value: &Value, given: &[Value]) -> Result<Value, Error> {
    let [indent] = bind(given, ["indent"])?;
    let indent = indent.filter(|indent| !indent.is_none());
    let indent = indent
        .is_some()
        .then(|| arguments::width(&indent, 0))
        .transpose()?;
    let mut out = String::new();
    write_json(&mut out, value, indent, 0).map(|()| Value::from_safe_string(out))
}

fn write_json(
    out: &mut String,
    value: &Value,
    indent: Option<usize>,
    depth: usize,
) -> Result<(), Error> {
    let (brackets, members): (_, Vec<_>) = match value.kind() {
        _ if depth > MAX_DEPTH => return Err(invalid("a value is nested too deeply for JSON")),
        ValueKind::String => return write_json_string(out, &print::str(value)?),
        ValueKind::Seq => (
            ['[', ']'],
            value.try_iter()?.map(|item| (None, item)).collect(),
        ),
        ValueKind::Map => {
            let mut members: Vec<_> = pairs(value).map(|(key, item)| (Some(key), item)).collect();
            members.sort_by(|(a, _), (b, _)| a.cmp(b));
            (['{', '}'], members)
        }
        _ => return Ok(out.write_str(&json_scalar(value)?)?),
    };
    let new_line = |depth| indent.map(|width| "\n".to_owned() + &" ".repeat(width * depth));
    out.push(brackets[0]);
    for (index, (key, item)) in members.iter().enumerate() {
        let (comma, space) = if index > 0 { (",", " ") } else { ("", "") };
        out.extend([comma, new_line(depth + 1).as_deref().unwrap_or(space)]);
        if let Some(key) = key {
            match key.as_str() {
                Some(key) => write_json_string(out, key)?,
                None => write_json_string(out, &json_scalar(key)?)?,
            }
            out.push_str(": ");
        }
        write_json(out, item, indent, depth + 1)?;
    }
    out.extend(new_line(depth).filter(|_| !members.is_empty()));
    out.push(brackets[1]);
    Ok(())
}

fn json_scalar(value: &Value) -> Result<String, Error> {
    match value.kind() {
        ValueKind::None => Ok("null".to_owned()),
        ValueKind::Bool => Ok(value.is_true().to_string()),
        ValueKind::Number => Ok(print::repr(value)?
            .replace("inf", "Infinity")
            .replace("nan", "NaN")),
        other => Err(invalid(format!("{other} has no JSON form"))),
    }
}

fn write_json_string(out: &mut String, text: &str) -> Result<(), Error> {
    out.push('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit).map(char::from) {
            Ok(c @ ('"' | '\\' | '\n' | '\r' | '\t')) => out.extend(c.escape_default()),
            Ok('\x08') => out.push_str("\\b"),
            Ok('\x0c') => out.push_str("\\f"),
            Ok(c @ ' '..='~') if !"<>&'".contains(c) => out.push(c),
            _ => write!(out, "\\u{unit:04x}")?,
        }
    }
    out.push('"');
    Ok(())
}

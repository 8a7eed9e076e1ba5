//! Untrusted text in HTML.

use std::fmt::{self, Write};

use super::{Piece, inert, pieces};

/// Writes `text` with the five escapes of Python's MarkupSafe.
pub fn write_escaped(out: &mut impl Write, text: &str) -> fmt::Result {
    let mut done = 0;
    for (at, byte) in text.bytes().enumerate() {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' => "&#34;",
            b'\'' => "&#39;",
            _ => continue,
        };
        out.write_str(&text[done..at])?;
        out.write_str(entity)?;
        done = at + 1;
    }
    out.write_str(&text[done..])
}

pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    push_escaped(&mut out, text);
    out
}

/// Escaped text, with its code spans as `<code>`.
pub fn inline_code(text: &str) -> String {
    with_code(&inert(text), "\n")
}

/// As `inline_code`, with each line break as `<br>`.
pub fn prose(text: &str) -> String {
    with_code(inert(text).trim(), "<br>")
}

fn with_code(text: &str, line_break: &str) -> String {
    let mut out = String::with_capacity(text.len() + 32);
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            out.push_str(line_break);
        }
        for piece in pieces(line) {
            match piece {
                Piece::Text(text) => push_escaped(&mut out, text),
                Piece::Code { code, .. } => {
                    let unpadded = code.strip_prefix(' ').and_then(|c| c.strip_suffix(' '));
                    out.push_str("<code>");
                    push_escaped(&mut out, unpadded.unwrap_or(code));
                    out.push_str("</code>");
                }
            }
        }
    }
    out
}

fn push_escaped(out: &mut String, text: &str) {
    // Writing to a String cannot fail.
    let _ = write_escaped(out, text);
}

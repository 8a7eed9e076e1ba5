//! Writes JSON in the two layouts that okstra uses.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter};
use serde_json::{Serializer, Value};

use super::{MAX_BYTES, too_large, write_float, write_string};
use crate::Result;

/// Python's `json.dumps(sort_keys=True, separators=(",", ":"), ensure_ascii=False)`, as UTF-8.
pub fn canonical(value: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    write_canonical(&mut out, value);
    out
}

fn write_canonical(out: &mut Vec<u8>, value: &Value) {
    match value {
        Value::String(text) => write_string(out, text),
        Value::Number(number) if number.is_f64() => {
            write_float(out, number.as_f64().unwrap_or_default());
        }
        Value::Array(items) => {
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                write_canonical(out, item);
            }
            out.push(b']');
        }
        Value::Object(object) => {
            let mut entries: Vec<_> = object.iter().collect();
            entries.sort_unstable_by_key(|&(key, _)| key);
            out.push(b'{');
            for (index, (key, item)) in entries.into_iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                write_string(out, key);
                out.push(b':');
                write_canonical(out, item);
            }
            out.push(b'}');
        }
        plain => out.extend_from_slice(plain.to_string().as_bytes()),
    }
}

/// The bytes of a stored document: indented, with a final newline.
pub fn pretty(value: &Value) -> Vec<u8> {
    let mut serializer = Serializer::with_formatter(Vec::new(), Indented::default());
    value
        .serialize(&mut serializer)
        .expect("a Value always serializes");
    let mut bytes = serializer.into_inner();
    bytes.push(b'\n');
    bytes
}

/// The indented bytes of a document that the reader will take back.
pub fn to_bytes(document: &impl Serialize) -> Result<Vec<u8>> {
    stream(document).map_err(|_| too_large())
}

/// The same, written to a new `W` in large pieces. Past the size limit, the error is `FileTooLarge`.
///
/// A document that passes the limit only by its indentation is written compact.
pub fn stream<W: Write + Default>(document: &impl Serialize) -> io::Result<W> {
    bounded(document, Indented::default(), b"\n").or_else(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => bounded(document, CompactFormatter, b""),
        _ => Err(error),
    })
}

fn bounded<W: Write + Default>(
    document: &impl Serialize,
    formatter: impl Formatter,
    end: &[u8],
) -> io::Result<W> {
    const PIECE: usize = 1 << 20;
    let out = BufWriter::with_capacity(PIECE, Bounded(W::default(), MAX_BYTES));
    let mut serializer = Serializer::with_formatter(out, formatter);
    document.serialize(&mut serializer)?;
    let mut out = serializer.into_inner();
    out.write_all(end)?;
    Ok(out.into_inner()?.0)
}

/// A writer, and the room that is left in it.
struct Bounded<W>(W, usize);

impl<W: Write> Write for Bounded<W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.1 = (self.1.checked_sub(data.len())).ok_or(io::ErrorKind::FileTooLarge)?;
        self.0.write_all(data).map(|()| data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Python's `indent=2`. serde_json's own formatter spends a write on each level.
struct Indented {
    /// A comma, a newline and the current indentation.
    separator: Vec<u8>,
    filled: bool,
}

impl Default for Indented {
    fn default() -> Self {
        Self {
            separator: b",\n".to_vec(),
            filled: false,
        }
    }
}

impl Indented {
    #[inline]
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.separator.extend_from_slice(b"  ");
        self.filled = false;
        out.write_all(bracket)
    }

    #[inline]
    fn next<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.filled = true;
        out.write_all(&self.separator[usize::from(first)..])
    }

    #[inline]
    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.separator.truncate(self.separator.len() - 2);
        if std::mem::replace(&mut self.filled, true) {
            out.write_all(&self.separator[1..])?;
        }
        out.write_all(bracket)
    }
}

impl Formatter for Indented {
    fn write_f64<W: Write + ?Sized>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        let mut text = Vec::new();
        write_float(&mut text, value);
        out.write_all(&text)
    }

    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.next(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.next(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }
}

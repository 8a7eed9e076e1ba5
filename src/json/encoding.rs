//! Turns bytes into text: UTF-8, or whatever a byte-order mark says.

use std::borrow::Cow;

use super::refusal;
use crate::{Error, Result};

/// Reads bytes as text, without the byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(rest),
        [0xFF, 0xFE, 0, 0, rest @ ..] => utf32(rest, u32::from_le_bytes),
        [0, 0, 0xFE, 0xFF, rest @ ..] => utf32(rest, u32::from_be_bytes),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // Wide text without a mark can pass for UTF-8, and would be misread.
        [0, ..] | [_, 0, ..] => Err(unreadable(
            "the encoding cannot be told: it looks like UTF-16 or UTF-32 without a byte-order mark",
            b"",
        )),
        _ => utf8(bytes),
    }
}

fn utf8(bytes: &[u8]) -> Result<Cow<'_, str>> {
    str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
        let (before, after) = bytes.split_at(error.valid_up_to());
        match error.error_len() {
            None => unreadable("the text is cut off inside a UTF-8 character", before),
            Some(_) => unreadable(format!("byte 0x{:02X} is not UTF-8", after[0]), before),
        }
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>> {
    let (units, rest) = bytes.as_chunks();
    let characters = char::decode_utf16(units.iter().copied().map(unit));
    collect(characters.map(|found| found.ok()), rest, "UTF-16")
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<Cow<'static, str>> {
    let (units, rest) = bytes.as_chunks();
    let characters = units.iter().copied().map(unit).map(char::from_u32);
    collect(characters, rest, "UTF-32")
}

fn collect(
    characters: impl Iterator<Item = Option<char>>,
    rest: &[u8],
    encoding: &str,
) -> Result<Cow<'static, str>> {
    let mut text = String::new();
    for character in characters {
        let Some(character) = character else {
            let message = format!("the text is marked as {encoding} but is not");
            return Err(unreadable(message, text.as_bytes()));
        };
        text.push(character);
    }
    if !rest.is_empty() {
        let message = format!("the text is cut off inside a {encoding} character");
        return Err(unreadable(message, text.as_bytes()));
    }
    Ok(Cow::Owned(text))
}

fn unreadable(message: impl Into<String>, before: &[u8]) -> Error {
    refusal("invalid-encoding", message, "Save the whole file as UTF-8.")
        .on_line(memchr::memchr_iter(b'\n', before).count() + 1)
}

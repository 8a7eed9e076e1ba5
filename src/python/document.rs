//! A document crosses the boundary as a `dict` or as JSON `bytes`.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};

use super::{dump, load};

/// The form in which the caller passed a document, and so expects one back.
#[derive(Clone, Copy)]
pub enum Kind {
    Bytes,
    Dict,
}

/// The JSON bytes of a document, and its kind.
pub fn read<'a>(document: &'a Bound<'_, PyAny>) -> PyResult<(Cow<'a, [u8]>, Kind)> {
    if let Ok(bytes) = document.cast::<PyBytes>() {
        return Ok((Cow::Borrowed(bytes.as_bytes()), Kind::Bytes));
    }
    if let Ok(bytes) = document.cast::<PyByteArray>() {
        return Ok((Cow::Owned(bytes.to_vec()), Kind::Bytes));
    }
    Ok((Cow::Owned(dump::compact(document)?), Kind::Dict))
}

/// JSON bytes that the core wrote, in the given kind.
pub fn write<'py>(py: Python<'py>, json: &[u8], kind: Kind) -> PyResult<Bound<'py, PyAny>> {
    match kind {
        Kind::Bytes => Ok(PyBytes::new(py, json).into_any()),
        Kind::Dict => load::objects(py, json, load::Author::Core),
    }
}

//! Writes Python objects as JSON, with no tree in between.

use std::io::Write;
use std::mem;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::json::{self, MAX_BYTES, MAX_DEPTH};
use crate::{Area, Error, Result};

/// Canonical JSON: compact, with sorted keys.
pub fn canonical(value: &Bound<'_, PyAny>) -> Result<Vec<u8>> {
    Dump::run(value, true)
}

/// Compact JSON with the keys in their own order.
pub fn compact(value: &Bound<'_, PyAny>) -> Result<Vec<u8>> {
    Dump::run(value, false)
}

/// The sorted order of one sequence of keys. Records in a list share their key
/// objects, so the next dict of that size usually needs no sorting and no escaping.
struct KeyOrder<'py> {
    keys: Vec<Bound<'py, PyAny>>,
    /// Each key with its place in the dict, and whether it can be written as it is.
    sorted: Vec<(PyBackedStr, usize, bool)>,
}

impl<'py> KeyOrder<'py> {
    fn of(keys: Vec<Bound<'py, PyAny>>) -> Result<Self> {
        let mut sorted = Vec::with_capacity(keys.len());
        for (place, key) in keys.iter().enumerate() {
            let text = PyBackedStr::try_from(string_key(key.clone())?).map_err(surrogate)?;
            let plain = !json::needs_escape(text.as_bytes());
            sorted.push((text, place, plain));
        }
        sorted.sort_unstable_by(|(left, ..), (right, ..)| str::cmp(left, right));
        Ok(Self { keys, sorted })
    }

    fn fits(&self, keys: &[Bound<'py, PyAny>]) -> bool {
        self.keys
            .iter()
            .map(Bound::as_ptr)
            .eq(keys.iter().map(Bound::as_ptr))
    }
}

struct Dump<'py> {
    out: Vec<u8>,
    /// The keys of the dict being opened, and the values of all open dicts.
    keys: Vec<Bound<'py, PyAny>>,
    values: Vec<Option<Bound<'py, PyAny>>>,
    /// The last order seen for each size of dict.
    orders: [Option<KeyOrder<'py>>; 16],
    sort_keys: bool,
    depth: usize,
}

impl<'py> Dump<'py> {
    fn run(value: &Bound<'py, PyAny>, sort_keys: bool) -> Result<Vec<u8>> {
        let out = Vec::with_capacity(512);
        let mut dump = Self {
            out,
            keys: Vec::with_capacity(16),
            values: Vec::with_capacity(16),
            orders: Default::default(),
            sort_keys,
            depth: 0,
        };
        dump.value(value)?;
        Ok(dump.out)
    }

    fn value(&mut self, value: &Bound<'py, PyAny>) -> Result<()> {
        // Comparing the type is much quicker than asking about subclasses.
        if let Ok(text) = value.cast_exact::<PyString>() {
            self.string(text)
        } else if let Ok(dict) = value.cast_exact::<PyDict>() {
            self.object(dict)
        } else if let Ok(list) = value.cast_exact::<PyList>() {
            self.array(list.iter())
        } else if value.is_none() {
            self.literal(b"null")
        } else if let Ok(flag) = value.cast_exact::<PyBool>() {
            self.literal(if flag.is_true() { b"true" } else { b"false" })
        } else if let Ok(number) = value.cast::<PyInt>() {
            self.integer(number)
        } else if let Ok(number) = value.cast::<PyFloat>() {
            self.float(number.value())
        } else if let Ok(tuple) = value.cast::<PyTuple>() {
            self.array(tuple.iter())
        } else if let Ok(text) = value.cast::<PyString>() {
            self.string(text)
        } else if let Ok(dict) = value.cast::<PyDict>() {
            self.object(dict)
        } else if let Ok(list) = value.cast::<PyList>() {
            self.array(list.iter())
        } else {
            let hint = "Use only dict, list, tuple, str, int, float, bool and None.";
            Err(refusal(
                format!("{} has no JSON form", type_name(value)),
                hint,
            ))
        }
    }

    fn literal(&mut self, text: &[u8]) -> Result<()> {
        self.out.extend_from_slice(text);
        Ok(())
    }

    fn string(&mut self, text: &Bound<'_, PyString>) -> Result<()> {
        json::write_string(&mut self.out, text.to_str().map_err(surrogate)?);
        self.check_size()
    }

    fn integer(&mut self, number: &Bound<'_, PyInt>) -> Result<()> {
        if let Ok(small) = number.extract::<i64>() {
            return self.literal(itoa::Buffer::new().format(small).as_bytes());
        }
        // `Decimal` is exact, and free of the limit that Python puts on `str(int)`.
        let decimal = number.py().import("decimal");
        let digits = decimal.and_then(|module| module.call_method1("Decimal", (number,))?.str());
        let digits = digits.map_err(|error| refusal(error.to_string(), "Use a plain int."))?;
        write!(self.out, "{digits}").expect("a Vec takes every write");
        Ok(())
    }

    fn float(&mut self, number: f64) -> Result<()> {
        if !number.is_finite() {
            return Err(refusal(
                format!("{number} has no JSON form"),
                "Use None or a string.",
            ));
        }
        json::write_float(&mut self.out, number);
        Ok(())
    }

    fn array(&mut self, items: impl Iterator<Item = Bound<'py, PyAny>>) -> Result<()> {
        self.open(b'[')?;
        for (index, item) in items.enumerate() {
            self.value(&item)
                .map_err(|error| under(&index.to_string(), error))?;
            self.out.push(b',');
        }
        self.close(b']')
    }

    fn object(&mut self, dict: &Bound<'py, PyDict>) -> Result<()> {
        self.open(b'{')?;
        if self.sort_keys {
            self.sorted_entries(dict)?;
        } else {
            for (key, value) in dict {
                let key = string_key(key)?;
                let key = key.to_str().map_err(surrogate)?;
                json::write_string(&mut self.out, key);
                self.member(key, &value)?;
            }
        }
        self.close(b'}')
    }

    fn sorted_entries(&mut self, dict: &Bound<'py, PyDict>) -> Result<()> {
        let start = self.values.len();
        self.keys.clear();
        for (key, value) in dict {
            self.keys.push(key);
            self.values.push(Some(value));
        }
        let slot = self.keys.len() % self.orders.len();
        let order = match self.orders[slot].take() {
            Some(order) if order.fits(&self.keys) => order,
            _ => KeyOrder::of(mem::take(&mut self.keys))?,
        };
        for (key, place, plain) in &order.sorted {
            if *plain {
                json::write_plain(&mut self.out, key);
            } else {
                json::write_string(&mut self.out, key);
            }
            if let Some(value) = self.values[start + place].take() {
                self.member(key, &value)?;
            }
        }
        self.values.truncate(start);
        self.orders[slot] = Some(order);
        Ok(())
    }

    /// Writes what follows a key.
    #[inline]
    fn member(&mut self, key: &str, value: &Bound<'py, PyAny>) -> Result<()> {
        self.out.push(b':');
        self.value(value).map_err(|error| under(key, error))?;
        self.out.push(b',');
        Ok(())
    }

    fn open(&mut self, bracket: u8) -> Result<()> {
        self.depth += 1;
        self.out.push(bracket);
        if self.depth > MAX_DEPTH {
            Err(json::too_deep())
        } else {
            Ok(())
        }
    }

    fn close(&mut self, bracket: u8) -> Result<()> {
        self.depth -= 1;
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        if self.out.len() > MAX_BYTES {
            Err(json::too_large())
        } else {
            Ok(())
        }
    }
}

fn string_key(key: Bound<'_, PyAny>) -> Result<Bound<'_, PyString>> {
    let key = key
        .cast_into_exact()
        .or_else(|other| other.into_inner().cast_into());
    key.map_err(|other| {
        let message = format!("a key is {}, not str", type_name(&other.into_inner()));
        refusal(message, "Turn the keys into strings.")
    })
}

#[cold]
fn under(step: &str, error: Error) -> Error {
    let pointer = format!("/{}{}", json::escape_token(step), error.pointer);
    error.at(pointer)
}

#[cold]
fn surrogate(_: PyErr) -> Error {
    refusal(
        "a string holds a lone surrogate".to_owned(),
        "Decode the text with a fitting codec.",
    )
}

fn type_name(value: &Bound<'_, PyAny>) -> String {
    value
        .get_type()
        .name()
        .map_or_else(|_| "this type".to_owned(), |name| name.to_string())
}

fn refusal(message: String, hint: &str) -> Error {
    Error::new(Area::Json, "not-json", message, hint)
}

//! Turns a typed document into Python objects, with no JSON text in between.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use serde::ser::{self, Impossible, Serialize};

use super::load::{Author, Objects};
use crate::json::Builder;

/// Enough for the keys, words and worker ids of any document.
const SHARED_STRINGS: usize = 512;

pub fn objects<'py>(py: Python<'py>, document: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    let mut objects = Objects::new(py, Author::Core, SHARED_STRINGS);
    document.serialize(&mut objects).map_err(|error| *error.0)
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Failure(Box<PyErr>);

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(Box::new(error))
    }
}

impl ser::Error for Failure {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        PyTypeError::new_err(message.to_string()).into()
    }
}

type Made<'py> = Result<Bound<'py, PyAny>, Failure>;

macro_rules! scalars {
    ($($method:ident($kind:ty) => $make:ident;)*) => {$(
        fn $method(self, value: $kind) -> Made<'py> {
            Ok(self.$make(value.into()))
        }
    )*};
}

/// The forms that no document of the core takes.
macro_rules! unused {
    ($($method:ident $(<$value:ident>)? ($($argument:ty),*) -> $answer:ident;)*) => {$(
        fn $method $(<$value: Serialize + ?Sized>)? (
            self, $(_: $argument),*
        ) -> Result<Self::$answer, Failure> {
            Err(ser::Error::custom(concat!("a document cannot ", stringify!($method))))
        }
    )*};
}

impl<'a, 'py> ser::Serializer for &'a mut Objects<'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;
    type SerializeSeq = List<'a, 'py>;
    type SerializeMap = Dict<'a, 'py>;
    type SerializeStruct = Dict<'a, 'py>;
    type SerializeTuple = Impossible<Self::Ok, Failure>;
    type SerializeTupleStruct = Impossible<Self::Ok, Failure>;
    type SerializeTupleVariant = Impossible<Self::Ok, Failure>;
    type SerializeStructVariant = Impossible<Self::Ok, Failure>;

    scalars! {
        serialize_bool(bool) => boolean;
        serialize_i8(i8) => signed;
        serialize_i16(i16) => signed;
        serialize_i32(i32) => signed;
        serialize_i64(i64) => signed;
        serialize_u8(u8) => unsigned;
        serialize_u16(u16) => unsigned;
        serialize_u32(u32) => unsigned;
        serialize_u64(u64) => unsigned;
        serialize_f32(f32) => float;
        serialize_f64(f64) => float;
        serialize_str(&str) => string;
    }

    unused! {
        serialize_char(char) -> Ok;
        serialize_bytes(&[u8]) -> Ok;
        serialize_unit() -> Ok;
        serialize_unit_struct(&'static str) -> Ok;
        serialize_unit_variant(&'static str, u32, &'static str) -> Ok;
        serialize_newtype_struct<T>(&'static str, &T) -> Ok;
        serialize_newtype_variant<T>(&'static str, u32, &'static str, &T) -> Ok;
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant;
    }

    fn serialize_none(self) -> Made<'py> {
        Ok(self.null())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Made<'py> {
        value.serialize(self)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<List<'a, 'py>, Failure> {
        Ok(List(self, Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Dict<'a, 'py>, Failure> {
        Ok(Dict {
            dict: self.open(),
            objects: self,
            key: None,
        })
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Dict<'a, 'py>, Failure> {
        self.serialize_map(None)
    }
}

pub struct List<'a, 'py>(&'a mut Objects<'py>, Vec<Bound<'py, PyAny>>);

impl<'py> ser::SerializeSeq for List<'_, 'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Failure> {
        self.1.push(item.serialize(&mut *self.0)?);
        Ok(())
    }

    fn end(self) -> Made<'py> {
        Ok(PyList::new(self.0.py, self.1)?.into_any())
    }
}

pub struct Dict<'a, 'py> {
    objects: &'a mut Objects<'py>,
    dict: Bound<'py, PyDict>,
    key: Option<Bound<'py, PyAny>>,
}

impl<'py> ser::SerializeMap for Dict<'_, 'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failure> {
        self.key = Some(key.serialize(&mut *self.objects)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
        let value = value.serialize(&mut *self.objects)?;
        Ok(self.dict.set_item(self.key.take(), value)?)
    }

    fn end(self) -> Made<'py> {
        Ok(self.dict.into_any())
    }
}

impl<'py> ser::SerializeStruct for Dict<'_, 'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        key: &'static str,
        value: &T,
    ) -> Result<(), Failure> {
        ser::SerializeMap::serialize_entry(self, key, value)
    }

    fn end(self) -> Made<'py> {
        ser::SerializeMap::end(self)
    }
}

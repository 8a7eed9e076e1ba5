use std::borrow::Cow;

use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use crate::resources;

#[pyfunction]
fn resource(name: &str) -> PyResult<Cow<'static, [u8]>> {
    resources::get(name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))
}

#[pyfunction]
fn resource_names(prefix: &str) -> Vec<String> {
    resources::names(prefix)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(resource, module)?)?;
    module.add_function(wrap_pyfunction!(resource_names, module)?)
}

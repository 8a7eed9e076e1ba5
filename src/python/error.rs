//! Maps a core error to its class in `okstra_core._errors`.

use pyo3::prelude::*;

use crate::{Area, Error};

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        Python::attach(|py| exception(py, &error).map_or_else(|failure| failure, PyErr::from_value))
    }
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let class = match error.area {
        Area::Json => "JsonError",
        Area::Convergence => "ConvergenceError",
        Area::Invocation => "InvocationError",
        Area::Report => "ReportError",
        Area::Store => "StoreError",
    };
    let file = error.file.as_ref().map(|file| file.to_string_lossy());
    py.import("okstra_core._errors")?.getattr(class)?.call1((
        &error.message,
        error.code,
        &error.pointer,
        &error.hint,
        file,
        error.line,
    ))
}

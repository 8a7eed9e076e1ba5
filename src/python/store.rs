use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;

use crate::store;

#[pyfunction]
fn replace_file(py: Python<'_>, path: PathBuf, data: &[u8]) -> PyResult<()> {
    Ok(py.detach(|| store::replace(&path, data))?)
}

#[pyfunction]
fn create_file(py: Python<'_>, path: PathBuf, data: &[u8]) -> PyResult<bool> {
    Ok(py.detach(|| store::create(&path, data))?)
}

#[pyfunction]
fn append_line(py: Python<'_>, path: PathBuf, line: &[u8]) -> PyResult<()> {
    Ok(py.detach(|| store::append(&path, line))?)
}

#[pyclass(frozen, module = "okstra_core._native")]
struct Lock(Mutex<Option<store::Lock>>);

#[pymethods]
impl Lock {
    fn release(&self) {
        if let Ok(mut held) = self.0.lock() {
            held.take();
        }
    }
}

#[pyfunction]
#[pyo3(signature = (path, *, shared = false, wait = true))]
fn lock(py: Python<'_>, path: PathBuf, shared: bool, wait: bool) -> PyResult<Option<Lock>> {
    loop {
        let held = py.detach(|| store::Lock::acquire(&path, shared, wait))?;
        if held.is_some() || !wait {
            return Ok(held.map(|held| Lock(Mutex::new(Some(held)))));
        }
        // A signal ended the wait: let Ctrl-C raise, and go on after any other.
        py.check_signals()?;
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(replace_file, module)?)?;
    module.add_function(wrap_pyfunction!(create_file, module)?)?;
    module.add_function(wrap_pyfunction!(append_line, module)?)?;
    module.add_function(wrap_pyfunction!(lock, module)?)?;
    module.add_class::<Lock>()
}

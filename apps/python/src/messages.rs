//! ROS messages as Python objects. Lists of numbers become NumPy arrays.

use ciborium::Value;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyByteArray, PyDict, PyList};

/// A flat array that owns a copy of these bytes.
pub fn array<'py>(py: Python<'py>, bytes: &[u8], dtype: &str) -> PyResult<Bound<'py, PyAny>> {
    array_over(PyByteArray::new(py, bytes), dtype)
}

pub fn array_over<'py>(bytes: Bound<'py, PyByteArray>, dtype: &str) -> PyResult<Bound<'py, PyAny>> {
    static FROM_BUFFER: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    FROM_BUFFER.import(bytes.py(), "numpy", "frombuffer")?.call1((bytes, dtype))
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    static NAMESPACE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    match value {
        Value::Map(fields) => {
            let attributes = PyDict::new(py);
            for (name, value) in fields {
                attributes.set_item(name.as_text(), to_python(py, value)?)?;
            }
            NAMESPACE.import(py, "types", "SimpleNamespace")?.call((), Some(&attributes))
        }
        Value::Array(items) => match items.first() {
            Some(Value::Float(_)) => {
                let numbers: Vec<f64> = items.iter().filter_map(Value::as_float).collect();
                array(py, bytemuck::cast_slice(&numbers), "float64")
            }
            Some(Value::Integer(_)) => {
                let numbers: Vec<i32> =
                    items.iter().filter_map(|it| it.as_integer()?.try_into().ok()).collect();
                array(py, bytemuck::cast_slice(&numbers), "int32")
            }
            _ => {
                let items: PyResult<Vec<_>> = items.iter().map(|item| to_python(py, item)).collect();
                PyList::new(py, items?)?.into_bound_py_any(py)
            }
        },
        Value::Bytes(bytes) => array(py, bytes, "uint8"),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Integer(number) => i64::try_from(*number).ok().into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        _ => Ok(py.None().into_bound(py)),
    }
}

//! New NumPy arrays for Rust to fill.

use std::{ffi::c_int, mem::MaybeUninit, ptr::null_mut};

use numpy::{
    Element, PY_ARRAY_API, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods,
    npyffi::{self, NpyTypes},
};
use pyo3::prelude::*;

use crate::convert::Object;

/// An array as `numpy.empty` makes it. Python has not seen it yet, so Rust may write it without
/// the GIL. It is not cleared, as that would take a fifth of the time of a `VecEnv`'s step.
pub(crate) struct UninitArray<'py, T> {
    array: Bound<'py, PyArrayDyn<T>>,
    len: usize,
}

impl<'py, T: Element + Copy> UninitArray<'py, T> {
    /// Raises `MemoryError` where the `numpy` crate's constructors panic.
    #[inline(always)]
    pub(crate) fn new(py: Python<'py>, shape: &[usize]) -> PyResult<Self> {
        // SAFETY: NumPy takes over the dtype, only reads the shape, and refuses one that is too
        // large. A `Copy` element holds no object.
        let array = unsafe {
            let array = PY_ARRAY_API.PyArray_NewFromDescr(
                py,
                npyffi::get_type_object(py, NpyTypes::PyArray_Type),
                T::get_dtype(py).into_dtype_ptr(),
                shape.len() as c_int,
                shape.as_ptr().cast_mut().cast(),
                null_mut(),
                null_mut(),
                0,
                null_mut(),
            );
            Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked()
        };
        Ok(UninitArray { array, len: shape.iter().product() })
    }

    /// So many rows of one shape.
    pub(crate) fn rows(py: Python<'py>, rows: usize, row: &[usize]) -> PyResult<Self> {
        UninitArray::new(py, &[&[rows], row].concat())
    }

    #[inline(always)]
    pub(crate) fn cells(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: the array is contiguous and aligned, and this is the only way to it.
        unsafe { std::slice::from_raw_parts_mut(self.array.data().cast(), self.len) }
    }

    #[inline(always)]
    pub(crate) fn finish(self) -> Object<'py> {
        self.array.into_any()
    }
}

impl UninitArray<'_, bool> {
    /// The cells, for writing 0 and 1 to.
    pub(crate) fn flags(&mut self) -> &mut [MaybeUninit<u8>] {
        let cells = self.cells();
        // SAFETY: NumPy's bool is a byte, and Rust never reads it as a `bool`.
        unsafe { std::slice::from_raw_parts_mut(cells.as_mut_ptr().cast(), cells.len()) }
    }
}

/// A new array of zeros that `fill` writes into. NumPy's own `zeros` gives up the GIL for all but
/// the smallest arrays, which takes longer than the rest of a board's call.
#[inline(always)]
pub(crate) fn zeros<'py, T: Element + Copy + Default>(
    py: Python<'py>,
    shape: &[usize],
    fill: impl FnOnce(&mut [T]),
) -> PyResult<Object<'py>> {
    let mut array = UninitArray::new(py, shape)?;
    let cells = array.cells();
    cells.fill(MaybeUninit::new(T::default()));
    // SAFETY: every cell has just been written.
    fill(unsafe { cells.assume_init_mut() });
    Ok(array.finish())
}

/// A new array of one dimension.
pub(crate) fn collect<'py, T: Element + Copy>(
    py: Python<'py>,
    values: impl ExactSizeIterator<Item = T>,
) -> PyResult<Object<'py>> {
    let mut array = UninitArray::new(py, &[values.len()])?;
    for (cell, value) in array.cells().iter_mut().zip(values) {
        cell.write(value);
    }
    Ok(array.finish())
}

//! The memory of a board object, and the types that have it.

use std::{
    cell::{Ref, RefCell, RefMut},
    ffi::{CStr, c_int, c_void},
    mem::offset_of,
    ptr::{self, null_mut},
};

use damier_core::{Color, Game, Position, Variant};
use pyo3::{
    exceptions::{PyRuntimeError, PyTypeError},
    ffi, intern,
    prelude::*,
    sync::PyOnceLock,
    types::{PyDict, PyType},
};

use super::{edit::Draft, slots};
use crate::{
    convert::{Object, type_error, variant_from},
    moves::PyMove,
    threads,
};

/// What a board holds.
pub(super) struct State {
    pub(super) game: Game,
    /// The bitboards as they were written, for as long as they are no position.
    pub(super) draft: Option<Box<Draft>>,
}

#[repr(C)]
struct Layout {
    head: ffi::PyObject,
    dict: *mut ffi::PyObject,
    weak_references: *mut ffi::PyObject,
    /// The `Move` of the latest capture, or null: `pop` returns it rather than make another.
    latest_capture: *mut ffi::PyObject,
    state: RefCell<State>,
}

static ROOT: PyOnceLock<Py<PyType>> = PyOnceLock::new();

/// One of the package's own board classes. Unlike a user's subclass it has no `__init__` to run.
struct Class {
    class: Py<PyType>,
    start: Position,
}

static CLASSES: [PyOnceLock<Class>; Variant::ALL.len() + 1] = [const { PyOnceLock::new() }; _];

/// The starting position of a class, and whether it is one of the package's own.
#[inline]
pub(super) fn start_of(class: &Bound<'_, PyType>) -> PyResult<(Position, bool)> {
    let own = || CLASSES.iter().map_while(|slot| slot.get(class.py()));
    if let Some(found) = own().find(|known| class.is(&known.class)) {
        return Ok((found.start, true));
    }
    let inherited = class.mro().iter().find_map(|base| own().find(|known| base.is(&known.class)));
    let abstract_class = || {
        PyTypeError::new_err("this class has no variant: use Board or another of its subclasses")
    };
    Ok((inherited.ok_or_else(abstract_class)?.start, false))
}

/// An object that is known to be a board.
#[repr(transparent)]
pub(crate) struct Board<'py>(Object<'py>);

impl<'py> Board<'py> {
    /// # Safety
    /// The object must be an instance of the root type.
    #[inline(always)]
    pub(super) unsafe fn assume<'a>(object: &'a Object<'py>) -> &'a Board<'py> {
        // SAFETY: `Board` is a transparent wrapper.
        unsafe { &*ptr::from_ref(object).cast() }
    }

    /// An instance of a class, without running its `__init__`. The game is made in its place, as
    /// a copy from the stack would stall the processor.
    ///
    /// # Safety
    /// The class must derive from the root type.
    #[inline(always)]
    pub(super) unsafe fn allocate(
        py: Python<'py>,
        class: *mut ffi::PyTypeObject,
        game: impl FnOnce() -> Game,
    ) -> PyResult<Object<'py>> {
        threads::park_at_exit();
        // SAFETY: the object has the layout and is zeroed. The collector, which may see it from
        // now on, looks at `dict` alone.
        unsafe {
            let object = Bound::from_owned_ptr_or_err(py, ffi::PyType_GenericAlloc(class, 0))?;
            let state = &raw mut (*object.as_ptr().cast::<Layout>()).state;
            state.write(RefCell::new(State { game: game(), draft: None }));
            Ok(object)
        }
    }

    /// A board of the same class with another game, and a shallow copy of any attributes.
    #[inline(always)]
    pub(crate) fn sibling(&self, game: impl FnOnce() -> Game) -> PyResult<Object<'py>> {
        // SAFETY: this board's class derives from the root type.
        let sibling = unsafe { Board::allocate(self.py(), self.0.get_type_ptr(), game)? };
        let own_class = |slot: &PyOnceLock<Class>| {
            slot.get(self.py())
                .is_some_and(|known| known.class.as_ptr() == self.0.get_type_ptr().cast())
        };
        // SAFETY: the object has the layout.
        if unsafe { !(*self.layout()).dict.is_null() } || !CLASSES.iter().any(own_class) {
            self.copy_attributes(&sibling)?;
        }
        Ok(sibling)
    }

    #[cold]
    fn copy_attributes(&self, target: &Object) -> PyResult<()> {
        let name = intern!(self.py(), "__dict__");
        target.getattr(name)?.cast::<PyDict>()?.update(self.0.getattr(name)?.cast()?)?;
        let size = self.0.get_type().getattr(intern!(self.py(), "__basicsize__"))?;
        let has_slots = size.extract::<usize>()? > size_of::<Layout>();
        if has_slots {
            self.0.call_method1(intern!(self.py(), "_copy_slots_to"), (target,))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub(crate) fn as_any(&self) -> &Object<'py> {
        &self.0
    }

    #[inline(always)]
    fn layout(&self) -> *mut Layout {
        self.0.as_ptr().cast()
    }

    #[inline(always)]
    fn cell(&self) -> &RefCell<State> {
        // SAFETY: the state is written when the object is made, and the GIL keeps other threads out.
        unsafe { &(*self.layout()).state }
    }

    /// Exchanges the `Move` that is kept for `pop`.
    #[inline(always)]
    pub(super) fn swap_capture(
        &self,
        mv: Option<Bound<'py, PyMove>>,
    ) -> Option<Bound<'py, PyMove>> {
        // SAFETY: the field is null or owns a reference to a `PyMove`.
        unsafe {
            let held = ptr::replace(
                &raw mut (*self.layout()).latest_capture,
                mv.map_or(null_mut(), Bound::into_ptr),
            );
            Bound::from_owned_ptr_or_opt(self.py(), held).map(|held| held.cast_into_unchecked())
        }
    }

    /// The state, valid or not.
    #[inline(always)]
    pub(super) fn state(&self) -> PyResult<RefMut<'_, State>> {
        self.cell().try_borrow_mut().map_err(|_| in_use())
    }

    /// The game, unless the board has been left invalid.
    #[inline(always)]
    pub(crate) fn game(&self) -> PyResult<Ref<'_, Game>> {
        let state = self.cell().try_borrow().map_err(|_| in_use())?;
        state.check()?;
        Ok(Ref::map(state, |state| &state.game))
    }

    /// The same, to be changed.
    #[inline(always)]
    pub(crate) fn game_mut(&self) -> PyResult<RefMut<'_, Game>> {
        let state = self.state()?;
        state.check()?;
        Ok(RefMut::map(state, |state| &mut state.game))
    }

    /// The position, unless the board has been left invalid.
    #[inline(always)]
    pub(crate) fn position(&self) -> PyResult<Position> {
        Ok(*self.game()?.position())
    }
}

#[cold]
fn in_use() -> PyErr {
    PyRuntimeError::new_err("the board is in use")
}

impl<'py> FromPyObject<'_, 'py> for Board<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Board<'py>> {
        threads::park_at_exit();
        // SAFETY: both pointers are to live objects.
        let is_board = |root: &Py<PyType>| unsafe {
            ffi::PyObject_TypeCheck(object.as_ptr(), root.as_ptr().cast()) != 0
        };
        match ROOT.get(object.py()).is_some_and(is_board) {
            true => Ok(Board(object.to_owned())),
            false => Err(type_error("a board", &object)),
        }
    }
}

unsafe extern "C" fn new(
    class: *mut ffi::PyTypeObject,
    _: *mut ffi::PyObject,
    _: *mut ffi::PyObject,
) -> *mut ffi::PyObject {
    // SAFETY: CPython calls this with the GIL, and with a subtype of the root type.
    unsafe {
        slots::guard(|py| {
            let (start, _) = start_of(&PyType::from_borrowed_type_ptr(py, class))?;
            Board::allocate(py, class, || start.into())
        })
    }
}

unsafe extern "C" fn deallocate(object: *mut ffi::PyObject) {
    // SAFETY: this is the protocol for a collected heap type with a dict and weak references.
    unsafe {
        let (layout, class) = (object.cast::<Layout>(), ffi::Py_TYPE(object));
        ffi::PyObject_GC_UnTrack(object.cast());
        if !(*layout).weak_references.is_null() {
            ffi::PyObject_ClearWeakRefs(object);
        }
        clear(object);
        ffi::Py_XDECREF((*layout).latest_capture);
        ptr::drop_in_place(&raw mut (*layout).state);
        ffi::PyObject_GC_Del(object.cast());
        ffi::Py_DECREF(class.cast());
    }
}

unsafe extern "C" fn traverse(
    object: *mut ffi::PyObject,
    visit: ffi::visitproc,
    context: *mut c_void,
) -> c_int {
    // SAFETY: the collector passes a live board.
    let held = unsafe { [(*object.cast::<Layout>()).dict, ffi::Py_TYPE(object).cast()] };
    // SAFETY: what the board holds is alive.
    let mut results =
        held.into_iter().filter(|held| !held.is_null()).map(|held| unsafe { visit(held, context) });
    results.find(|&result| result != 0).unwrap_or(0)
}

unsafe extern "C" fn clear(object: *mut ffi::PyObject) -> c_int {
    // SAFETY: the collector passes a live board.
    unsafe { ffi::Py_CLEAR(&raw mut (*object.cast::<Layout>()).dict) };
    0
}

fn slot(slot: c_int, pointer: *const ()) -> ffi::PyType_Slot {
    ffi::PyType_Slot { slot, pfunc: pointer.cast_mut().cast() }
}

/// Makes a type with the layout of a board.
fn make_type<'py>(
    py: Python<'py>,
    name: &'static CStr,
    base: *mut ffi::PyObject,
    mut slots: Vec<ffi::PyType_Slot>,
) -> PyResult<Bound<'py, PyType>> {
    slots.extend([
        slot(ffi::Py_tp_dealloc, deallocate as _),
        slot(ffi::Py_tp_traverse, traverse as _),
        slot(ffi::Py_tp_clear, clear as _),
        slot(0, ptr::null()),
    ]);
    let mut spec = ffi::PyType_Spec {
        name: name.as_ptr(),
        basicsize: size_of::<Layout>() as c_int,
        itemsize: 0,
        flags: (ffi::Py_TPFLAGS_DEFAULT | ffi::Py_TPFLAGS_BASETYPE | ffi::Py_TPFLAGS_HAVE_GC) as _,
        slots: slots.as_mut_ptr(),
    };
    // SAFETY: the slots fit the layout, and all that they point to lives for ever.
    Ok(unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyType_FromSpecWithBases(&mut spec, base)) }?
        .cast_into()?)
}

/// Makes the class of a variant, with its own first mover or else White to start. A class statement would do, but its
/// instances are freed by a slower route, which doubles the cost of `copy`.
#[pyfunction]
fn board_class<'py>(
    base: &Bound<'py, PyType>,
    variant: &str,
    white_starts: bool,
) -> PyResult<Bound<'py, PyType>> {
    let py = base.py();
    let mut start = damier_core::Setup::of(&Position::new(variant_from(variant)?));
    start.turn = if white_starts { Color::White } else { start.turn };
    let start = start.check().map_err(crate::convert::value_error)?;
    let is_board =
        ROOT.get(py).is_some_and(|root| base.is_subclass(root.bind(py)).unwrap_or(false));
    let free = CLASSES.iter().find(|slot| slot.get(py).is_none()).filter(|_| is_board);
    let free =
        free.ok_or_else(|| PyTypeError::new_err("the package's board classes are made once"))?;
    let class = make_type(py, c"draughts.Board", base.as_ptr(), Vec::new())?;
    free.get_or_init(py, || Class { class: class.clone().unbind(), start });
    Ok(class)
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let offset = |name: &'static CStr, offset: usize| ffi::PyMemberDef {
        name: name.as_ptr(),
        type_code: ffi::Py_T_PYSSIZET,
        offset: offset as isize,
        flags: ffi::Py_READONLY,
        doc: ptr::null(),
    };
    let members = vec![
        offset(c"__dictoffset__", offset_of!(Layout, dict)),
        offset(c"__weaklistoffset__", offset_of!(Layout, weak_references)),
        ffi::PyMemberDef::default(),
    ];
    let slots = vec![
        slot(ffi::Py_tp_new, new as _),
        slot(ffi::Py_tp_members, members.leak().as_ptr().cast()),
        slot(ffi::Py_tp_methods, slots::methods().leak().as_ptr().cast()),
        slot(ffi::Py_tp_getset, slots::properties().leak().as_ptr().cast()),
    ];
    let root = make_type(module.py(), c"draughts._native.Board", null_mut(), slots)?;
    module.add("Board", ROOT.get_or_init(module.py(), || root.unbind()))?;
    module.add_function(wrap_pyfunction!(board_class, module)?)
}

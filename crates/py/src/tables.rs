//! Endgame tables, for `draughts.tables` and the engines.

use std::{path::PathBuf, sync::Arc};

use damier_core::{Move, Position};
use damier_tables::{BuiltIn, Prober, Tables, Value};
use pyo3::prelude::*;

use crate::{
    array,
    board::Board,
    convert::{Object, value_error, variant_from},
    learning::games_of,
    moves,
};

/// The endgame tables of a variant in a folder.
#[pyclass(module = "draughts._native", name = "Tables", frozen)]
pub(crate) struct PyTables(pub(crate) Arc<Tables>);

#[pymethods]
impl PyTables {
    #[new]
    fn new(folder: PathBuf, variant: &str) -> PyResult<PyTables> {
        Tables::open(&folder, variant_from(variant)?).map(PyTables).map_err(value_error)
    }
}

/// Looks in the files, if there are any, and then among the built-in endings.
struct Lookup(Option<Prober>);

impl Lookup {
    fn new(tables: Option<&PyTables>) -> Lookup {
        Lookup(tables.map(|tables| Prober::new(tables.0.clone())))
    }

    fn value(&mut self, position: &Position) -> Option<Value> {
        (self.0.as_mut().and_then(|prober| prober.probe(position)))
            .or_else(|| Value::if_ended(position))
            .or_else(|| BuiltIn::of(position.variant())?.probe(position, &mut 0))
    }

    fn best_move(&mut self, position: &Position) -> Option<Move> {
        self.value(position)?;
        let moves = position.legal_moves();
        let merit = |&mv: &Move| {
            let mut after = *position;
            after.play_unchecked(mv);
            Some((self.value(&after)?.before().merit(), mv))
        };
        moves.iter().filter_map(merit).max_by_key(|&(merit, _)| merit).map(|(_, mv)| mv)
    }

    fn check(self) -> PyResult<()> {
        self.0
            .and_then(|mut prober| prober.take_error())
            .map_or(Ok(()), |why| Err(value_error(why)))
    }
}

/// For each board 1, 0, -1 or NaN, and the plies to the end or -1.
#[pyfunction]
fn probe<'py>(
    boards: &Object<'py>,
    variant: &str,
    tables: Option<&PyTables>,
) -> PyResult<(Object<'py>, Object<'py>)> {
    let (py, games) = (boards.py(), games_of(boards, variant_from(variant)?)?);
    let mut lookup = Lookup::new(tables);
    let values: Vec<_> =
        py.detach(|| games.iter().map(|game| lookup.value(game.position())).collect());
    lookup.check()?;
    let result =
        |value: &Option<Value>| value.map_or(f32::NAN, |value| value.merit().signum() as f32);
    let plies = |value: &Option<Value>| value.and_then(Value::plies).map_or(-1, i64::from);
    Ok((
        array::collect(py, values.iter().map(result))?,
        array::collect(py, values.iter().map(plies))?,
    ))
}

/// The quickest win, else a draw, else the slowest loss.
#[pyfunction]
fn table_move<'py>(board: Board<'py>, tables: Option<&PyTables>) -> PyResult<Option<Object<'py>>> {
    let (position, mut lookup) = (board.position()?, Lookup::new(tables));
    let best = lookup.best_move(&position);
    lookup.check()?;
    best.map(|mv| moves::object(board.py(), &position, mv)).transpose()
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyTables>()?;
    module.add_function(wrap_pyfunction!(probe, module)?)?;
    module.add_function(wrap_pyfunction!(table_move, module)?)
}

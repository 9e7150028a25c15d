//! `draughts.Move`.

use damier_core::{
    Illegality, Move, MoveError, Position, Square, Variant,
    geometry::MAX_BITS,
    notation::{self, Style},
    raw::RawMove,
    route,
};
use pyo3::{
    prelude::*,
    sync::PyOnceLock,
    types::{PyTuple, PyType},
};

use crate::{
    convert::{Object, figure, index_of, integer, square_at, type_error, value_error},
    threads,
};

/// A move as Python lists it, with squares counted from 0.
#[derive(Clone, Default)]
pub(crate) struct Parts {
    pub(crate) squares: Vec<i64>,
    pub(crate) captured: Vec<i64>,
    pub(crate) entities: Vec<i64>,
    pub(crate) promotion: bool,
}

enum Data {
    /// A generated move. A capture keeps the position that its route is found in.
    Legal(Move, Option<Position>),
    Built(Box<Parts>),
}

/// A move, with its squares counted from 0. It cannot be changed.
///
/// Two moves are equal when their ends and their captured squares are. A move that is built by
/// hand from its two ends alone equals every move with those ends.
#[pyclass(name = "Move", module = "draughts.move", frozen)]
pub(crate) struct PyMove(Data);

fn indices(squares: &[Square]) -> Vec<i64> {
    squares.iter().map(|&square| index_of(square) as i64).collect()
}

fn integers(sequence: Option<&Object>) -> PyResult<Vec<i64>> {
    threads::park_at_exit();
    sequence.map_or(Ok(Vec::new()), |items| items.try_iter()?.map(|item| integer(&item?)).collect())
}

fn sorted(mut numbers: Vec<i64>) -> Vec<i64> {
    numbers.sort_unstable();
    numbers
}

/// The object for a legal move. Each plain move has one object, made when it is first needed, so
/// that a list of legal moves is a list of references.
#[inline]
pub(crate) fn object<'py>(py: Python<'py>, position: &Position, mv: Move) -> PyResult<Object<'py>> {
    type Steps = Box<[PyOnceLock<Py<PyMove>>]>;
    static STEPS: [PyOnceLock<Steps>; Variant::ALL.len()] = [const { PyOnceLock::new() }; _];
    if mv.is_capture() {
        return Ok(Bound::new(py, PyMove(Data::Legal(mv, Some(*position))))?.into_any());
    }
    let steps = STEPS[position.variant() as usize]
        .get_or_init(py, || (0..2 * MAX_BITS * MAX_BITS).map(|_| PyOnceLock::new()).collect());
    let slot = (usize::from(mv.crowns()) * MAX_BITS + usize::from(mv.origin_index())) * MAX_BITS
        + usize::from(mv.destination_index());
    let shared = steps[slot].get_or_try_init(py, || Py::new(py, PyMove(Data::Legal(mv, None))))?;
    Ok(shared.bind(py).clone().into_any())
}

impl PyMove {
    #[inline]
    pub(crate) fn from_object<'a>(object: &'a Object) -> PyResult<&'a PyMove> {
        Ok(object.cast_exact::<PyMove>().map_err(|_| type_error("a Move", object))?.get())
    }

    pub(crate) fn parts(&self) -> Parts {
        match &self.0 {
            Data::Built(parts) => (**parts).clone(),
            Data::Legal(mv, None) => Parts {
                squares: indices(&[mv.from(), mv.to()]),
                promotion: mv.crowns(),
                ..Parts::default()
            },
            Data::Legal(mv, Some(position)) => {
                let route = route::of(position, *mv);
                let entities =
                    route.captures.iter().map(|&square| figure(position.piece_at(square)).into());
                Parts {
                    squares: indices(&route.squares),
                    captured: indices(&route.captures),
                    entities: entities.collect(),
                    promotion: mv.crowns(),
                }
            }
        }
    }

    #[inline]
    pub(crate) fn ends(&self) -> (i64, i64) {
        match &self.0 {
            Data::Legal(mv, _) => (index_of(mv.from()) as i64, index_of(mv.to()) as i64),
            Data::Built(parts) => (parts.squares[0], parts.squares[parts.squares.len() - 1]),
        }
    }

    /// The move of a position that this one stands for. It is not known to be legal.
    #[inline]
    pub(crate) fn in_position(&self, position: &Position) -> PyResult<Move> {
        match &self.0 {
            Data::Legal(mv, _) => Ok(*mv),
            Data::Built(parts) => resolve(position, parts),
        }
    }

    /// The capture that this is, if it was generated in that very position.
    #[inline]
    pub(crate) fn capture_in(&self, position: &Position) -> Option<Move> {
        match &self.0 {
            Data::Legal(mv, Some(own)) if own == position => Some(*mv),
            _ => None,
        }
    }

    /// Whether a capture can also be made along these squares.
    fn has_route(&self, path: &[i64]) -> bool {
        let Data::Legal(mv, Some(position)) = &self.0 else { return false };
        let squares: Option<Vec<_>> =
            path.iter().map(|&index| square_at(position.variant(), index)).collect();
        squares.and_then(|squares| route::follow(position, &squares)) == Some(*mv)
    }
}

fn resolve(position: &Position, parts: &Parts) -> PyResult<Move> {
    let variant = position.variant();
    let on_board = |&index: &i64| {
        let last = variant.square_count() - 1;
        square_at(variant, index).ok_or_else(|| {
            value_error(format!("square index {index} is off the board: use 0 to {last}"))
        })
    };
    let squares = parts.squares.iter().map(on_board).collect::<PyResult<Vec<_>>>()?;
    let text = Style::NUMERIC.path(variant, &squares, !parts.captured.is_empty());
    if parts.captured.is_empty() {
        return notation::resolve(position, &squares, &text)
            .map_err(|error| numeric(position, error));
    }
    let captured: Option<Vec<_>> =
        parts.captured.iter().map(|&index| square_at(variant, index)).collect();
    let legal = position.legal_moves();
    let among = |moves: &[Move]| {
        let (&from, &to) = squares.first().zip(squares.last())?;
        notation::by_ends(position, moves, from, to, Some(captured.as_ref()?))
    };
    // Two routes can differ in nothing but whether the man is crowned on the way.
    let by_route = route::follow(position, &squares).filter(|mv| legal.contains(mv));
    among(by_route.as_slice()).or_else(|| among(&legal)).ok_or_else(|| {
        let error = notation::resolve(position, &squares, &text).err();
        numeric(
            position,
            error.unwrap_or_else(|| notation::illegal(position, &text, Illegality::Unreachable)),
        )
    })
}

/// A refusal as a `ValueError`, with its moves by number as `str(move)` gives them.
#[cold]
pub(crate) fn numeric(position: &Position, mut error: MoveError) -> PyErr {
    if let MoveError::Illegal { legal: texts, .. } | MoveError::Ambiguous { routes: texts, .. } =
        &mut error
    {
        let dash_captures = Style::usual(position.variant()).capture_sign == '-'
            && position.legal_moves().iter().any(|mv| mv.is_capture());
        for text in texts {
            if let Ok(squares) = notation::read_squares(position.variant(), text) {
                let is_capture = dash_captures || !text.contains('-');
                *text = Style::NUMERIC.path(position.variant(), &squares, is_capture);
            }
        }
    }
    value_error(error)
}

#[pymethods]
impl PyMove {
    #[new]
    #[pyo3(signature = (visited_squares, captured_list=None, captured_entities=None, is_promotion=false))]
    fn new(
        visited_squares: &Object,
        captured_list: Option<&Object>,
        captured_entities: Option<&Object>,
        is_promotion: bool,
    ) -> PyResult<PyMove> {
        let squares = integers(Some(visited_squares))?;
        if squares.len() < 2 {
            return Err(value_error("a move visits at least two squares: its start and its end"));
        }
        let (captured, entities) = (integers(captured_list)?, integers(captured_entities)?);
        Ok(PyMove(Data::Built(Box::new(Parts {
            squares,
            captured,
            entities,
            promotion: is_promotion,
        }))))
    }

    /// The start and each landing square.
    #[getter]
    fn square_list(&self) -> Vec<i64> {
        self.parts().squares
    }

    /// The captured squares, in the order jumped.
    #[getter]
    fn captured_list(&self) -> Vec<i64> {
        match self.0 {
            Data::Legal(_, None) => Vec::new(),
            _ => self.parts().captured,
        }
    }

    /// The `Figure` value of each captured piece.
    #[getter]
    fn captured_entities(&self) -> Vec<i64> {
        self.parts().entities
    }

    /// Whether the move crowns a man.
    #[getter]
    fn is_promotion(&self) -> bool {
        match &self.0 {
            Data::Legal(mv, _) => mv.crowns(),
            Data::Built(parts) => parts.promotion,
        }
    }

    /// The element of `legal_moves` that a text such as `31-27` or `32x23x14` names.
    #[classmethod]
    fn from_uci<'py>(
        _class: &Bound<'py, PyType>,
        r#move: &str,
        legal_moves: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        threads::park_at_exit();
        let moves = legal_moves.try_iter()?.collect::<PyResult<Vec<_>>>()?;
        let variant = match moves.first().map(PyMove::from_object).transpose()? {
            Some(PyMove(Data::Legal(mv, _))) => mv.made_for(),
            // Moves that were built by hand may be of any board.
            _ => Variant::ALL
                .iter()
                .copied()
                .max_by_key(|any| any.square_count())
                .unwrap_or_default(),
        };
        let path = indices(&notation::read_squares(variant, r#move).map_err(value_error)?);
        let (mut all, mut fitting) = (Vec::new(), Vec::new());
        for candidate in moves {
            let mv = PyMove::from_object(&candidate)?;
            if mv.square_list() == path || mv.has_route(&path) {
                return Ok(candidate);
            }
            all.push(mv.__str__());
            if path[..] == <[i64; 2]>::from(mv.ends()) {
                fitting.push((mv.__str__(), candidate));
            }
        }
        let (routes, mut fitting): (Vec<_>, Vec<_>) = fitting.into_iter().unzip();
        match (fitting.pop(), r#move.trim()) {
            (Some(only), _) if fitting.is_empty() => Ok(only),
            (Some(_), text) => {
                Err(value_error(format!("{text} is ambiguous: write one of {}", routes.join(", "))))
            }
            (None, text) => {
                Err(value_error(format!("{text} is not legal\n  legal moves: {}", all.join(", "))))
            }
        }
    }

    fn __str__(&self) -> String {
        let parts = self.parts();
        let numbers: Vec<_> =
            parts.squares.iter().map(|index| index.saturating_add(1).to_string()).collect();
        numbers.join(if parts.captured.is_empty() { "-" } else { "x" })
    }

    fn __repr__(&self) -> String {
        format!("Move: {}", self.__str__().replace(['-', 'x'], "->"))
    }

    fn __len__(&self) -> usize {
        1 + match &self.0 {
            Data::Legal(mv, _) => mv.captures().len(),
            Data::Built(parts) => parts.captured.len(),
        }
    }

    fn __hash__(&self) -> i64 {
        let (from, to) = self.ends();
        from.wrapping_mul(67).wrapping_add(to)
    }

    fn __eq__(&self, other: &PyMove) -> bool {
        if self.ends() != other.ends() {
            return false;
        }
        let (own, theirs) = (self.parts(), other.parts());
        let knows_captures = |mv: &PyMove, parts: &Parts| {
            matches!(mv.0, Data::Legal(..)) || !parts.captured.is_empty()
        };
        if knows_captures(self, &own) && knows_captures(other, &theirs) {
            return sorted(own.captured) == sorted(theirs.captured);
        }
        let within = |short: &[i64], long: &[i64]| {
            let mut rest = long.iter();
            short.iter().all(|square| rest.any(|other| other == square))
        };
        within(&own.squares, &theirs.squares)
            || within(&theirs.squares, &own.squares)
            || self.has_route(&theirs.squares)
            || other.has_route(&own.squares)
    }

    fn __add__(&self, other: &PyMove) -> PyResult<PyMove> {
        if self.ends().1 != other.ends().0 {
            return Err(value_error(format!(
                "{} does not start where {} ends",
                other.__str__(),
                self.__str__()
            )));
        }
        let (mut joined, next) = (self.parts(), other.parts());
        joined.squares.extend(&next.squares[1..]);
        joined.captured.extend(next.captured);
        joined.entities.extend(next.entities);
        joined.promotion |= next.promotion;
        Ok(PyMove(Data::Built(Box::new(joined))))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Parts { squares, captured, entities, promotion } = self.parts();
        (py.get_type::<PyMove>(), (squares, captured, entities, promotion)).into_pyobject(py)
    }

    fn __copy__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __deepcopy__<'py>(this: Bound<'py, Self>, _memo: &Object) -> Bound<'py, Self> {
        this
    }
}

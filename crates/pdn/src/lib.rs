//! Game files in Portable Draughts Notation, version 3.0.
//!
//! A file is decoded ([`Decoded`]), cut into games and parsed without any rules, and each game is
//! then replayed. The reader is lenient and says so: all that a strict one would reject gets a
//! warning or an error with its line.
//!
//! This crate is internal to Damier and may change in any release.

pub mod collection;
mod decode;
mod guess;
mod lex;
mod parse;
mod reader;
mod record;
mod replay;
mod setup;
pub mod tags;
mod tree;
mod write;

pub use self::{
    decode::{Decoded, Encoding, parse_encoding},
    reader::{Options, Reader},
    record::{GameResult, Item, Note, Record, Written},
    tree::{Annotations, EditError, Node, NodeId, Step, Tree},
    write::{
        write_commented_game, write_fen_tag, write_game, write_moves, write_record, write_tag,
    },
};

//! The spellings that are forgiven in what others write. A stored verdict has only one.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};

use super::documents::{Vote, Votes};
use super::text::{Entries, Text};
use super::words::{Basis, Verdict};
use crate::json::shape::objects;

objects! {
    struct CastVote {
        #[serde(deserialize_with = "Verdict::as_cast")]
        verdict: Verdict,
        disagree_basis: Option<Basis>,
        explanation: Text,
    }
}

impl From<CastVote> for Vote {
    fn from(vote: CastVote) -> Self {
        Self {
            verdict: vote.verdict,
            disagree_basis: vote.disagree_basis,
            explanation: vote.explanation,
        }
    }
}

pub fn votes<'de, D: Deserializer<'de>>(parser: D) -> Result<Votes, D::Error> {
    Ok(Entries::<CastVote>::deserialize(parser)?.map(Vote::from))
}

pub fn votes_by_finding<'de, D: Deserializer<'de>>(parser: D) -> Result<Entries<Votes>, D::Error> {
    let cast = Entries::<Entries<CastVote>>::deserialize(parser)?;
    Ok(cast.map(|votes| votes.map(Vote::from)))
}

/// Reads `2` or `2.0`: JSON Schema calls both integers, and many programs write the second.
pub fn whole<'de, D: Deserializer<'de>>(parser: D) -> Result<usize, D::Error> {
    parser.deserialize_any(WholeVisitor)
}

pub fn whole_or_null<'de, D: Deserializer<'de>>(parser: D) -> Result<Option<usize>, D::Error> {
    #[derive(serde::Deserialize)]
    struct Whole(#[serde(deserialize_with = "whole")] usize);

    Ok(Option::deserialize(parser)?.map(|Whole(number)| number))
}

struct WholeVisitor;

impl Visitor<'_> for WholeVisitor {
    type Value = usize;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a whole number")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<usize, E> {
        number.try_into().map_err(E::custom)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<usize, E> {
        match number as u32 {
            exact if f64::from(exact) == number => self.visit_u64(exact.into()),
            _ => Err(E::invalid_value(Unexpected::Float(number), &self)),
        }
    }
}

//! The closed vocabularies of the documents.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::{Serialize, Serializer};

/// Declares enums that are JSON strings.
macro_rules! words {
    ($($(#[$meta:meta])* $name:ident {
        $($variant:ident = $word:literal),+ $(,)?
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant),+
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }

            pub fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.serialize_str(self.word())
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
                parser.deserialize_str(Word(Self::WORDS, Self::from_word))
            }
        }
    )*};
}

words! {
    Audience { Analysis = "analysis", ReportWriter = "report-writer" }

    Mode { FullReanalysis = "full-reanalysis", Lightweight = "lightweight" }

    Action { Dispatch = "dispatch", Finalize = "finalize" }

    /// Why no further round is planned.
    Stop {
        QueueEmpty = "queue-empty",
        SingleAnalyser = "single-analyser",
        AllNonResult = "all-reverify-non-result",
        MaxRounds = "max-rounds",
    }

    Skip { NoItems = "no-items" }

    Status { Completed = "completed", Timeout = "timeout", Error = "error", NotRun = "not-run" }

    /// A verdict as it is stored.
    Verdict {
        Agree = "agree",
        Disagree = "disagree",
        Supplement = "supplement",
        VerificationError = "verification-error",
    }

    Basis { CounterEvidence = "counter-evidence", BurdenNotMet = "burden-not-met" }

    Class {
        FullConsensus = "full-consensus",
        PartialConsensus = "partial-consensus",
        Contested = "contested",
        WorkerUnique = "worker-unique",
    }

    /// The row of the classification table that decided a finding.
    Resolution {
        CoDerived = "co-derived",
        Refuted = "refuted",
        Agreed = "agreed",
        Rejected = "rejected",
        Majority = "majority",
        Split = "split",
        Unverified = "unverified",
    }

    Source { Critic = "critic" }

    /// What became of a critic's gap.
    GapStatus {
        Merged = "merged",
        Duplicate = "duplicate",
        Rejected = "rejected",
        Unverified = "unverified",
    }
}

impl Verdict {
    /// Reads a verdict as workers write it: in any letter case, or by its alias.
    pub fn as_cast<'de, D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_str(Word(Self::WORDS, |word: &str| {
            Self::from_word(word).or_else(|| match word.to_ascii_lowercase().as_str() {
                "unverifiable" => Some(Self::VerificationError),
                lower => Self::from_word(lower),
            })
        }))
    }
}

struct Word<F>(&'static [&'static str], F);

impl<T, F: Fn(&str) -> Option<T>> Visitor<'_> for Word<F> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "one of {}", self.0.join(", "))
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<T, E> {
        self.1(word).ok_or_else(|| E::invalid_value(de::Unexpected::Str(word), &self))
    }
}

//! The convergence reducer, through its public interface.

mod critic;
mod foreign;
mod groups;
mod replay;
mod rounds;
mod scenarios;
mod support;

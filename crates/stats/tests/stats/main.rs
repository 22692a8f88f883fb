#![cfg(test)]

mod fit;
mod pacer;
mod sprt;

#![cfg(test)]

mod fit;
mod pacer;
mod pairing;
mod sprt;

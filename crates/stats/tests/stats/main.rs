#![cfg(test)]

mod fit;
mod pacer;

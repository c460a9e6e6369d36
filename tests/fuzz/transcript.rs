#![no_main]

mod host;

use host::agent::Transcript;
use host::*;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut transcript = agent::claude::transcript::Reader::new(file, 0);
    while transcript.advance().unwrap() {}
    let read = transcript.progress();
    assert!(read.turn_start <= read.position && read.position <= file.len() as u64);
});

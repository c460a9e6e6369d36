#![no_main]

mod host;

use host::*;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let saved = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&saved, file).unwrap();
    for mut transcript in agent::ALL.iter().filter_map(|agent| agent.read_transcript(saved.path(), 0).ok()) {
        while transcript.advance().unwrap() {}
        let read = transcript.progress();
        assert!(read.turn_start <= read.position && read.position <= file.len() as u64);
    }
});

#![no_main]

mod host;

use daybook_guest::scrubber::Guest;
use host::*;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut text = text.to_string();
    private::strip(&mut text);
    // A key on a line of its own is masked, whatever stands around it and wherever the cut falls.
    let key = "Zq7".repeat(12);
    let middle = text.floor_char_boundary(text.len() / 2);
    let text = format!("{}\nghp_{key}\n{}", &text[..middle], &text[middle..]);
    let has_key_twice = base::text::printable(&text).matches("Zq7").count() > 12;
    for limit in [usize::MAX, text.len() - 20] {
        let excerpt = mask::Excerpt::new(base::text::printable(&text), limit);
        let findings = scrubber::Scrubber::scan(vec![excerpt.to_scan().into()]).unwrap().remove(0);
        let findings = findings.into_iter().map(|found| {
            let range = found.start as usize..found.end as usize;
            assert!(excerpt.to_scan().get(range.clone()).is_some());
            domain::component::Finding { range, label: found.label }
        });
        assert!(!excerpt.masked(findings.collect()).contains("Zq7Zq7") || has_key_twice);
    }
});

#![no_main]

mod host;

use host::*;

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    let Ok(Some(event)) = agent::DEFAULT.read_hook(&mut &*payload, 0) else { return };
    assert!(event.session.len() <= 128);
    if let Some(call) = event.sighting.as_ref().and_then(|it| domain::call::Call::of(&it.content.0)) {
        agent::own::is_own_call(&call);
        shell::read(call.command());
    }
    let reply = agent::Reply { result: Some("digest".into()), ..Default::default() };
    if let Some(output) = agent::DEFAULT.shape_reply(&event.envelope, reply) {
        serde_json::from_str::<serde_json::Value>(&output).unwrap();
    }
});

#![no_main]

mod host;

use host::*;

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    let agent = agent::ALL[payload.len() % agent::ALL.len()];
    let Ok(Some(event)) = agent.read_hook(&mut &*payload, 0) else { return };
    assert!(event.session.len() <= 128);
    for call in event.sightings.iter().filter_map(|it| domain::call::Call::of(&it.content.0)) {
        agent::own::is_own_call(&call);
        shell::read(call.command());
    }
    let reply = agent::Reply { result: Some("digest".into()), ..Default::default() };
    if let Some(output) = agent.shape_reply(&event.envelope, reply) {
        serde_json::from_str::<serde_json::Value>(&output).unwrap();
    }
});

//! Templates: the engine never crashes, a body is JSON within the limit, and a refusal points into the source.

use hookwell::domain::shaping::template::{MAX_OUTPUT_BYTES, Template, TemplateError};

use super::{data_and_program, is_json, plain};

pub fn check(input: &str) {
    let (data, source) = data_and_program(input);
    let envelope = format!(r#"{{"id":"evt_1","type":"order.paid","livemode":true,"data":{{"object":{data}}}}}"#);
    let render = |source| Template::parse(source)?.render(&envelope);

    match render(source) {
        Ok(body) => assert!(body.len() <= MAX_OUTPUT_BYTES && is_json(&body), "{body}"),
        Err(TemplateError::At { line, column, reason }) => {
            let line = source.split('\n').nth(line - 1).expect("the line is in the source");
            assert!((1..=line.chars().count() + 1).contains(&column) && !reason.is_empty());
        }
        Err(error) => assert!(!matches!(error, TemplateError::Crashed)),
    }

    let echo = render("{{ data.object }}").unwrap();
    assert!(plain(data).is_none_or(|data| plain(&echo) == Some(data)), "{echo}");
}

//! What users, publishers and receivers write stays text, whether it is stored, typed into a form or put in an address.

use reqwest::Method;

use super::{
    client::{Page, value},
    scene::{MARKUP, MARKUP_EMAIL, Scene, encoded},
};

const TEXT_FIELDS: &str = "main form[method=post] :is(textarea, input[type=text], input[type=email])";

#[track_caller]
fn assert_inert(page: &Page) {
    assert!(page.status < 500, "{} gave {}", page.asked, page.status);
    let is_html = page.header("content-type").is_some_and(|kind| kind.starts_with("text/html"));
    assert!(!is_html || page.select("x-stray, [data-stray]").is_empty(), "{} lets markup through", page.asked);
}

#[tokio::test]
async fn stored_markup_is_shown_as_text_on_every_page() {
    let scene = Scene::new().await;
    let in_json = serde_json::to_string(MARKUP).unwrap();
    for stop in scene.pages() {
        let page = scene.owner.get(&stop.address).await;
        assert_inert(&page);
        let (place, expected) = match stop.route.as_str() {
            "/settings/users" => ("#users", MARKUP_EMAIL),
            "/settings/tenants" | "/settings/keys" | "/settings/audit" | "/settings/alerts" => ("table", MARKUP),
            "T/endpoints" | "T/events" | "T/catalog" => ("table", MARKUP),
            "T/endpoints/{id}" | "T/erase" => ("h1", MARKUP),
            "T/deliveries/{id}" => ("#attempts", MARKUP),
            "T/events/{id}" | "T/catalog/events/{type}" | "T/catalog/versions/{version}" => ("pre", in_json.as_str()),
            _ => continue,
        };
        assert!(page.words(place).contains(expected), "{} shows {:?}", page.asked, page.words(place));
    }
}

#[tokio::test]
async fn markup_in_an_address_stays_text() {
    let scene = Scene::new().await;
    let markup = encoded(MARKUP);
    for stop in scene.pages() {
        let page = scene.owner.get(&stop.address).await;
        let path = stop.address.split('?').next().unwrap();
        let names = page.attributes("main [name]:not([type=checkbox], [name^=_])", "name");
        for name in names.iter().map(String::as_str).chain(["q", "cursor"]).collect::<std::collections::BTreeSet<_>>() {
            assert_inert(&scene.owner.get(&format!("{path}?{name}={markup}")).await);
        }
        assert_inert(&scene.owner.get(&format!("{path}/{markup}")).await);
    }
}

#[tokio::test]
async fn a_refused_form_keeps_all_that_was_typed_as_text() {
    let scene = Scene::new().await;
    // Too long for any name, and no URL, type, email or JSON.
    let typed = MARKUP.repeat(40);
    let mut forms = 0;
    for stop in scene.pages().filter(|stop| stop.is_for_a_change) {
        let form = scene.owner.open(&stop.address).await;
        let names = form.attributes(TEXT_FIELDS, "name");
        if names.is_empty() {
            continue;
        }
        let fields = form.filled(&names.iter().map(|name| (name.as_str(), typed.as_str())).collect::<Vec<_>>());
        let page = scene.owner.send(Method::POST, &stop.address, &fields).await.has_status(400);
        assert_inert(&page);
        assert!(!page.words("[role=alert]").is_empty(), "{} does not say why", page.asked);
        assert!(
            page.select(TEXT_FIELDS).into_iter().all(|field| value(field).as_ref() == Some(&typed)),
            "{}",
            page.asked
        );
        let again = page.filled(&[]);
        let lost: Vec<_> = fields.iter().filter(|field| field.0 != "_once" && !again.contains(field)).collect();
        assert!(lost.is_empty(), "{} lost {lost:?}", page.asked);
        forms += 1;
    }
    assert!(forms >= 15, "only {forms} forms were found");
}

#[tokio::test]
async fn markup_in_the_message_after_a_change_stays_text() {
    let scene = Scene::new().await;
    let role = scene.pages().find(|stop| stop.route.ends_with("/role")).unwrap();
    let next = scene.owner.submit(&role.address, &[("role", "admin")]).await.location();
    let page = scene.owner.open(&next).await;
    assert_inert(&page);
    assert!(page.words("[role=status]").contains(MARKUP_EMAIL));
    assert_eq!(scene.owner.open(&next).await.words("[role=status]"), "", "a message is shown once");
}

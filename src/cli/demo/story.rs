//! What happens in the demo: who the tenants are, what they subscribe to, and what is published.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use rand::seq::IndexedRandom;

use super::receivers::{Receivers, Temper};
use crate::{
    app::App,
    cli::say,
    crypto::digest::random_token,
    domain::{
        access::{Caller, Role},
        api_key::{ApiKeyInput, Scope},
        catalog::file::CatalogImport,
        delivery::{DeliveryQuery, Status},
        endpoint::{Endpoint, EndpointInput},
        error::Result,
        event::NewEvent,
        input,
        tenant::TenantInput,
        time::{HOUR, Time},
    },
    ops::{
        Permit, TenantPermit, catalog::import, deliveries, endpoints, keys, permit::Need, publish, stats, tenants,
        users,
    },
};

struct Customer {
    id: &'static str,
    name: &'static str,
    profile: &'static str,
    catalog: &'static str,
}

const SALON: Customer = Customer {
    id: "default",
    name: "Lumen Salons",
    profile: "nerova",
    catalog: include_str!("../../../examples/nerova-catalog.json"),
};

const SHOP: Customer = Customer {
    id: "northwind",
    name: "Northwind Supply",
    profile: "neltava",
    catalog: include_str!("../../../examples/neltava-catalog.json"),
};

impl Customer {
    fn catalog(&self) -> Result<CatalogImport> {
        input::parse(self.catalog)
    }

    /// Events of its live types, with their samples as data.
    fn events(&self, count: usize) -> Result<Vec<NewEvent>> {
        let declared = self.catalog()?.events.into_iter().map(|entry| entry.0);
        let live = declared.filter(|entry| entry.live != Some(Some(false)));
        let samples: Vec<_> = live.filter_map(|entry| Some(NewEvent::new(&entry.name?, entry.sample??))).collect();
        let tagged = |event: &NewEvent| NewEvent {
            tags: vec![format!("order:{}", rand::random_range(1200..1260))],
            ..event.clone()
        };
        Ok((0..count).filter_map(|_| samples.choose(&mut rand::rng()).map(tagged)).collect())
    }
}

pub struct Story {
    app: App,
    operator: Arc<Caller>,
}

impl Story {
    pub fn new(app: &App) -> Self {
        Self { app: app.clone(), operator: Arc::new(Caller::operator()) }
    }

    fn permit<N: Need>(&self) -> Result<Permit<N>> {
        Permit::for_instance(&self.app, self.operator.clone())
    }

    async fn permit_for<N: Need>(&self, customer: &Customer) -> Result<TenantPermit<N>> {
        Permit::for_tenant(&self.app, self.operator.clone(), customer.id).await
    }

    async fn subscribe(
        &self,
        customer: &Customer,
        receivers: &Receivers,
        temper: Temper,
        description: &str,
        filters: &[&str],
    ) -> anyhow::Result<Endpoint> {
        let input = EndpointInput {
            url: receivers.url(temper)?,
            event_filters: filters.iter().map(ToString::to_string).collect(),
            description: Some(description.to_owned()),
            secret: Some(receivers.secret.expose().to_owned()),
            profile: Some(Some(customer.profile.to_owned())),
            // Seconds rather than hours, so that there is something to watch.
            retry_delays_seconds: (temper != Temper::Healthy).then(|| Some(vec![2, 3, 5])),
            ..EndpointInput::default()
        };
        Ok(endpoints::create(&self.permit_for(customer).await?, input).await?)
    }

    async fn publish(&self, customer: &Customer, count: usize) -> Result<()> {
        publish::publish_batch(&self.permit_for(customer).await?, customer.events(count)?).await.map(drop)
    }

    /// Moves the manual clock up to `end`. Traffic follows the time of day, and one receiver breaks near the end.
    pub async fn play_history(&self, receivers: &Receivers, end: Time) -> anyhow::Result<()> {
        for customer in [&SALON, &SHOP] {
            import::put(&self.permit()?, customer.catalog()?).await?;
            let tenant = TenantInput { display_name: Some(Some(customer.name.to_owned())), ..TenantInput::default() };
            tenants::put(&self.permit()?, customer.id.to_owned(), tenant).await?;
        }
        self.subscribe(&SALON, receivers, Temper::Healthy, "Data warehouse", &["*"]).await?;
        self.subscribe(&SALON, receivers, Temper::Buggy, "CRM sync", &["booking.*", "escalation.*", "tenant.*"])
            .await?;
        self.subscribe(&SHOP, receivers, Temper::Flaky, "Review queue", &["decision.*"]).await?;

        let clock = &self.app.clock;
        while clock.now() < end {
            if clock.now() > end - 3 * HOUR {
                receivers.deploy_a_bug();
            }
            let busyness = 14_usize.saturating_sub((clock.now().hour() % 24).abs_diff(14) as usize);
            self.publish(&SALON, 3 + busyness + rand::random_range(0..5)).await?;
            self.publish(&SHOP, 1 + busyness / 2 + rand::random_range(0..3)).await?;
            // Ten seconds see the whole schedule through.
            for seconds in [2, 3, 5, rand::random_range(1500..2100)] {
                self.wait_until_sent().await?;
                clock.advance(Duration::from_secs(seconds));
            }
        }
        Ok(())
    }

    async fn wait_until_sent(&self) -> anyhow::Result<()> {
        let wait = async {
            while stats::gauges(&self.permit()?).await?.oldest_due_at.is_some() {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
            Ok(())
        };
        tokio::time::timeout(Duration::from_secs(30), wait).await.context("the demo's deliveries are not going out")?
    }

    /// Prints how to get in.
    pub async fn introduce(&self) -> anyhow::Result<()> {
        let input = ApiKeyInput { name: "Demo".to_owned(), scopes: vec![Scope::Admin], ..ApiKeyInput::default() };
        let (email, password) = ("demo@example.com", &random_token("")[..12]);
        users::create(&self.permit()?, email, Role::Owner, password).await?;
        say(format_args!("\n  Console   {}", self.app.config.link("/console")));
        say(format_args!("  Email     {email}\n  Password  {password}"));
        say(format_args!("  API key   {}", keys::create(&self.permit()?, input).await?.key));
        Ok(())
    }

    /// Publishes a little every few seconds, for as long as the demo runs, and tells how the dead endpoint fares.
    pub async fn play_live(&self, receivers: &Receivers) -> anyhow::Result<()> {
        let down = self.subscribe(&SALON, receivers, Temper::Down, "Billing service", &["*"]).await?.id;
        let reader = self.permit_for(&SALON).await?;
        let mut told = String::new();
        for second in 0_u64.. {
            match second % 6 {
                0 => self.publish(&SALON, 1).await?,
                3 => self.publish(&SHOP, 1).await?,
                _ => {}
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
            // Whoever is watching may have deleted it.
            let Ok(endpoint) = endpoints::get(&reader, down).await else { continue };
            let query =
                DeliveryQuery { endpoint_id: Some(down.to_string()), limit: Some(250), ..DeliveryQuery::default() };
            let Some(first) = deliveries::list(&reader, query).await?.items.pop() else { continue };
            let (Some(cause), made, most) = (first.cause, first.attempt_count, first.max_attempts) else { continue };
            let fate = match (first.status, endpoint.paused_reason) {
                (Status::DeadLettered, Some(reason)) => format!("dead-lettered, and the endpoint is paused ({reason})"),
                (status, _) => status.to_string(),
            };
            let news =
                format!("down     {}  {:<26} {cause}, {made} of {most}: {fate}", first.event_id, first.event_type);
            if news != told {
                say(&news);
                told = news;
            }
        }
        Ok(())
    }
}

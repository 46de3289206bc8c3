use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use gamewarden_engine::{
    Caller, Engine, Identity, Scope, Seat,
    activity::{Filter, Row},
    approvals::Pending,
};
use gamewarden_op::{Choice, Code, Error, Request, Result, Service, Services};
use serde_json::Value;
use tokio::task::JoinHandle;

use crate::game::{CATALOGUE, Shared};

pub struct Rig {
    pub home: tempfile::TempDir,
    pub engine: Arc<Engine>,
    pub world: Shared,
    pub alerts: Arc<AtomicUsize>,
}

pub fn scope() -> Scope {
    Scope { toolsets: vec!["game".into()], ..Scope::default() }
}

impl Rig {
    pub fn new(policy: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let engine = Arc::new(Engine::new(home.path(), &CATALOGUE));
        let rig = Self { home, engine, world: Shared::default(), alerts: Arc::default() };
        rig.set_policy(policy);
        rig
    }

    /// As after the hub is killed.
    pub fn restart(&mut self) {
        self.engine = Arc::new(Engine::new(self.home.path(), &CATALOGUE));
    }

    pub fn set_policy(&self, text: impl AsRef<[u8]>) {
        std::fs::write(self.engine.policy.path(), text).unwrap();
    }

    pub fn policy_text(&self) -> String {
        std::fs::read_to_string(self.engine.policy.path()).unwrap()
    }

    pub fn seat(&self, name: &str, scope: Scope) -> Seat {
        let mut services = Services::default();
        services.add(Ok(self.world.clone()));
        let alerts = self.alerts.clone();
        let caller = Caller {
            identity: Arc::new(Identity { name: name.into(), secrets: vec!["hunter2".into()], ..Identity::default() }),
            scope,
            services: Arc::new(services),
            patient: false,
            is_person: false,
            oversees_jobs: name == "terminal",
            recipe: name.into(),
            vouch: Box::new(|| Box::pin(async { true })),
            places: vec![("game", (name == "elsewhere").to_string())],
            client_meant: Box::new(|| Box::pin(async { Ok(String::new()) })),
            alert: Box::new(move |_| _ = alerts.fetch_add(1, Ordering::Relaxed)),
        };
        Seat { engine: self.engine.clone(), caller: Arc::new(caller) }
    }

    /// Starts a call, and lets it get as far as it can.
    pub async fn start(&self, caller: &str, tool: &str, arguments: Value) -> JoinHandle<Result<Value>> {
        let handle = tokio::spawn(call(self.seat(caller, scope()), tool.to_owned(), arguments));
        settle().await;
        handle
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        call(self.seat("ann", scope()), tool.to_owned(), arguments).await
    }

    /// The error of a call that must be denied.
    pub async fn denial(&self, tool: &str, arguments: Value) -> String {
        let error = self.call(tool, arguments).await.unwrap_err();
        assert_eq!(error.code, Code::Denied, "{error}");
        error.to_string()
    }

    pub async fn listed(&self, scope: Scope) -> Vec<String> {
        self.seat("ann", scope).list().await.into_iter().map(|it| it.name).collect()
    }

    #[track_caller]
    pub fn only_request(&self) -> Pending {
        let mut requests = self.engine.desk().requests;
        assert_eq!(requests.len(), 1);
        requests.remove(0)
    }

    #[track_caller]
    pub fn answer(&self, choice: Choice) {
        self.engine.answer(&self.only_request().id, choice, "a test").unwrap();
    }

    pub fn done(&self) -> usize {
        self.world.lock().done.len()
    }

    pub async fn log(&self) -> Vec<Row> {
        self.engine.activity.query(Filter::default()).await.unwrap()
    }
}

pub async fn call(seat: Seat, tool: String, arguments: Value) -> Result<Value> {
    let answer = seat.call(Request::new(&tool, serde_json::from_value(arguments).unwrap()), None).await?;
    Ok(serde_json::from_str(answer.json.get()).unwrap())
}

/// The paused clock moves only once every task is idle.
pub async fn settle() {
    tokio::time::sleep(Duration::from_millis(1)).await;
}

#[track_caller]
pub fn awaited_id(error: Error) -> String {
    assert_eq!(error.code, Code::AwaitingApproval, "{error}");
    error.approval.unwrap().id
}

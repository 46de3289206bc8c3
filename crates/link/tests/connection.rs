use std::{sync::Arc, time::Duration};

use gamewarden_link::{Client, Connection, Handler, Incoming, MESSAGE_LIMIT};
use gamewarden_op::{Code, Error, Progress, ProgressSink, Result};
use serde_json::value::RawValue;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream},
    sync::{Mutex, mpsc},
};

/// `hold` keeps a lock until it is cancelled; `pass` needs that lock.
#[derive(Default)]
struct Gate(Mutex<()>);

impl Handler for Gate {
    async fn handle(&self, Incoming { method, params, progress, .. }: Incoming) -> Result<Box<RawValue>> {
        match method.as_str() {
            "hold" => {
                let _held = self.0.lock().await;
                progress(Progress { message: "holding".into() });
                std::future::pending().await
            }
            "pass" => drop(self.0.lock().await),
            "echo" => {}
            _ => return Err(Error::new(Code::NotFound, "No.").hint("Try echo.")),
        }
        Ok(RawValue::from_string(params).unwrap())
    }
}

fn served() -> (DuplexStream, tokio::task::JoinHandle<()>) {
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    (ours, tokio::spawn(async move { Connection::default().run(theirs, &Gate::default()).await }))
}

#[tokio::test]
async fn a_slow_request_reports_progress_blocks_no_other_and_is_cancelled_when_dropped() {
    let client = Client::new(served().0);
    let (sender, mut reports) = mpsc::unbounded_channel();
    let sink: ProgressSink = Arc::new(move |progress| sender.send(progress.message).unwrap());
    tokio::select! {
        _ = client.request::<()>("hold", &(), Some(sink)) => panic!("hold never answers"),
        echoed = async {
            assert_eq!(reports.recv().await.unwrap(), "holding");
            client.request::<String>("echo", &"a\nb", None).await
        } => assert_eq!(echoed.unwrap().unwrap(), "a\nb"),
    }
    let passed = tokio::time::timeout(Duration::from_secs(20), client.request::<u8>("pass", &1, None)).await;
    assert_eq!(passed.unwrap().unwrap().unwrap(), 1);
}

#[tokio::test]
async fn errors_arrive_whole_and_a_dead_server_is_a_lost_request() {
    let (stream, server) = served();
    let client = Client::new(stream);
    let error = client.request::<()>("other", &(), None).await.unwrap().unwrap_err();
    assert_eq!(error, Error::new(Code::NotFound, "No.").hint("Try echo."));
    server.abort();
    assert!(client.request::<()>("hold", &(), None).await.is_err());
}

#[tokio::test]
async fn an_oversized_message_is_refused_at_either_end() {
    let large = "x".repeat(MESSAGE_LIMIT + 1);
    let refused = Client::new(served().0).request::<String>("echo", &large, None).await.unwrap().unwrap_err();
    assert!(refused.message.contains("16 MiB"));

    let (mut stream, _) = served();
    stream.write_all(large.as_bytes()).await.unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await.unwrap();
    assert!(reply.contains("16 MiB"), "{reply}");
}

#[tokio::test]
async fn both_ends_ask_at_once_through_a_narrow_stream() {
    let (left, right) = tokio::io::duplex(64);
    let askers = [left, right].map(|stream| {
        let connection = Connection::default();
        let asker = connection.asker();
        tokio::spawn(async move { connection.run(stream, &Gate::default()).await });
        asker
    });
    let text = "x".repeat(2_000);
    let echoes = (0..200).map(|n| askers[n % 2].request::<String>("echo", &text, None));
    let echoes = tokio::time::timeout(Duration::from_secs(60), futures_util::future::join_all(echoes)).await.unwrap();
    assert!(echoes.into_iter().all(|echo| echo.unwrap().unwrap() == text));
}

//! The Socket.IO events that a client uses.

use futures_util::FutureExt;
use serde_json::{Value, json};
use socketioxide::{
    SocketIo,
    extract::{AckSender, Data, SocketRef},
    layer::SocketIoLayer,
};

use crate::{Fate, Server, State, documents, http::session_cookie};

pub const SIGNED_IN: &str = "signed in";

pub fn layer(server: &Server) -> (SocketIoLayer, SocketIo) {
    let path = format!("{}/socket.io", server.options.prefix);
    let (layer, io) = SocketIo::builder().req_path(path).max_buffer_size(10_000).build_layer();
    let server = server.clone();
    io.ns("/", async move |socket: SocketRef| connect(&server, &socket));
    (layer, io)
}

fn connect(server: &Server, socket: &SocketRef) {
    let request = socket.req_parts();
    let session = match server.options.build {
        (14.., _) => session_cookie(&request.headers),
        _ => request.uri.query().and_then(|query| query.split('&').find_map(|pair| pair.strip_prefix("session="))),
    };
    let Some(user) = session.and_then(|session| server.state.lock().sessions.get(session).cloned()) else {
        _ = socket.emit("session", &Value::Null);
        return;
    };
    let shared = server.state.clone();
    socket.on("getJoinData", async move |ack: AckSender| _ = ack.send(&json!({"users": shared.lock().world["users"]})));
    if let Some(user) = user.clone() {
        socket.join(SIGNED_IN);
        let (shared, (generation, build)) = (server.state.clone(), server.options.build);
        socket.on("world", async move |ack: AckSender| {
            let (mut world, delay) = {
                let mut state = shared.lock();
                state.downloads += 1;
                (state.world.clone(), state.world_delay)
            };
            (world["userId"], world["release"]) =
                (user.as_str().into(), json!({"generation": generation, "build": build}));
            tokio::time::sleep(delay).await;
            _ = ack.send(&world);
        });
        let shared = server.state.clone();
        socket.on("modifyDocument", async move |socket: SocketRef, Data(request): Data<Value>, ack: AckSender| {
            modify(&mut shared.lock(), &socket, request, ack);
        });
    }
    _ = socket.emit("session", &json!({"sessionId": session, "userId": user}));
}

fn modify(state: &mut State, socket: &SocketRef, request: Value, ack: AckSender) {
    if request["action"] == "get" {
        let operation = &request["operation"];
        state.pack_downloads +=
            usize::from(operation["pack"].is_string() && operation["index"] != true && operation["query"] == json!({}));
        _ = ack.send(&documents::modify(state, &request));
        return;
    }
    let fate = std::mem::take(&mut state.next_write);
    let reply = match fate {
        Fate::Refused | Fate::Dropped { applied: false } => json!({"error": {"message": "User lacks permission"}}),
        _ => documents::modify(state, &request),
    };
    state.writes.push(request);
    if reply["error"].is_null() {
        socket.to(SIGNED_IN).emit("modifyDocument", &reply).now_or_never();
    }
    match fate {
        Fate::Answered | Fate::Refused => _ = ack.send(&reply),
        Fate::Unanswered => {}
        Fate::Dropped { .. } => _ = socket.clone().disconnect(),
    }
}

//! The Socket.IO events that a reading client uses.

use serde_json::{Value, json};
use socketioxide::{
    SocketIo,
    extract::{AckSender, Data, SocketRef},
    layer::SocketIoLayer,
};

use crate::{Server, State, http::session_cookie};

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
        socket.on("modifyDocument", async move |Data(request): Data<Value>, ack: AckSender| {
            _ = ack.send(&get(&shared.lock(), &request));
        });
    }
    _ = socket.emit("session", &json!({"sessionId": session, "userId": user}));
}

fn get(state: &State, request: &Value) -> Value {
    let operation = &request["operation"];
    let key = match request["type"].as_str().unwrap_or_default() {
        "JournalEntry" => "journal".into(),
        "ChatMessage" => "messages".into(),
        "RollTable" => "tables".into(),
        other => format!("{}s", other.to_lowercase()),
    };
    let documents = operation["pack"].as_str().map_or(state.world[key].as_array(), |pack| state.packs.get(pack));
    let Some(documents) = documents.filter(|_| request["action"] == "get") else {
        return json!({"error": {"message": "The stand-in only reads"}});
    };
    let query = &operation["query"];
    let is_asked = |id: &Value| query["_id"] == *id || query["_id__in"].as_array().is_some_and(|ids| ids.contains(id));
    json!({"action": "get", "result": documents.iter().filter(|it| is_asked(&it["_id"])).collect::<Vec<_>>()})
}

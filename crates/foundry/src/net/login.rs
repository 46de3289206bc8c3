//! Signs in as a browser does: take a session from the join page, post the password, open the game's socket.

use gamewarden_op::{Code, Error, Json, Result, Stage, text};
use reqwest::{Method, StatusCode, header};
use serde_json::json;

use super::{
    Incoming, Socket,
    http::{Http, unreachable},
};
use crate::Login;

pub async fn log_in(login: &Login) -> Result<Socket> {
    let mut stage = None;
    let outcome = tokio::time::timeout(login.timeout, sign_in(login, &mut stage)).await.unwrap_or_else(|_| {
        let (silent, suspect) = match stage {
            Some(Stage::Socket) => ("The socket of Foundry", "FOUNDRY_SOCKET_PATH and that a proxy passes WebSockets"),
            _ => ("Foundry", "the address and the network"),
        };
        Err(unreachable(format!("{silent} at {} did not answer within {:?}.", login.url, login.timeout))
            .hint(format!("Check {suspect}, or raise FOUNDRY_TIMEOUT.")))
    });
    outcome.map_err(|error| Error { stage: error.stage.or(stage), ..error })
}

/// `stage` follows how far it has come.
async fn sign_in(login: &Login, stage: &mut Option<Stage>) -> Result<Socket> {
    let mut http = Http::new(login).await?;
    let page = http.send(http.request(Method::GET, "/join")).await?;
    let status = page.status();
    let location = page.headers().get(header::LOCATION).and_then(|it| it.to_str().ok()).unwrap_or_default().to_owned();
    let body = http.body(page).await?;
    if body.contains("No Active Game") || ["/setup", "/auth", "/license"].iter().any(|page| location.ends_with(page)) {
        return Err(no_world(login));
    }
    if http.session().is_none() {
        return Err(not_foundry(login, status, &location));
    }
    *stage = Some(Stage::Socket);
    let user_id = if login.user_is_id { login.user.clone() } else { find_user(&mut http).await? };

    *stage = Some(Stage::Login);
    // The server reads `userid` up to 14.365, and `userId` after.
    let form = json!({"action": "join", "userid": user_id, "userId": user_id, "password": login.password.0});
    let request = http.request(Method::POST, "/join").header(header::CONTENT_TYPE, "application/json");
    let response = http.send(request.body(form.to_string())).await?;
    let status = response.status();
    if let Some(refusal) = refusal(login, status, &http.body(response).await?) {
        return Err(refusal);
    }
    *stage = Some(Stage::Socket);
    match Socket::open(&mut http).await? {
        (socket, Some(_)) => Ok(socket),
        (_, None) => Err(unreachable("Foundry took the password, but its socket does not know the session.".into())
            .hint("A proxy in front of Foundry must pass cookies on WebSocket upgrades.")),
    }
}

async fn find_user(http: &mut Http<'_>) -> Result<String> {
    let (mut socket, _) = Socket::open(http).await?;
    let asked = socket.ask(["getJoinData"]).await?;
    let reply = loop {
        match socket.next().await? {
            Incoming::Ack(id, reply) if id == asked => break reply,
            _ => {}
        }
    };
    let reply = reply.json().unwrap_or_default();
    let users = reply.items().first().map_or(&[][..], |data| data.list("users"));
    if users.is_empty() {
        return Err(no_world(http.login));
    }
    let wanted = http.login.user.as_str();
    let only = |test: &dyn Fn(&Json<'_>) -> bool| match users.iter().filter(|user| test(user)).collect::<Vec<_>>()[..] {
        [user] => Some(user.text("_id").to_owned()),
        _ => None,
    };
    // A name comes before an id: sixteen letters can be either.
    let found = only(&|user| user.text("name") == wanted)
        .or_else(|| only(&|user| user.text("name").trim().to_lowercase() == wanted.to_lowercase()))
        .or_else(|| only(&|user| user.text("_id") == wanted));
    found.ok_or_else(|| {
        let names: Vec<_> = users.iter().take(30).map(|user| text::quote(user.text("name"))).collect();
        // Another world may be running for now, so this is tried again like any outage.
        Error::new(
            Code::Unreachable,
            format!("The world that is running has no single user named {}.", text::quote(wanted)),
        )
        .at(Stage::Login)
        .hint(format!("The user (FOUNDRY_USERNAME) must be one of {}. Or launch the right world.", names.join(", ")))
    })
}

fn refusal(login: &Login, status: StatusCode, body: &str) -> Option<Error> {
    let user = text::quote(&login.user);
    let refused = |message: String, hint: &str| Some(Error::new(Code::LoginRefused, message).hint(hint));
    match body {
        _ if body.contains("JOIN.ErrorInvalidPassword") => refused(
            format!("Foundry refused the password of {user}."),
            "It is the user's own, not the administrator's. Correct it with gamewarden setup, or in FOUNDRY_PASSWORD.",
        ),
        _ if body.contains("JOIN.ErrorBanned") => {
            refused(format!("{user} has the role None, which may not join."), "A game master can give the user a role.")
        }
        _ if body.contains("JOIN.ErrorUserDoesNotExist") => Some(
            unreachable(format!("The world that is running has no user {user}."))
                .hint("Correct FOUNDRY_USER_ID, or launch the right world."),
        ),
        _ if body.contains("JOIN.WorldPendingSetup") || body.contains("No Active Game") => Some(no_world(login)),
        _ if status.is_success() || status.is_redirection() => None,
        _ if status == StatusCode::UNAUTHORIZED => {
            refused(format!("Foundry refused the login of {user}."), "Try it in a browser.")
        }
        _ => Some(
            unreachable(format!("{} answered the login with {status}.", login.url))
                .hint("Use the address that a browser uses: Foundry checks the request's origin against its host."),
        ),
    }
}

fn no_world(login: &Login) -> Error {
    unreachable(format!("Foundry at {} has no world running.", login.url))
        .at(Stage::World)
        .hint("Launch the world from Foundry's setup screen.")
}

fn not_foundry(login: &Login, status: StatusCode, location: &str) -> Error {
    let error =
        unreachable(format!("{}/join is not Foundry's login page: it answered {status} with no session.", login.url));
    match location.split('?').next().filter(|to| !to.is_empty()) {
        Some(to) => error.hint(format!("It points to {}. If that is your Foundry, use that address.", text::quote(to))),
        None if status.is_server_error() => {
            error.hint("A proxy answers, but Foundry behind it does not. Start Foundry.")
        }
        None => error.hint("Check the address, with its port and any route prefix, such as https://host/vtt."),
    }
}

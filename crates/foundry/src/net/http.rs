use std::error::Error as _;

use gamewarden_op::{Code, Error, Result, Stage};
use reqwest::{Client, Method, RequestBuilder, Response, header, redirect};

use super::tls;
use crate::Login;

/// No page or refusal that we read is longer.
const LONGEST_BODY: usize = 256 << 10;

/// An HTTP client for one server, with that server's cookies.
pub struct Http<'a> {
    pub login: &'a Login,
    client: Client,
    cookies: indexmap::IndexMap<String, String>,
}

impl<'a> Http<'a> {
    pub async fn new(login: &'a Login) -> Result<Self> {
        let own = login.clone();
        // Reading the system's trust store blocks.
        let built = if login.url.starts_with("https:") {
            tokio::task::spawn_blocking(move || client(&own)).await
        } else {
            Ok(client(&own))
        };
        let client = built.map_err(|error| Error::failed(error.to_string()))??;
        Ok(Self { login, client, cookies: indexmap::IndexMap::new() })
    }

    pub fn session(&self) -> Option<&str> {
        self.cookies.get("session").map(String::as_str)
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = &self.login.url;
        let origin = url.match_indices('/').nth(2).map_or(url.as_str(), |(prefix, _)| &url[..prefix]);
        let request = self.client.request(method, format!("{url}{path}"));
        // 14.369 refuses a login without these.
        let request = request.header(header::ORIGIN, origin).header("Sec-Fetch-Site", "same-origin");
        let cookies: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        if cookies.is_empty() { request } else { request.header(header::COOKIE, cookies.join("; ")) }
    }

    pub async fn send(&mut self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(|error| self.explain(error))?;
        let set = response.headers().get_all(header::SET_COOKIE).iter();
        let pairs = set.filter_map(|value| value.to_str().ok()?.split(';').next()?.split_once('='));
        self.cookies.extend(pairs.map(|(name, value)| (name.trim().into(), value.trim().into())));
        Ok(response)
    }

    pub async fn body(&self, response: Response) -> Result<String> {
        self.body_within(response, LONGEST_BODY).await
    }

    pub async fn body_within(&self, mut response: Response, bytes: usize) -> Result<String> {
        let mut body = Vec::new();
        while body.len() < bytes
            && let Some(chunk) = response.chunk().await.map_err(|error| self.explain(error))?
        {
            body.extend_from_slice(&chunk);
        }
        Ok(String::from_utf8_lossy(&body).into())
    }

    /// reqwest's own message has the URL, which can hold the session id, so only its cause is shown.
    pub fn explain(&self, error: reqwest::Error) -> Error {
        let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let cause = cause.map_or("no answer".into(), ToString::to_string);
        let error = unreachable(format!("Cannot reach Foundry at {}: {cause}.", self.login.url));
        match cause.to_lowercase() {
            text if text.contains("certificate") => error.at(Stage::Tls).hint(
                "The certificate must be current and for this address. If it is self-signed or from a private authority, name that PEM file in FOUNDRY_CA_FILE.",
            ),
            text if text.contains("corrupt message") || text.contains("http version") => {
                error.at(Stage::Tls).hint("Check whether the address should start with http:// or https://.")
            }
            _ => error.hint("Start Foundry and launch the world, or correct the address."),
        }
    }
}

pub fn unreachable(message: String) -> Error {
    Error::new(Code::Unreachable, message)
}

fn client(login: &Login) -> Result<Client> {
    // A redirect or a proxy could take the password somewhere that the user did not name.
    let builder = Client::builder().redirect(redirect::Policy::none()).no_proxy().http1_only();
    let builder = builder.user_agent(concat!("gamewarden/", env!("CARGO_PKG_VERSION")));
    builder
        .tls_backend_preconfigured(tls::config(login).map_err(|error| error.at(Stage::Tls))?)
        .build()
        .map_err(|error| Error::failed(error.to_string()))
}

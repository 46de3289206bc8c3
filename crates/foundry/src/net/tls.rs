//! Whom a connection trusts: the system's authorities, and the certificates that the user named.

use std::sync::Arc;

use gamewarden_op::{Code, Error, Result};
use rustls::{
    ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};
use rustls_platform_verifier::Verifier;

use crate::Login;

pub fn config(login: &Login) -> Result<ClientConfig> {
    let broken = |error: rustls::Error| {
        Error::new(Code::InvalidConfig, format!("Cannot set up TLS: {error}."))
            .hint("Install the system's CA certificates, or name a PEM file in FOUNDRY_CA_FILE.")
    };
    #[allow(deprecated, reason = "the other provider needs more than a C compiler to build on some platforms")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder =
        ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions().map_err(broken)?;
    if !login.url.starts_with("https:") {
        // Reading the system's store would only slow the start.
        return Ok(builder.with_root_certificates(RootCertStore::empty()).with_no_client_auth());
    }
    let named = named_certificates(login)?;
    let system = if named.is_empty() {
        Verifier::new(provider)
    } else {
        Verifier::new_with_extra_roots(named.clone(), provider)
    };
    let system = system.map_err(broken)?;
    Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(Trust { system, named })).with_no_client_auth())
}

fn named_certificates(login: &Login) -> Result<Vec<CertificateDer<'static>>> {
    let mut all = Vec::new();
    for path in &login.ca_files {
        let found = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let found = found
            .map_err(|error| error.to_string())
            .and_then(|it| if it.is_empty() { Err("it has none".into()) } else { Ok(it) });
        all.extend(found.map_err(|why| {
            Error::new(Code::InvalidConfig, format!("Cannot read certificates from {}: {why}.", path.display()))
                .hint("It must be a PEM file.")
        })?);
    }
    Ok(all)
}

/// Also accepts a server that holds the key of a named certificate itself. `openssl req -x509` marks
/// a self-signed certificate as an authority, and as a server's own that would otherwise be refused.
#[derive(Debug)]
struct Trust {
    system: Verifier,
    named: Vec<CertificateDer<'static>>,
}

type Verdict<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        if self.named.iter().any(|named| named == own) {
            return Ok(ServerCertVerified::assertion());
        }
        self.system.verify_server_cert(own, chain, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        self.system.verify_tls12_signature(message, own, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        self.system.verify_tls13_signature(message, own, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.system.supported_verify_schemes()
    }
}

//! HTTPS with a certificate from an authority that is made for the one test.

use std::{io, net::SocketAddr, sync::Arc};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ServerConfig, pki_types::PrivateKeyDer};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

#[derive(Clone, Copy, PartialEq)]
pub enum Signer {
    Authority,
    /// The server presents the authority's own certificate, as after `openssl req -x509`.
    Itself,
}

pub struct Identity {
    pub authority: String,
    acceptor: TlsAcceptor,
}

impl Identity {
    pub fn new(signer: Signer) -> Self {
        Self::generate(signer).expect("certificates can be made")
    }

    fn generate(signer: Signer) -> Result<Self, Box<dyn std::error::Error>> {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "Stand-in authority");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
        let key = KeyPair::generate()?;
        let certificate = CertificateParams::new(["127.0.0.1".into()])?.signed_by(&key, &authority)?;
        let (certificate, key) = match signer {
            Signer::Authority => (certificate.der(), &key),
            Signer::Itself => (authority.der(), authority.key()),
        };
        #[allow(deprecated, reason = "the same provider as the client's")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = (ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth())
        .with_single_cert(vec![certificate.clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
        Ok(Self { authority: authority.pem(), acceptor: Arc::new(config).into() })
    }

    pub fn wrap(&self, listener: TcpListener) -> Listener {
        Listener(listener, self.acceptor.clone())
    }
}

pub struct Listener(TcpListener, TlsAcceptor);

impl axum::serve::Listener for Listener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            if let Ok((plain, address)) = self.0.accept().await
                && let Ok(secured) = self.1.accept(plain).await
            {
                return (secured, address);
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

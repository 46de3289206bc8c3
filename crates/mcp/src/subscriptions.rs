use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream::BoxStream};
use gamewarden_op::{Result, Service};

const AFTER_FAILURE: Duration = Duration::from_secs(1);

/// The URI, each time that its resource changes from now on.
pub async fn changes(service: Arc<dyn Service>, uri: String) -> Result<BoxStream<'static, String>> {
    let first = service.watch(uri.clone(), None).await?;
    let changes = futures_util::stream::unfold(first, move |known| {
        let (service, uri) = (service.clone(), uri.clone());
        async move {
            loop {
                match service.watch(uri.clone(), Some(known.clone())).await {
                    Ok(version) if version != known => return Some((uri, version)),
                    Ok(_) => {}
                    Err(_) => tokio::time::sleep(AFTER_FAILURE).await,
                }
            }
        }
    });
    Ok(changes.boxed())
}

use gamewarden_op::{Answer, Arguments, Code, Error, Listing, Progress, ProgressSink, Result, Service};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListResourcesResult, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
        ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ResourceContents, ServerCapabilities,
        ServerConfig,
    },
    service::RequestContext,
};
use tokio::sync::mpsc;

use crate::{Identity, listing, stdio};

type Request = RequestContext<RoleServer>;

pub struct Handler<S> {
    service: S,
    identity: Identity,
}

impl<S: Service> Handler<S> {
    pub fn new(service: S, identity: Identity) -> Self {
        Self { service, identity }
    }

    /// Makes a call, passing on its progress and the client's cancellation.
    async fn call(&self, name: &str, arguments: Arguments, request: &Request) -> Result<Answer> {
        let token = request.meta.get_progress_token();
        let (reports, mut reported) = mpsc::channel::<Progress>(8);
        let sink = token.is_some().then(|| Box::new(move |progress| _ = reports.try_send(progress)) as ProgressSink);
        let mut call = std::pin::pin!(self.service.call(name, arguments, sink));
        // The protocol wants a number that rises each time.
        let mut count = 0.0;
        loop {
            tokio::select! {
                biased;
                outcome = &mut call => return outcome,
                () = request.ct.cancelled() => return Err(Error::failed("The call was cancelled.")),
                Some(progress) = reported.recv(), if token.is_some() => {
                    count += 1.0;
                    let Some(token) = token.clone() else { continue };
                    let mut notice = ProgressNotificationParam::new(token, count);
                    notice.message = Some(progress.message);
                    _ = request.peer.notify_progress(notice).await;
                }
            }
        }
    }
}

impl<S: Service> ServerHandler for Handler<S> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new(&self.identity.name, &self.identity.version))
            .with_instructions(&self.identity.instructions)
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Request) -> Result<ListToolsResult, ErrorData> {
        let tools = self.service.list().await.into_iter().filter(|it| !it.is_resource()).map(listing::tool);
        Ok(ListToolsResult::with_all_items(tools.collect()).with_cache_scope(CacheScope::Private))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Request,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resources = self.service.list().await.into_iter().filter(Listing::is_resource).map(listing::resource);
        Ok(ListResourcesResult::with_all_items(resources.collect()).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(&self, params: CallToolRequestParams, request: Request) -> Result<CallToolResponse, ErrorData> {
        if Listing::names_resource(&params.name) {
            return Err(ErrorData::invalid_params("That names a resource, not a tool: use resources/read.", None));
        }
        match self.call(&params.name, params.arguments.unwrap_or_default(), &request).await {
            Ok(Answer { json, text }) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
                result.structured_content = Some(stdio::verbatim(json));
                Ok(result.into())
            }
            Err(error) if error.code == Code::UnknownTool => Err(ErrorData::invalid_params(error.to_string(), None)),
            // Text only: clients check structured content against the output schema, errors included.
            Err(error) => Ok(CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into()),
        }
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        request: Request,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let outcome = match Listing::names_resource(&params.uri) {
            true => self.call(&params.uri, Arguments::new(), &request).await,
            false => Err(Error::new(Code::UnknownTool, "A resource's URI looks like foundry://actors.")),
        };
        let answer = outcome.map_err(|error| match error.code {
            Code::UnknownTool => {
                ErrorData::resource_not_found(error.to_string(), Some(serde_json::json!({"uri": params.uri})))
            }
            _ => ErrorData::internal_error(error.to_string(), serde_json::to_value(&error).ok()),
        })?;
        let contents = ResourceContents::text(answer.json.get(), params.uri).with_mime_type(listing::RESOURCE_TYPE);
        Ok(ReadResourceResult::new(vec![contents]).with_cache_scope(CacheScope::Private).into())
    }
}

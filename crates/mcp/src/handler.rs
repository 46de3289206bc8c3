use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, OnceLock},
};

use futures_util::StreamExt;
use gamewarden_op::{
    self as op, Answer, Arguments, Awaited, Code, Error, Listing, Progress, ProgressSink, Result, Service,
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ElicitRequest,
        ElicitRequestParams, GetPromptRequestParams, GetPromptResponse, GetPromptResult, Implementation, InputRequest,
        InputRequiredResult, ListPromptsResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
        ProgressNotificationParam, PromptMessage, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
        ResourceContents, ResourceUpdatedNotificationParam, Role, ServerCapabilities, ServerConfig,
        SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use serde_json::{Value, value::RawValue};
use tokio::{
    sync::{Mutex, mpsc},
    task::JoinSet,
};

use crate::{Identity, elicit, listing, subscriptions};

type Request = RequestContext<RoleServer>;

pub struct Handler {
    service: Arc<dyn Service>,
    identity: Identity,
    /// Makes structured content, in the form that this transport wants.
    structure: fn(Box<RawValue>) -> Value,
    /// Tells a client with a handshake of changes to the lists, for as long as its session lasts.
    notifier: OnceLock<JoinSet<()>>,
    /// The same for each resource that it has subscribed to.
    subscribed: Mutex<HashMap<String, JoinSet<()>>>,
}

impl Handler {
    pub fn new(service: Arc<dyn Service>, identity: Identity, structure: fn(Box<RawValue>) -> Value) -> Self {
        Self { service, identity, structure, notifier: OnceLock::new(), subscribed: Mutex::default() }
    }

    /// Waits on a request while the client shows its form. The dashboard can still answer first.
    async fn call_asking(
        &self,
        call: op::Request,
        id: &str,
        form: ElicitRequestParams,
        request: &Request,
    ) -> Result<Answer> {
        let (service, peer, id) = (self.service.clone(), request.peer.clone(), id.to_owned());
        // The form may stay open for longer than the call waits, and its answer then holds for the retry.
        tokio::spawn(async move {
            if let Some(choice) = peer.create_elicitation(form).await.ok().and_then(elicit::choice) {
                _ = service.reply(id, choice).await;
            }
        });
        self.call(call, request).await
    }

    /// Makes a call, passing on its progress and the client's cancellation.
    async fn call(&self, mut call: op::Request, request: &Request) -> Result<Answer> {
        call.client = request.client_info().map(|client| client.name);
        let token = request.meta.get_progress_token();
        let (reports, mut reported) = mpsc::channel::<Progress>(8);
        let sink = token.is_some().then(|| Arc::new(move |progress| _ = reports.try_send(progress)) as ProgressSink);
        let mut call = self.service.call(call, sink);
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

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_prompts().enable_tools().enable_tool_list_changed();
        ServerConfig::new(tools.enable_resources().enable_resources_list_changed().enable_resources_subscribe().build())
            .with_server_info(Implementation::new(&self.identity.name, &self.identity.version))
            .with_instructions(&self.identity.instructions)
    }

    async fn on_initialized(&self, NotificationContext { peer, .. }: NotificationContext<RoleServer>) {
        self.notifier.get_or_init(|| {
            let mut changes = self.service.list_changes();
            JoinSet::from_iter([async move {
                while changes.next().await.is_some() {
                    _ = peer.notify_tool_list_changed().await;
                    _ = peer.notify_resource_list_changed().await;
                }
            }])
        });
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut streams = vec![self.service.list_changes().map(|()| None).boxed()];
        for uri in context.accepted().resource_subscriptions.iter().flatten().collect::<BTreeSet<_>>() {
            let changes = subscriptions::changes(self.service.clone(), uri.clone()).await;
            streams.push(changes.map_err(|error| resource_error(&error, uri))?.map(Some).boxed());
        }
        let mut changes = std::pin::pin!(futures_util::stream::select_all(streams).take_until(context.cancelled()));
        while let Some(change) = changes.next().await {
            // The sink refuses what the client did not ask for.
            if let Some(uri) = change {
                _ = context.sink().notify_resource_updated(uri).await;
            } else {
                _ = context.sink().notify_tool_list_changed().await;
                _ = context.sink().notify_resource_list_changed().await;
            }
        }
        Ok(())
    }

    async fn subscribe(
        &self,
        SubscribeRequestParams { uri, .. }: SubscribeRequestParams,
        request: Request,
    ) -> Result<(), ErrorData> {
        let changes = subscriptions::changes(self.service.clone(), uri.clone()).await;
        let mut changes = changes.map_err(|error| resource_error(&error, &uri))?;
        let notifying = async move {
            while let Some(uri) = changes.next().await {
                _ = request.peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(uri)).await;
            }
        };
        self.subscribed.lock().await.insert(uri, JoinSet::from_iter([notifying]));
        Ok(())
    }

    async fn unsubscribe(&self, params: UnsubscribeRequestParams, _: Request) -> Result<(), ErrorData> {
        self.subscribed.lock().await.remove(&params.uri);
        Ok(())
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

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Request,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(self.service.prompts().into_iter().map(listing::prompt).collect())
            .with_cache_scope(CacheScope::Private))
    }

    async fn get_prompt(&self, params: GetPromptRequestParams, _: Request) -> Result<GetPromptResponse, ErrorData> {
        let prompt = self.service.prompts().into_iter().find(|it| it.name == params.name);
        let prompt =
            prompt.ok_or_else(|| ErrorData::invalid_params("No prompt has that name. prompts/list has them.", None))?;
        let text = prompt
            .fill(&params.arguments.unwrap_or_default())
            .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)])
            .with_description(prompt.description)
            .into())
    }

    async fn call_tool(&self, params: CallToolRequestParams, request: Request) -> Result<CallToolResponse, ErrorData> {
        if Listing::names_resource(&params.name) {
            return Err(ErrorData::invalid_params("That names a resource, not a tool: use resources/read.", None));
        }
        let call = op::Request::new(&params.name, params.arguments.unwrap_or_default());
        let form_result = params.input_responses.and_then(|mut responses| responses.remove(elicit::KEY));
        let choice = form_result.and_then(|result| elicit::choice(serde_json::from_value(result).ok()?));
        if let (Some(id), Some(choice)) = (&params.request_state, choice) {
            _ = self.service.reply(id.into(), choice).await;
        }
        let has_forms =
            request.client_capabilities().and_then(|it| it.elicitation).is_some_and(|it| it.supports_form());
        let can_elicit = has_forms && params.request_state.is_none();
        let retry = can_elicit.then(|| call.clone());
        let mut outcome = self.call(op::Request { can_elicit, ..call }, &request).await;
        if let (Err(error), Some(retry)) = (&outcome, retry)
            && let Some(Awaited { id, question: Some(question) }) = error.approval.as_deref()
            && let Some(form) = elicit::form(question)
        {
            if request.protocol_version().is_some_and(|version| !version.has_initialize()) {
                let forms = [(elicit::KEY.into(), InputRequest::Elicitation(ElicitRequest::new(form)))];
                return Ok(InputRequiredResult::new(Some(forms.into()), Some(id.clone())).into());
            }
            outcome = Box::pin(self.call_asking(retry, &id.clone(), form, &request)).await;
        }
        match outcome {
            Ok(Answer { json, text, images }) => {
                let images = images.into_iter().map(|image| ContentBlock::image(image.data, image.mime_type));
                let mut result =
                    CallToolResult::success([ContentBlock::text(text)].into_iter().chain(images).collect());
                result.structured_content = Some((self.structure)(json));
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
            true => self.call(op::Request::new(&params.uri, Arguments::new()), &request).await,
            false => Err(Error::new(Code::UnknownTool, "A resource's URI looks like foundry://actors.")),
        };
        let answer = outcome.map_err(|error| resource_error(&error, &params.uri))?;
        let contents = ResourceContents::text(answer.json.get(), params.uri).with_mime_type(listing::RESOURCE_TYPE);
        Ok(ReadResourceResult::new(vec![contents]).with_cache_scope(CacheScope::Private).into())
    }
}

fn resource_error(error: &Error, uri: &str) -> ErrorData {
    match error.code {
        Code::UnknownTool => ErrorData::resource_not_found(error.to_string(), Some(serde_json::json!({"uri": uri}))),
        _ => ErrorData::internal_error(error.to_string(), serde_json::to_value(error).ok()),
    }
}

//! Foundry's own logs, from the REST module or from its log folder, and what its server says of itself.

mod causes;
mod entry;
mod folder;
mod server;

pub use causes::{Group, group};
pub use entry::{Entry, Level, Listed};
use gamewarden_op::{Code, Context, Error, Json, Result, Spec, text};
pub use server::{module_health, status};

use crate::{Table, view::View};

/// What the tools that read a log have in common.
pub const READ: Spec = Spec { capability: "foundry.read", ..Spec::READ };

pub struct Log {
    pub source: &'static str,
    /// Oldest first, and without secrets.
    pub entries: Vec<Entry>,
}

/// Logs name hidden things. They are also wanted most when Foundry is down, and then no role can be checked.
pub async fn require_gm(cx: &Context) -> Result<()> {
    let is_own_view = Table::of(cx)?.settings.as_user.is_none();
    let is_gm = Table::read(cx, |view| Ok(view.is_gm()))
        .await
        .or_else(|error| if is_own_view { Ok(true) } else { Err(error) })?;
    cx.mark_fresh();
    is_gm.then_some(()).ok_or_else(|| {
        Error::denied("Only a game master can see Foundry's diagnostics.").hint("get_health_status is for everyone.")
    })
}

pub async fn read_log(cx: &Context) -> Result<Log> {
    let settings = &Table::of(cx)?.settings;
    let (source, mut entries) = match (server::log(settings).await, settings.log_folder.clone()) {
        (Some(Ok(entries)), _) => ("REST module", entries),
        (Some(Err(error)), None) => return Err(error),
        (failure, Some(path)) => {
            failure.into_iter().filter_map(Result::err).for_each(|error| cx.mark_incomplete(error.message));
            let read = tokio::task::spawn_blocking(move || folder::read(&path))
                .await
                .map_err(|error| Error::failed(error.to_string()))?;
            let (entries, omission) = read?;
            omission.into_iter().for_each(|omission| cx.mark_incomplete(omission));
            ("log folder", entries)
        }
        (None, None) => {
            return Err(Error::new(
                Code::NotConfigured,
                "No source of Foundry's logs is set up, so nothing is known about its errors.",
            )
            .hint("Set FOUNDRY_LOG_DIR to Foundry's Logs folder, or FOUNDRY_API_KEY for the REST module."));
        }
    };
    entries.iter_mut().for_each(|entry| entry.hide_secrets(settings));
    entries.sort_by_key(|entry| entry.time);
    Ok(Log { source, entries })
}

/// What the server holds against its systems and modules, a line for each.
pub fn package_warnings(view: &View<'_>) -> Vec<String> {
    let of = |(id, package): &(_, Json<'_>)| {
        let texts = ["error", "warning"]
            .into_iter()
            .flat_map(|level| package.list(level).iter().map(move |it| (level, it.as_text())));
        texts
            .map(|(level, words)| format!("{id} ({level}): {}", text::clip(&text::one_line(words), 240)))
            .collect::<Vec<_>>()
    };
    view.about().packages.get("packageWarnings").entries().iter().flat_map(of).collect()
}

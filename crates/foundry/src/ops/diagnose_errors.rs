use gamewarden_op::{Budget, Context, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::{
    Table,
    diagnostics::{self, Group, Level, Log},
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Only one category or module, as an answer names them.
    category: Option<String>,
    /// An ISO time.
    since: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    /// `none` when no log could be read.
    source: &'static str,
    summary: String,
    groups: Vec<Group>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    package_warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    connection_problem: Option<String>,
}

pub struct DiagnoseErrors;

impl Operation for DiagnoseErrors {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "diagnose_errors",
        title: "Diagnose Foundry's errors",
        description: "The errors in Foundry's log, grouped by cause and module, each with something to try.",
        command: "diagnose",
        positional: Some("category"),
        ..diagnostics::READ
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let (table, since) = (Table::of(cx)?, Log::since(given(&input.since))?);
        diagnostics::require_gm(cx).await?;
        let (source, summary, groups) = match diagnostics::read_log(cx).await {
            Err(error) => ("none", format!("{} {}", error.message, error.hint.unwrap_or_default()), Vec::new()),
            Ok(Log { source, entries }) => {
                let entries = || entries.iter().filter(|it| it.time >= since);
                let mut groups = diagnostics::group(entries().filter(|it| it.level == Level::Error));
                let errors: usize = groups.iter().map(|it| it.count).sum();
                let mut summary = format!(
                    "Entries read: {}. Errors among them: {errors}. Causes: {}.",
                    entries().count(),
                    groups.len()
                );
                if let Some(wanted) = given(&input.category) {
                    groups.retain(|it| [it.category, &it.module].iter().any(|name| name.eq_ignore_ascii_case(wanted)));
                    summary += &format!(" In that category: {}.", groups.len());
                }
                (source, summary, groups)
            }
        };
        let warnings = table.peek(diagnostics::package_warnings).and_then(Result::ok).unwrap_or_default();
        Ok(Output {
            source,
            summary,
            groups: Budget::new(Budget::TOOL * 2 / 3).take(groups),
            package_warnings: Budget::new(Budget::TOOL / 4).take(warnings),
            connection_problem: table.connection().problem,
        })
    }
}

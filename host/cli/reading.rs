//! Commands that show memory.

use super::output;
use super::scope::Scope;
use crate::brief::fence;
use crate::brief::record::{self, Whole};
use crate::domain::ids::RecordId;
use crate::files::Output;
use crate::search::criteria::Criteria;
use crate::search::{Request, Searcher};
use crate::store::Row;
use anyhow::{Result, ensure};

fn show(scope: &Scope, rows: &[Row], if_none: &str) -> Result<()> {
    if scope.options.json {
        return output::json(&rows);
    }
    if rows.is_empty() {
        scope.report_nothing(if_none);
    }
    output::table(&rows.iter().map(|row| (row, None)).collect::<Vec<_>>(), scope.options.all_projects)
}

pub fn context(scope: &Scope) -> Result<()> {
    ensure!(!scope.options.all_projects, "a session is told about one project\nhint: pass --project");
    let (settings, store) = scope.open()?;
    let place = scope.place(&store)?;
    let in_force = settings.for_project(&place.tree)?;
    in_force.warning.as_deref().map(output::remark);
    let folder = scope.folder(&store)?;
    let context = Output::at(&scope.home, &settings, &folder).briefing(&store, &place, Some(&folder))?;
    let context = context.map(|index| index.text);
    if scope.options.json {
        let context = context.unwrap_or_default();
        return output::json(&serde_json::json!({ "context": context, "tokens": crate::base::text::tokens(&context) }));
    }
    context.map_or_else(
        || {
            output::remark(&format!("The next session in {} would be told nothing.", place.root));
            Ok(())
        },
        output::say,
    )
}

pub fn list(scope: &Scope, limit: usize, criteria: &Criteria) -> Result<()> {
    let (_, store) = scope.open()?;
    let request = Request { limit, ..scope.request(&store, criteria)? };
    let rows: Vec<Row> = Searcher::default()
        .search(&store, &mut scope.checker(&store), &request)?
        .into_iter()
        .map(|hit| hit.row)
        .collect();
    show(
        scope,
        &rows,
        if request.filter.is_narrow() || !request.statuses.is_empty() || limit == 0 {
            "Nothing matches"
        } else {
            "There are no observations"
        },
    )
}

pub fn timeline(scope: &Scope, id: RecordId, before: usize, after: usize) -> Result<()> {
    let (_, store) = scope.open()?;
    let mut rows = store.memories().around(&record::find(&store, id)?.row, before, after)?;
    scope.checker(&store).check_all(&mut rows)?;
    show(scope, &rows, "")
}

pub fn get(scope: &Scope, ids: &[RecordId], with_source: bool) -> Result<()> {
    let (_, store) = scope.open()?;
    let is_for_model = crate::agent::is_models_shell();
    if is_for_model {
        store.activity().note_reading(ids);
    }
    let mut checker = scope.checker(&store);
    let records = ids
        .iter()
        .map(|&id| Whole::load(&store, &mut checker, record::find(&store, id)?, with_source))
        .collect::<Result<Vec<_>>>()?;
    if scope.options.json {
        return output::json(&records);
    }
    let text = records.iter().map(Whole::to_text).collect::<Vec<_>>().join("\n\n");
    output::say(if is_for_model { fence(&text) } else { text })
}

//! The routes for what a session is told: the brief, its lessons and its open steps.

use super::call::Call;
use crate::base::text::{clip, one_line, tokens};
use crate::brief::{Index, briefing, lesson_list, steps};
use crate::control::lessons::{self, NewLesson};
use crate::domain::event::Speaker;
use crate::domain::ids::ProjectId;
use crate::domain::lesson::ClueKind;
use crate::domain::step::StepId;
use crate::files::Output;
use crate::project::Place;
use crate::settings::OnStart;
use anyhow::{Context, Result};
use serde_json::{Value, json};

fn told_at(call: &Call, place: &Place) -> Result<Index> {
    Ok(Output::at(&call.app.home, &call.settings, &place.tree).briefing(&call.store, place, None)?.unwrap_or_default())
}

pub fn preview(call: &mut Call) -> Result<Value> {
    let place = call.place()?.context("project is required")?;
    let context = told_at(call, &place)?.text;
    Ok(
        json!({ "tokens": tokens(&context), "context": context, "has_own_settings": place.tree.join("daybook.toml").exists() }),
    )
}

pub fn whole(call: &mut Call) -> Result<Value> {
    let place = call.place()?.context("project is required")?;
    let told = told_at(call, &place)?;
    let project = call.store.projects().find(&place)?.map_or(ProjectId::UNRECORDED, |project| project.id);
    let mut checker = call.checker();
    let mut lessons = lesson_list::of(&call.store, &mut checker, Some(project), Some(&place))?;
    let mut brief = json!({ "branch": place.branch, "tokens": tokens(&told.text), "context": told.text });
    let in_force = call.settings.for_project(&place.tree)?.settings;
    brief["off"] = json!(match () {
        _ if in_force.on_start == OnStart::Off => Some("`on_start` is off"),
        _ if !briefing::is_told(&in_force, &place) => Some("this folder is not recorded"),
        _ if project == ProjectId::UNRECORDED => Some("no project of this name is known"),
        _ => None,
    });
    brief["lessons"] = json!(lessons);
    for (position, lesson) in lessons.iter().enumerate() {
        brief["lessons"][position]["told"] = told.ids.contains(&lesson.id).into();
    }
    let open = steps::of_project(&call.store, &mut checker, project, &place.branch)?;
    brief["steps"] = json!(open);
    for (position, step) in open.iter().enumerate() {
        let line = one_line(&format!("Open: {}", clip(&step.text, 150)));
        brief["steps"][position]["told"] = told.text.contains(&line).into();
        brief["steps"][position]["tokens"] = tokens(&line).into();
    }
    lessons.retain(|lesson| lesson.active);
    brief["markdown"] = lesson_list::markdown(&lessons).trim_start().into();
    Ok(brief)
}

pub fn lessons(call: &mut Call) -> Result<Value> {
    let place = call.place()?;
    let project = place.as_ref().map(|place| call.store.projects().find(place)).transpose()?;
    let project = project.map(|found| found.map_or(ProjectId::UNRECORDED, |project| project.id));
    Ok(json!(lesson_list::of(&call.store, &mut call.checker(), project, place.as_ref())?))
}

pub fn add_lesson(call: &mut Call) -> Result<Value> {
    let place = call.store.projects().place_called(&call.arguments.text("project").context("project is required")?)?;
    let new = NewLesson {
        kind: lessons::kind_called(&call.arguments.text("kind").unwrap_or("rule".into()))?,
        text: call.arguments.text("text").context("text is required")?,
        job: call.arguments.text("job"),
    };
    let id = lessons::add(&call.app.home, &call.settings, &call.store, place, new)?;
    Ok(json!({ "success": true, "id": id }))
}

pub fn retire(call: &mut Call) -> Result<Value> {
    let learned = lessons::find(&call.store, call.id()?)?;
    lessons::order(&call.app.home, &call.settings, &call.store, &learned, ClueKind::Retire, (Speaker::User, ""))?;
    Ok(json!({ "success": true, "id": learned.id }))
}

fn change_step(call: &mut Call, words: Option<&str>) -> Result<Value> {
    let id = StepId::parse(&call.arguments.text("step").context("step is required")?)?;
    crate::control::steps::change(&call.app.home, &call.settings, &call.store, &id, words)?;
    Ok(json!({ "success": true }))
}

pub fn close_step(call: &mut Call) -> Result<Value> {
    change_step(call, None)
}

pub fn edit_step(call: &mut Call) -> Result<Value> {
    let words = call.arguments.text("text").context("text is required")?;
    change_step(call, Some(&words))
}

//! Reads a schedule tree from isl's YAML form.

use std::str::FromStr;

use super::{Band, Branch, LoopType, Member, Node, ScheduleTree};
use crate::yaml::{self, Fields, Value};
use crate::{Budget, Error, Int, Map, Result, Space, Tuple};

const NODE_KEYS: [&str; 8] = ["schedule", "sequence", "set", "filter", "context", "mark", "extension", "leaf"];

impl ScheduleTree {
    /// Reads a tree in isl's YAML form, in block or flow style.
    pub fn parse(text: &str, budget: &Budget) -> Result<ScheduleTree> {
        ScheduleTree::from_yaml(&yaml::parse(text)?, budget)
    }

    pub(crate) fn from_yaml(value: &Value<'_>, budget: &Budget) -> Result<ScheduleTree> {
        let fields = value.fields(&["domain", "child"])?;
        Ok(ScheduleTree { domain: fields.require("domain")?.union_set(budget)?, root: *child(&fields, 0, budget)? })
    }
}

impl FromStr for ScheduleTree {
    type Err = Error;

    fn from_str(text: &str) -> Result<ScheduleTree> {
        ScheduleTree::parse(text, &Budget::default())
    }
}

/// Throughout this file, `depth` counts the members of the outer bands.
fn child(fields: &Fields<'_, '_>, depth: usize, budget: &Budget) -> Result<Box<Node>> {
    fields.get("child").map_or(Ok(Node::Leaf), |value| node(value, depth, budget)).map(Box::new)
}

fn node(value: &Value<'_>, depth: usize, budget: &Budget) -> Result<Node> {
    let Some(key) = NODE_KEYS.into_iter().find(|key| value.has_key(key)) else {
        if value.string().is_ok_and(|word| word == "leaf") {
            return Ok(Node::Leaf);
        }
        value.fields(&NODE_KEYS)?;
        return Err(value.error("expected a node"));
    };
    let fields = match key {
        "schedule" => value.fields(&["schedule", "permutable", "coincident", "options", "child"])?,
        "sequence" | "set" | "leaf" => value.fields(&[key])?,
        _ => value.fields(&[key, "child"])?,
    };
    let content = fields.require(key)?;
    Ok(match key {
        "schedule" => {
            let band = band(&fields, depth, budget)?;
            let child = child(&fields, depth + band.members.len(), budget)?;
            Node::band(band, *child)
        }
        "sequence" => Node::Sequence(branches(content, depth, budget)?),
        "set" => Node::Set(branches(content, depth, budget)?),
        "filter" => Node::Filter(content.union_set(budget)?, child(&fields, depth, budget)?),
        "mark" => Node::Mark(content.string()?.into(), child(&fields, depth, budget)?),
        "context" => {
            let context = content.set(budget)?;
            if !context.space().is_params() && context.space().n_out() != depth {
                return Err(content.error(format!("a context here needs {depth} dimensions, one for each outer loop")));
            }
            Node::Context(context, child(&fields, depth, budget)?)
        }
        "extension" => {
            let extension = content.union_map(budget)?;
            if extension.maps().iter().any(|map| map.space().n_in() != depth) {
                return Err(content.error(format!("an extension here needs {depth} inputs, one for each outer loop")));
            }
            Node::Extension(extension, child(&fields, depth, budget)?)
        }
        _ => Node::Leaf,
    })
}

fn branches(list: &Value<'_>, depth: usize, budget: &Budget) -> Result<Vec<Branch>> {
    let branch = |item: &Value<'_>| {
        let fields = item.fields(&["filter", "child"])?;
        Ok(Branch { filter: fields.require("filter")?.union_set(budget)?, node: *child(&fields, depth, budget)? })
    };
    list.list()?.iter().map(branch).collect()
}

fn band(fields: &Fields<'_, '_>, depth: usize, budget: &Budget) -> Result<Band> {
    let schedule = fields.require("schedule")?.notation(budget, |parser| parser.multi_union_pw_aff())?;
    let mut band = Band::new(schedule.members.into_iter().map(Member::new).collect());
    band.permutable = fields.get("permutable").map_or(Ok(false), Value::flag)?;
    if let Some(flags) = fields.get("coincident") {
        if flags.list()?.len() != band.members.len() {
            return Err(flags.error(format!("expected {} flags, one for each member", band.members.len())));
        }
        for (member, flag) in band.members.iter_mut().zip(flags.list()?) {
            member.coincident = flag.flag()?;
        }
    }
    if let Some(options) = fields.get("options") {
        for option in options.union_set(budget)?.maps() {
            apply_option(&mut band, option, depth, budget).map_err(|error| match error {
                Error::Invalid(message) => options.error(message),
                other => other,
            })?;
        }
    }
    Ok(band)
}

fn apply_option(band: &mut Band, option: &Map, depth: usize, budget: &Budget) -> Result<()> {
    let Some(tuple) = &option.space().range else { return Ok(()) };
    let parameters = &option.space().params;
    if tuple.name() == Some("isolate") {
        let size = band.members.len();
        if !tuple.as_pair().is_some_and(|(outer, own)| outer.len() == depth && own.len() == size) {
            return Err(Error::invalid(format!("`isolate` here must map {depth} outer loops to the band's {size}")));
        }
        band.isolate = Some(option.clone().with_space(Space::set(parameters.clone(), Tuple::anonymous(depth + size))));
        return Ok(());
    }
    let (isolated, request) = match tuple.as_pair() {
        Some((scope, request)) if scope.name() == Some("isolate") && scope.is_empty() => (true, request),
        _ => (false, tuple),
    };
    let Some((loop_type, _)) =
        LoopType::NAMED.into_iter().find(|(_, name)| request.name() == Some(name) && request.len() == 1)
    else {
        return Err(Error::invalid(
            "unknown band option; expected `atomic[x]`, `separate[x]`, `unroll[x]`, `isolate[[..] -> [..]]` \
             or `[isolate[] -> unroll[x]]`",
        ));
    };
    for (index, member) in band.members.iter_mut().enumerate() {
        if option.fix(parameters.len(), &Int::from(index)).is_empty(budget)? {
            continue;
        }
        let slot = if isolated { &mut member.isolated_loop_type } else { &mut member.loop_type };
        if *slot != LoopType::Default {
            return Err(Error::invalid(format!("member {index} is given two loop types")));
        }
        *slot = loop_type;
    }
    Ok(())
}

//! The nodes and edges of a GraphML file, and the few attributes that matter.

use std::borrow::Cow;
use std::collections::HashMap;
use std::error::Error;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use linkassess_core::runner::Signal;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::texts::{Numbering, Texts};

/// What is wrong, and on which line.
pub type Problem = (String, usize);

#[derive(Default)]
pub struct Contents {
    /// A node may be named by an edge alone.
    pub ids: Numbering,
    pub ends: Vec<[u32; 2]>,
    pub is_directed: Vec<bool>,
    pub by_default_directed: bool,
    /// The name of each declared attribute, and what it is for, by its key.
    pub keys: IndexMap<String, [String; 2], RandomState>,
    /// The wanted attributes of nodes and of edges, by name.
    pub columns: [HashMap<String, Column, RandomState>; 2],
}

#[derive(Default)]
pub struct Column {
    texts: Texts,
    /// The text of each node or edge, as far as the last that has one.
    places: Vec<Option<u32>>,
    default: Option<u32>,
}

impl Column {
    /// The values of so many nodes or edges, and whether all have one; unless the file has none.
    pub fn filled(&self, count: usize) -> Option<(Texts, bool)> {
        let (mut values, mut is_whole) = (Texts::default(), true);
        for number in (self.texts.count() > 0).then_some(0..count)? {
            let place = self.place(number).or(self.default);
            is_whole &= place.is_some();
            values.push(place.map_or(&[], |place| self.texts.get(place)));
        }
        Some((values, is_whole))
    }

    fn place(&self, number: usize) -> Option<u32> {
        self.places.get(number).copied().flatten()
    }

    fn set(&mut self, number: usize, text: &str) {
        self.places.resize(self.places.len().max(number + 1), None);
        self.places[number] = Some(self.texts.push(text.as_bytes()));
    }
}

const OWNERS: [&str; 2] = ["node", "edge"];
const NODE: usize = 0;
const EDGE: usize = 1;

/// An element that has begun and not ended.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Root,
    Graph,
    /// One of `OWNERS`, and its number.
    Owner(usize, usize),
    /// Each with the place of its key.
    Key(usize),
    Data(usize),
    Default,
    /// yEd keeps a node's label within the data of its drawing.
    NodeLabel,
    Other,
}

#[derive(Default)]
struct Parser {
    contents: Contents,
    open: Vec<Open>,
    has_graph: bool,
    /// The keys that data has used without a declaration. They are their own names.
    undeclared: Vec<usize>,
    text: String,
    is_in_data: bool,
}

/// `wanted` names the attributes to keep, of nodes and of edges.
pub fn parse(xml: &str, wanted: [&[String]; 2], signal: &Signal) -> Result<Contents, Problem> {
    let (mut reader, mut parser) = (Reader::from_str(xml), Parser::default());
    parser.contents.columns =
        wanted.map(|names| names.iter().map(|name| (name.clone(), Column::default())).collect());
    while signal.check().is_ok() {
        let problem = match reader.read_event() {
            Ok(Event::Eof) if parser.open.is_empty() => break,
            event => event.map_err(said).and_then(|event| parser.take(event)).err(),
        };
        if let Some(problem) = problem {
            let before = &xml.as_bytes()[..xml.len().min(reader.buffer_position() as usize)];
            return Err((problem, 1 + before.iter().filter(|&&byte| byte == b'\n').count()));
        }
    }
    let Parser { mut contents, undeclared, has_graph, .. } = parser;
    for &place in undeclared.iter().rev() {
        contents.keys.swap_remove_index(place);
    }
    if has_graph { Ok(contents) } else { Err(("the file holds no graph".into(), 1)) }
}

impl Parser {
    fn take(&mut self, event: Event) -> Result<(), String> {
        match event {
            Event::Start(element) => self.start(&element)?,
            Event::End(_) => self.end(),
            Event::Empty(element) => {
                self.start(&element)?;
                self.end();
            }
            Event::Text(text) if self.is_in_data => self.text += &text.xml10_content(),
            Event::CData(text) if self.is_in_data => self.text += &text.xml10_content(),
            Event::GeneralRef(name) if self.is_in_data => {
                self.text += &unescape(&format!("&{};", &*name)).map_err(said)?;
            }
            Event::DocType(rules) if rules.contains("<!ENTITY") => {
                return Err("XML entities are not read".into());
            }
            Event::Eof => return Err("the file ends within an element".into()),
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, element: &BytesStart) -> Result<(), String> {
        let contents = &mut self.contents;
        let opened = match (self.open.last(), element.local_name().into_inner()) {
            (Some(Open::Graph), "edge") => {
                let [source, target, directed] = values(element, ["source", "target", "directed"])?;
                let ends = [contents.node(source, "source")?, contents.node(target, "target")?];
                contents.ends.push(ends);
                let said = directed.map(|directed| matches!(&*directed, "true" | "1"));
                contents.is_directed.push(said.unwrap_or(contents.by_default_directed));
                Open::Owner(EDGE, contents.ends.len() - 1)
            }
            (Some(Open::Graph), "node") => {
                let [id] = values(element, ["id"])?;
                Open::Owner(NODE, contents.node(id, "id")? as usize)
            }
            (None, "graphml") => Open::Root,
            (None, tag) => return Err(format!("this XML file holds <{tag}>, and not GraphML")),
            (_, "hyperedge") => return Err("a hyperedge cannot be read".into()),
            (Some(Open::Root), "graph") if std::mem::replace(&mut self.has_graph, true) => {
                return Err("the file holds more than one graph".into());
            }
            (Some(Open::Root), "graph") => {
                let [edges] = values(element, ["edgedefault"])?;
                contents.by_default_directed = edges.is_some_and(|edges| edges == "directed");
                Open::Graph
            }
            // A group's members are nodes like any other.
            (_, "graph") => Open::Graph,
            (_, "key") => {
                let [id, name, owner] = values(element, ["id", "attr.name", "for"])?;
                let id = id.unwrap_or_default();
                let meaning = [name.unwrap_or(id.clone()), owner.unwrap_or("all".into())];
                Open::Key(contents.keys.insert_full(id.into(), meaning.map(String::from)).0)
            }
            (_, "data") => {
                let [key] = values(element, ["key"])?.map(Option::unwrap_or_default);
                Open::Data(contents.keys.get_index_of(&*key).unwrap_or_else(|| {
                    self.undeclared.push(contents.keys.len());
                    contents.keys.insert_full(key.to_string(), [key.into(), String::new()]).0
                }))
            }
            (_, "default") => Open::Default,
            (_, "NodeLabel") if self.is_in_data => Open::NodeLabel,
            _ => Open::Other,
        };
        if matches!(opened, Open::Data(_) | Open::Default | Open::NodeLabel) {
            self.is_in_data = true;
            self.text.clear();
        }
        self.open.push(opened);
        Ok(())
    }

    fn end(&mut self) {
        let (closed, Contents { keys, columns, .. }) = (self.open.pop(), &mut self.contents);
        match (closed, self.open.last()) {
            (Some(Open::Data(key)), Some(&Open::Owner(owner, number))) => {
                if let Some(column) = columns[owner].get_mut(&keys[key][0]) {
                    column.set(number, &self.text);
                }
            }
            (Some(Open::Default), Some(&Open::Key(key))) => {
                let [name, meant] = &keys[key];
                for (columns, owner) in columns.iter_mut().zip(OWNERS) {
                    if let Some(column) = columns.get_mut(name)
                        && (meant == owner || meant == "all")
                    {
                        column.default = Some(column.texts.push(self.text.as_bytes()));
                    }
                }
            }
            (Some(Open::NodeLabel), _) => {
                let owner = self.open.iter().rfind(|open| matches!(open, Open::Owner(..)));
                if let (Some(&Open::Owner(NODE, node)), Some(labels)) =
                    (owner, columns[NODE].get_mut("label"))
                    && labels.place(node).is_none()
                {
                    labels.set(node, self.text.trim());
                }
            }
            _ => {}
        }
        self.is_in_data &= !matches!(closed, Some(Open::Data(_) | Open::Default));
    }
}

impl Contents {
    fn node(&mut self, id: Option<Cow<str>>, attribute: &str) -> Result<u32, String> {
        let id = id.ok_or_else(|| format!("an element has no '{attribute}'"))?;
        Ok(self.ids.number(id.as_bytes()))
    }
}

/// The attributes with these names.
#[inline(always)]
fn values<'a, const N: usize>(
    element: &'a BytesStart,
    names: [&str; N],
) -> Result<[Option<Cow<'a, str>>; N], String> {
    let mut values = [const { None }; N];
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(said)?;
        if let Some(place) = names.iter().position(|&name| name == attribute.key.into_inner()) {
            let is_plain = attribute.value.bytes().all(|byte| byte > b'&');
            values[place] = Some(match is_plain {
                true => attribute.value,
                false => attribute.normalized_value(XmlVersion::Implicit1_0).map_err(said)?,
            });
        }
    }
    Ok(values)
}

/// An error and its causes.
fn said(error: impl Error) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    Vec::from_iter(causes.map(ToString::to_string)).join(": ")
}

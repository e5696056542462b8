//! A sketch cut down to what a reader can take in: some fifty objects, and a card that stands for the rest of each lane.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::sketch::{Rank, Sketch, Strand};
use super::walk::{Flow, Walk};
use crate::derive::{apply, json_input};
use crate::lineage::Graph;
use crate::model::{Kind, Object};

/// How many objects a slice aims to show, and the fewest and most for one lane.
const BUDGET: usize = 50;
const LANE_SIZES: std::ops::RangeInclusive<usize> = 2..=12;
const OVERVIEW_LANE_SIZES: std::ops::RangeInclusive<usize> = 2..=17;
/// How many lanes a slice aims to have, so that its sources and its pages are in sight together.
const LANES: usize = 8;
/// The most lanes that one chain shows at first, and how many more each expansion shows.
const CHAIN: usize = 5;
/// The depth of the lane into which the far part of a chain is folded.
const FOLDED: u32 = u32::MAX;
/// How many more objects each expansion of a lane shows.
const EXPANSION: usize = 25;

/// What the reader has chosen to see.
#[apply(json_input)]
#[derive(Default)]
pub(crate) struct SliceScope {
    /// Only this side of the object.
    pub flow: Option<Flow>,
    /// Lines pass straight through objects of these kinds.
    pub hidden_kinds: Vec<Kind>,
    /// The key of a lane, once for each time that it was expanded.
    pub expanded: Vec<String>,
}

impl SliceScope {
    pub(super) fn walks(&self, graph: &Graph, focus: Object) -> Vec<Walk> {
        let flows = [Flow::Upstream, Flow::Downstream].into_iter();
        let chosen = flows.filter(|flow| self.flow.is_none_or(|only| only == *flow));
        chosen.map(|flow| Walk::new(graph, focus, flow)).collect()
    }

    fn expansions(&self, key: &str) -> usize {
        self.expanded
            .iter()
            .filter(|expanded| *expanded == key)
            .count()
    }
}

/// The objects around one, or the overview, in lanes from left to right.
pub(super) struct Slice {
    pub focus: Option<Object>,
    pub lanes: Vec<Lane>,
    pub links: Vec<Link>,
}

#[derive(Debug)]
pub(super) struct Lane {
    /// What [`SliceScope::expanded`] calls it.
    pub key: String,
    pub shown: Vec<Object>,
    /// What its "more" card stands for.
    pub more: Vec<Object>,
}

/// A card: one of a lane's shown objects, or its "more" card.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Seat {
    pub lane: usize,
    pub object: Option<Object>,
}

/// From what is depended on to what depends on it, always rightwards.
#[derive(Debug)]
pub(super) struct Link {
    pub from: Seat,
    pub to: Seat,
    /// The query that carries a source column's values to a model column.
    pub through: Option<Seat>,
    pub minor: bool,
    pub certain: bool,
}

impl Slice {
    pub fn cut(graph: &Graph, sketch: &Sketch, scope: &SliceScope) -> Self {
        let mut lanes: BTreeMap<Rank, Vec<usize>> = BTreeMap::new();
        for (spot, &(object, rank)) in sketch.spots.iter().enumerate() {
            if sketch.focus == Some(object)
                || !scope.hidden_kinds.contains(&graph.node(object).kind)
            {
                lanes.entry(rank).or_default().push(spot);
            }
        }
        fold_chains(&mut lanes, scope);
        let sizes = if sketch.focus.is_some() {
            LANE_SIZES
        } else {
            OVERVIEW_LANE_SIZES
        };
        let total = |size: &usize| {
            lanes
                .values()
                .map(|lane| lane.len().min(*size))
                .sum::<usize>()
        };
        let size = sizes
            .clone()
            .rev()
            .find(|size| total(size) <= BUDGET)
            .unwrap_or(*sizes.start());
        let upstream = lanes
            .keys()
            .filter(|rank| rank.flow == Some(Flow::Upstream))
            .count();
        let middle = usize::from(lanes.contains_key(&Rank::default()));

        let mut picker = Picker::new(graph, sketch);
        let mut seats = vec![None; sketch.spots.len()];
        let mut placed = BTreeMap::new();
        // Ranks run outwards from the middle, so each lane is chosen after those that lead to it.
        for (order, (rank, mut spots)) in lanes.into_iter().enumerate() {
            let lane = match rank.flow {
                None => upstream,
                Some(Flow::Upstream) => upstream + middle - 1 - order,
                Some(Flow::Downstream) => order,
            };
            let folded = rank.depth == FOLDED;
            let key = if folded {
                chain_key(rank)
            } else {
                format!("{}.{}", chain_key(rank), rank.depth)
            };
            let room = if folded {
                0
            } else {
                size + EXPANSION * scope.expansions(&key)
            };
            let count = picker.pick(&mut spots, room);
            let objects: Vec<Object> = spots.iter().map(|spot| sketch.spots[*spot].0).collect();
            for (place, spot) in spots.into_iter().enumerate() {
                seats[spot] = Some(Seat {
                    lane,
                    object: (place < count).then_some(objects[place]),
                });
            }
            let (shown, more) = objects.split_at(count);
            placed.insert(
                lane,
                Lane {
                    key,
                    shown: shown.to_vec(),
                    more: more.to_vec(),
                },
            );
        }
        Self {
            focus: sketch.focus,
            lanes: placed.into_values().collect(),
            links: links(sketch, &seats),
        }
    }
}

/// Shortens the chains of measures, columns and queries until the slice has few enough lanes.
fn fold_chains(lanes: &mut BTreeMap<Rank, Vec<usize>>, scope: &SliceScope) {
    let ranks: Vec<Rank> = lanes.keys().copied().collect();
    let chains: Vec<&[Rank]> = ranks
        .chunk_by(|a, b| (a.flow, a.stage) == (b.flow, b.stage))
        .collect();
    let total = |kept: usize| {
        chains
            .iter()
            .map(|chain| chain.len().min(kept + 1))
            .sum::<usize>()
    };
    let kept = (1..=CHAIN)
        .rev()
        .find(|kept| total(*kept) <= LANES)
        .unwrap_or(1);
    for chain in chains {
        let far = chain
            .get(kept + CHAIN * scope.expansions(&chain_key(chain[0]))..)
            .unwrap_or_default();
        // Folding one lane would save nothing.
        if far.len() > 1 {
            let spots = far
                .iter()
                .filter_map(|rank| lanes.remove(rank))
                .flatten()
                .collect();
            lanes.insert(
                Rank {
                    depth: FOLDED,
                    ..chain[0]
                },
                spots,
            );
        }
    }
}

fn chain_key(rank: Rank) -> String {
    format!(
        "{}.{}",
        rank.flow.map_or(0, |flow| flow as u8 + 1),
        rank.stage
    )
}

/// Chooses the objects of each lane that get a card.
struct Picker<'a> {
    graph: &'a Graph,
    sketch: &'a Sketch,
    neighbours: Vec<Vec<usize>>,
    beside_shown: Vec<bool>,
}

impl<'a> Picker<'a> {
    fn new(graph: &'a Graph, sketch: &'a Sketch) -> Self {
        let mut neighbours = vec![Vec::new(); sketch.spots.len()];
        for strand in &sketch.strands {
            neighbours[strand.from].push(strand.to);
            neighbours[strand.to].push(strand.from);
        }
        Self {
            graph,
            sketch,
            beside_shown: vec![false; neighbours.len()],
            neighbours,
        }
    }

    /// Moves the chosen to the front and counts them. It prefers what joins up with the cards so far, and takes
    /// from each table or page in turn, so that one busy page does not hide all the others.
    fn pick(&mut self, spots: &mut [usize], room: usize) -> usize {
        // A card that says "1 more" would take the place of what it hides.
        let count = if spots.len() <= room + 1 {
            spots.len()
        } else {
            room
        };
        if self.sketch.focus.is_some() {
            spots.sort_by_key(|spot| {
                Reverse((self.beside_shown[*spot], self.neighbours[*spot].len()))
            });
        }
        let mut taken: HashMap<Option<Object>, usize> = HashMap::default();
        let mut turn = |spot: usize| {
            let count = taken
                .entry(self.graph.node(self.sketch.spots[spot].0).parent)
                .or_default();
            *count += 1;
            (
                self.sketch.focus.is_some() && !self.beside_shown[spot],
                *count,
            )
        };
        let turns: HashMap<usize, _> = spots.iter().map(|spot| (*spot, turn(*spot))).collect();
        spots.sort_by_key(|spot| turns[spot]);
        for neighbour in spots[..count]
            .iter()
            .flat_map(|spot| &self.neighbours[*spot])
        {
            self.beside_shown[*neighbour] = true;
        }
        count
    }
}

/// The ties between cards. A spot without a seat is of a hidden kind, and ties are carried across it.
fn links(sketch: &Sketch, seats: &[Option<Seat>]) -> Vec<Link> {
    let mut onward: Vec<Vec<&Strand>> = vec![Vec::new(); seats.len()];
    sketch
        .strands
        .iter()
        .for_each(|strand| onward[strand.from].push(strand));
    let mut leaving: BTreeMap<Seat, Vec<(&Strand, bool)>> = BTreeMap::new();
    for strand in &sketch.strands {
        if let Some(seat) = seats[strand.from] {
            leaving
                .entry(seat)
                .or_default()
                .push((strand, strand.tie.certain));
        }
    }
    let mut links = BTreeMap::new();
    for (from, mut open) in leaving {
        let mut crossed = HashSet::default();
        while let Some((strand, certain)) = open.pop() {
            let Some(to) = seats[strand.to] else {
                if crossed.insert((strand.to, certain)) {
                    open.extend(
                        onward[strand.to]
                            .iter()
                            .map(|next| (*next, certain && next.tie.certain)),
                    );
                }
                continue;
            };
            let between =
                |seat: &Seat| seat.object.is_some() && from.lane < seat.lane && seat.lane < to.lane;
            let through = strand.through.and_then(|spot| seats[spot]).filter(between);
            if from.lane < to.lane {
                let link = links.entry((from, to)).or_insert(Link {
                    from,
                    to,
                    through,
                    certain,
                    minor: true,
                });
                link.certain |= certain;
                link.minor &= strand.minor;
            }
        }
    }
    links.into_values().collect()
}

//! A ranked graph cut down to what a reader can take in: some fifty objects, and in each lane a
//! "more" card that stands for the rest.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::LineageScope;
use super::ranked::{Rank, RankedGraph, RankedLink};
use crate::lineage::{Flow, Graph};
use crate::model::Object;

/// How many objects a drawing aims to show, and the fewest and most for one lane.
const TARGET_OBJECTS: usize = 50;
const LANE_SIZES: RangeInclusive<usize> = 2..=12;
const OVERVIEW_LANE_SIZES: RangeInclusive<usize> = 2..=17;
/// How many more objects each expansion of a lane shows.
const OBJECTS_PER_EXPANSION: usize = 25;

/// How many lanes a drawing aims to have, so that its sources and its pages are in sight together.
const TARGET_LANES: usize = 8;
/// The most lanes that one chain shows at first, and how many more each expansion shows.
const LANES_PER_CHAIN: usize = 5;
/// The depth of the lane into which the far part of a chain is folded.
const FOLDED: u32 = u32::MAX;

/// The cards of a drawing, in lanes from left to right.
pub(super) struct VisibleGraph {
    pub focus: Option<Object>,
    pub lanes: Vec<Lane>,
    pub links: Vec<CardLink>,
}

#[derive(Debug)]
pub(super) struct Lane {
    /// What [`LineageScope::expanded`] calls it.
    pub key: String,
    pub shown: Vec<Object>,
    /// What its "more" card stands for.
    pub more: Vec<Object>,
}

/// Identifies a card. The same object may have one on each side of the focus.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CardKey {
    pub lane: usize,
    /// None for the lane's "more" card.
    pub object: Option<Object>,
}

/// From what is depended on to what depends on it, always rightwards.
#[derive(Debug)]
pub(super) struct CardLink {
    pub from: CardKey,
    pub to: CardKey,
    /// The query that carries a source column's values to a model column.
    pub through: Option<CardKey>,
    pub minor: bool,
    pub certain: bool,
}

/// The positions in [`RankedGraph::nodes`] of the objects of each lane.
type NodesByRank = BTreeMap<Rank, Vec<usize>>;

impl VisibleGraph {
    pub fn new(graph: &Graph, ranked: &RankedGraph, scope: &LineageScope) -> Self {
        let mut nodes_by_rank = NodesByRank::new();
        for (position, node) in ranked.nodes.iter().enumerate() {
            if ranked.focus == Some(node.object) || !scope.hides(graph, node.object) {
                nodes_by_rank.entry(node.rank).or_default().push(position);
            }
        }
        fold_chains(&mut nodes_by_rank, scope);
        let lane_size = lane_size(&nodes_by_rank, ranked.focus.is_some());
        let lane_numbers = lane_numbers(&nodes_by_rank);

        // Ranks run outwards from the middle, so each lane is filled after those that lead to it.
        let mut chooser = CardChooser::new(graph, ranked);
        let mut card_of_node = vec![None; ranked.nodes.len()];
        let mut lanes = BTreeMap::new();
        for (rank, mut nodes) in nodes_by_rank {
            let number = lane_numbers[&rank];
            let key = lane_key(rank);
            let room = if rank.depth == FOLDED {
                0
            } else {
                lane_size + OBJECTS_PER_EXPANSION * scope.expansions(&key)
            };
            let shown_count = chooser.choose(&mut nodes, room);

            let mut shown: Vec<_> = nodes
                .iter()
                .map(|node| ranked.nodes[*node].object)
                .collect();
            let more = shown.split_off(shown_count);
            for (place, node) in nodes.into_iter().enumerate() {
                card_of_node[node] = Some(CardKey {
                    lane: number,
                    object: shown.get(place).copied(),
                });
            }
            lanes.insert(number, Lane { key, shown, more });
        }

        Self {
            focus: ranked.focus,
            lanes: lanes.into_values().collect(),
            links: card_links(ranked, &card_of_node),
        }
    }
}

/// The largest size of a lane that keeps the whole drawing within its target.
fn lane_size(lanes: &NodesByRank, has_focus: bool) -> usize {
    let sizes = if has_focus {
        LANE_SIZES
    } else {
        OVERVIEW_LANE_SIZES
    };
    let smallest = *sizes.start();
    let total = |size: usize| -> usize { lanes.values().map(|lane| lane.len().min(size)).sum() };
    sizes
        .rev()
        .find(|size| total(*size) <= TARGET_OBJECTS)
        .unwrap_or(smallest)
}

/// Each lane's position from the left.
fn lane_numbers(lanes: &NodesByRank) -> BTreeMap<Rank, usize> {
    let (upstream, others): (Vec<Rank>, Vec<Rank>) = lanes
        .keys()
        .partition(|rank| rank.side == Some(Flow::Upstream));
    upstream.into_iter().rev().chain(others).zip(0..).collect()
}

/// A chain is the lanes of one stage, such as measures that use measures. This folds the far end of
/// each into one lane, until the drawing has few enough lanes.
fn fold_chains(lanes: &mut NodesByRank, scope: &LineageScope) {
    let ranks: Vec<Rank> = lanes.keys().copied().collect();
    let chains: Vec<&[Rank]> = ranks
        .chunk_by(|a, b| (a.side, a.stage) == (b.side, b.stage))
        .collect();
    let total =
        |kept: usize| -> usize { chains.iter().map(|chain| chain.len().min(kept + 1)).sum() };
    let kept = (1..=LANES_PER_CHAIN)
        .rev()
        .find(|kept| total(*kept) <= TARGET_LANES)
        .unwrap_or(1);

    for chain in chains {
        let folded = Rank {
            depth: FOLDED,
            ..chain[0]
        };
        let unfolded = kept + LANES_PER_CHAIN * scope.expansions(&lane_key(folded));
        let far_end = chain.get(unfolded..).unwrap_or_default();

        // Folding one lane would save nothing.
        if far_end.len() > 1 {
            let mut nodes = Vec::new();
            for rank in far_end {
                nodes.extend(lanes.remove(rank).unwrap_or_default());
            }
            lanes.insert(folded, nodes);
        }
    }
}

/// `side.stage.depth`, or `side.stage` for the folded end of a chain.
fn lane_key(Rank { side, stage, depth }: Rank) -> String {
    let side = match side {
        None => 0,
        Some(Flow::Upstream) => 1,
        Some(Flow::Downstream) => 2,
    };
    if depth == FOLDED {
        format!("{side}.{stage}")
    } else {
        format!("{side}.{stage}.{depth}")
    }
}

/// Chooses the objects of each lane that get a card of their own.
struct CardChooser<'a> {
    graph: &'a Graph,
    ranked: &'a RankedGraph,
    /// For each node, those that it has a link with.
    neighbours: Vec<Vec<usize>>,
    /// For each node, whether one of its neighbours has a card.
    touches_card: Vec<bool>,
}

impl<'a> CardChooser<'a> {
    fn new(graph: &'a Graph, ranked: &'a RankedGraph) -> Self {
        let mut neighbours = vec![Vec::new(); ranked.nodes.len()];
        for link in &ranked.links {
            neighbours[link.from].push(link.to);
            neighbours[link.to].push(link.from);
        }
        Self {
            graph,
            ranked,
            touches_card: vec![false; neighbours.len()],
            neighbours,
        }
    }

    /// Moves the chosen nodes to the front, and gives their number.
    fn choose(&mut self, nodes: &mut [usize], room: usize) -> usize {
        // A card that says "1 more" would take the place of what it hides.
        let count = if nodes.len() <= room + 1 {
            nodes.len()
        } else {
            room
        };

        self.sort_by_preference(nodes);
        for &node in &nodes[..count] {
            for &neighbour in &self.neighbours[node] {
                self.touches_card[neighbour] = true;
            }
        }
        count
    }

    /// Around a focus, what joins up with the cards so far comes first, and then what has the most
    /// links. Tables and pages take turns, so that one busy page does not hide all the others.
    fn sort_by_preference(&self, nodes: &mut [usize]) {
        let has_focus = self.ranked.focus.is_some();
        if has_focus {
            nodes.sort_by_key(|node| {
                Reverse((self.touches_card[*node], self.neighbours[*node].len()))
            });
        }

        let mut turns_taken: HashMap<Option<Object>, usize> = HashMap::default();
        let mut turn_of_node = HashMap::default();
        for &node in nodes.iter() {
            let parent = self.graph.node(self.ranked.nodes[node].object).parent;
            let turn = turns_taken.entry(parent).or_default();
            *turn += 1;
            turn_of_node.insert(node, *turn);
        }
        nodes.sort_by_key(|node| (has_focus && !self.touches_card[*node], turn_of_node[node]));
    }
}

/// A link of the ranked graph, as the last part of a path from some card.
struct PathEnd<'a> {
    link: &'a RankedLink,
    /// Every link of the path is certain.
    certain: bool,
}

/// The links between cards. A node without a card is of a hidden kind, and links pass across it.
fn card_links(ranked: &RankedGraph, card_of_node: &[Option<CardKey>]) -> Vec<CardLink> {
    let mut leaving_node: Vec<Vec<&RankedLink>> = vec![Vec::new(); card_of_node.len()];
    let mut leaving_card: BTreeMap<CardKey, Vec<PathEnd>> = BTreeMap::new();
    for link in &ranked.links {
        leaving_node[link.from].push(link);
        if let Some(card) = card_of_node[link.from] {
            let certain = link.dependency.certain;
            leaving_card
                .entry(card)
                .or_default()
                .push(PathEnd { link, certain });
        }
    }

    let mut links = BTreeMap::new();
    for (from, mut pending) in leaving_card {
        let mut crossed = HashSet::default();
        while let Some(end) = pending.pop() {
            let node = end.link.to;
            if let Some(to) = card_of_node[node] {
                let through = end.link.through.and_then(|query| card_of_node[query]);
                add_link(
                    &mut links,
                    CardLink {
                        from,
                        to,
                        through,
                        minor: end.link.minor,
                        certain: end.certain,
                    },
                );
            } else if crossed.insert((node, end.certain)) {
                for &link in &leaving_node[node] {
                    let certain = end.certain && link.dependency.certain;
                    pending.push(PathEnd { link, certain });
                }
            }
        }
    }
    links.into_values().collect()
}

/// Adds a link if it runs rightwards. Two cards have one link, as strong as the strongest given.
fn add_link(links: &mut BTreeMap<(CardKey, CardKey), CardLink>, link: CardLink) {
    let CardLink {
        from,
        to,
        minor,
        certain,
        ..
    } = link;
    if from.lane >= to.lane {
        return;
    }

    let is_on_the_way =
        |card: &CardKey| card.object.is_some() && from.lane < card.lane && card.lane < to.lane;
    let through = link.through.filter(is_on_the_way);
    let merged = links
        .entry((from, to))
        .or_insert(CardLink { through, ..link });
    merged.certain |= certain;
    merged.minor &= minor;
}

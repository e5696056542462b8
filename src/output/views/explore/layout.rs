//! Places blocks in lanes, left to right, so that the wires between them are short and seldom cross.
//!
//! It is the usual layered method: a wire that skips a lane gets a waypoint there, so that it passes between
//! blocks and never under one; then sweeps sort each lane by its neighbours and pull it towards them.

use std::collections::BTreeMap;

use crate::derive::{apply, json_output};

/// The space in a lane between two waypoints, a waypoint and a block, and two blocks.
const GAPS: [f32; 3] = [6.0, 10.0, 16.0];
const SORTING_SWEEPS: usize = 8;
const SETTLING_SWEEPS: usize = 24;
/// The pull towards the middle, where one wire pulls with 1. It keeps a long drawing from wandering up or down.
const GRAVITY: f32 = 0.02;

/// A box of rows.
#[derive(Debug, Clone, Default)]
pub(super) struct Block {
    pub lane: usize,
    /// A lane is as wide as its widest block.
    pub width: f32,
    /// The height of each.
    pub rows: Vec<f32>,
    /// How many rows stay on top, in their order. The layout reorders the others.
    pub pinned: usize,
    /// It stays at the foot of its lane.
    pub last: bool,
}

/// A row of a block: where a wire ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Port {
    pub block: usize,
    pub row: usize,
}

/// Roughly how wide a name is drawn. The page cuts short whatever turns out wider.
pub(super) fn text_width(text: &str) -> f32 {
    let width = |letter: char| match letter {
        'i' | 'l' | 'j' | 'f' | 't' | 'r' | 'I' | ' ' | '.' | ',' | ':' | '(' | ')' | '-' => 4.6,
        'm' | 'w' | 'M' | 'W' | '%' => 12.0,
        '\u{2e80}'.. => 13.5,
        _ if letter.is_uppercase() => 9.0,
        _ if letter.is_ascii() => 7.6,
        _ => 8.2,
    };
    text.chars().take(64).map(width).sum::<f32>().ceil()
}

/// A rectangle in a diagram's own pixels.
#[apply(json_output)]
#[derive(Copy, Default)]
pub(crate) struct Frame {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// The corners of a line. The page joins them with curves that leave and arrive level.
pub(super) type Route = Vec<[f32; 2]>;

pub(super) struct Layout {
    /// The left edge and the width of each lane.
    extents: Vec<(f32, f32)>,
    /// The given blocks, then one for each waypoint.
    blocks: Vec<Placed>,
    given: usize,
    lanes: Vec<Vec<usize>>,
    /// For each wire, its ports in every lane from left to right.
    wires: Vec<Vec<Port>>,
}

struct Placed {
    block: Block,
    top: f32,
    height: f32,
    /// The top of each row, from the top of the block.
    offsets: Vec<f32>,
    /// Each of its rows that is wired, with the port in the next lane on either side.
    neighbours: Vec<(usize, Port)>,
}

impl Placed {
    fn new(block: Block) -> Self {
        let height = block.rows.iter().sum();
        let offsets = vec![0.0; block.rows.len()];
        let mut placed = Self {
            block,
            top: 0.0,
            height,
            offsets,
            neighbours: Vec::new(),
        };
        placed.stack_rows(0..placed.offsets.len());
        placed
    }

    fn stack_rows(&mut self, order: impl IntoIterator<Item = usize>) {
        let mut offset = 0.0;
        for row in order {
            self.offsets[row] = offset;
            offset += self.block.rows[row];
        }
    }

    fn middle_of(&self, row: usize) -> f32 {
        self.offsets[row] + self.block.rows[row] / 2.0
    }
}

/// Which neighbours a sweep looks at.
#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
    Both,
}

impl Layout {
    /// Each wire runs from a lane to one further right.
    pub fn new(blocks: Vec<Block>, wires: &[(Port, Port)], gutter: f32) -> Self {
        let given = blocks.len();
        let blocks = blocks.into_iter().map(Placed::new).collect();
        let mut layout = Self {
            extents: Vec::new(),
            blocks,
            given,
            lanes: Vec::new(),
            wires: Vec::new(),
        };
        layout.thread(wires);
        layout.fill_lanes(gutter);
        for sweep in 0..SORTING_SWEEPS {
            let side = if sweep % 2 == 0 {
                Side::Left
            } else {
                Side::Right
            };
            for lane in layout.lanes_from(side) {
                layout.sort(lane, side);
                layout.settle(lane, side);
            }
        }
        for sweep in 0..SETTLING_SWEEPS {
            for lane in layout.lanes_from(if sweep % 2 == 0 {
                Side::Left
            } else {
                Side::Right
            }) {
                layout.settle(lane, Side::Both);
            }
        }
        layout.raise();
        layout
    }

    /// Stacks each lane tightly about one middle, for lists whose wires could not be level anyway.
    pub fn centre_lanes(&mut self) {
        for lane in 0..self.lanes.len() {
            let wish = |block: &usize| {
                (
                    -self.blocks[*block].height / 2.0,
                    self.blocks[*block].height.max(1.0),
                )
            };
            let wishes: Vec<_> = self.lanes[lane].iter().map(wish).collect();
            self.pack(lane, &wishes);
        }
        self.raise();
    }

    fn raise(&mut self) {
        let highest = self
            .blocks
            .iter()
            .map(|placed| placed.top)
            .fold(f32::INFINITY, f32::min);
        self.blocks
            .iter_mut()
            .for_each(|placed| placed.top = (placed.top - highest).round());
    }

    pub fn block(&self, block: usize) -> Frame {
        let Placed {
            block, top, height, ..
        } = &self.blocks[block];
        let (x, width) = self.extents[block.lane];
        Frame {
            x,
            y: *top,
            width,
            height: *height,
        }
    }

    pub fn row(&self, port: Port) -> Frame {
        let placed = &self.blocks[port.block];
        let (y, height) = (
            placed.top + placed.offsets[port.row],
            placed.block.rows[port.row],
        );
        Frame {
            y,
            height,
            ..self.block(port.block)
        }
    }

    pub fn route(&self, wire: usize) -> Route {
        let sides = self.wires[wire].iter().flat_map(|port| {
            let (Frame { x, width, .. }, y) = (self.block(port.block), self.level(*port));
            [[x, y], [x + width, y]]
        });
        sides.skip(1).take(self.wires[wire].len() * 2 - 2).collect()
    }

    pub fn width(&self) -> f32 {
        self.extents
            .last()
            .map_or(0.0, |(left, width)| left + width)
    }

    pub fn height(&self) -> f32 {
        self.blocks
            .iter()
            .map(|placed| placed.top + placed.height)
            .fold(0.0, f32::max)
    }

    /// Adds the waypoints. Long wires that share an end share their waypoints, and so read as one trunk.
    fn thread(&mut self, wires: &[(Port, Port)]) {
        let mut long_wires: BTreeMap<(Port, bool), usize> = BTreeMap::new();
        for (from, to) in wires
            .iter()
            .filter(|(from, to)| self.lane(*to) > self.lane(*from) + 1)
        {
            *long_wires.entry((*from, true)).or_default() += 1;
            *long_wires.entry((*to, false)).or_default() += 1;
        }
        let mut waypoints = BTreeMap::new();
        for &(from, to) in wires {
            let leaves = long_wires.get(&(from, true)) >= long_wires.get(&(to, false));
            let trunk = (if leaves { from } else { to }, leaves);
            let mut ports = vec![from];
            for lane in self.lane(from) + 1..self.lane(to) {
                let block = *waypoints.entry((trunk, lane)).or_insert_with(|| {
                    self.blocks.push(Placed::new(Block {
                        lane,
                        rows: vec![0.0],
                        ..Block::default()
                    }));
                    self.blocks.len() - 1
                });
                ports.push(Port { block, row: 0 });
            }
            ports.push(to);
            for pair in ports.windows(2) {
                self.blocks[pair[0].block]
                    .neighbours
                    .push((pair[0].row, pair[1]));
                self.blocks[pair[1].block]
                    .neighbours
                    .push((pair[1].row, pair[0]));
            }
            self.wires.push(ports);
        }
        for placed in &mut self.blocks {
            placed.neighbours.sort();
            placed.neighbours.dedup();
        }
    }

    fn fill_lanes(&mut self, gutter: f32) {
        let count = self
            .blocks
            .iter()
            .map(|placed| placed.block.lane + 1)
            .max()
            .unwrap_or(0);
        self.lanes = vec![Vec::new(); count];
        for (index, placed) in self.blocks.iter().enumerate() {
            self.lanes[placed.block.lane].push(index);
        }
        let mut left = 0.0;
        for lane in 0..count {
            let width = self.lanes[lane]
                .iter()
                .map(|block| self.blocks[*block].block.width)
                .fold(0.0, f32::max);
            self.extents.push((left, width));
            left += width + gutter;
            self.pack(lane, &vec![(0.0, 1.0); self.lanes[lane].len()]);
        }
    }

    fn lanes_from(&self, side: Side) -> Vec<usize> {
        let lanes = 0..self.lanes.len();
        if matches!(side, Side::Right) {
            lanes.rev().collect()
        } else {
            lanes.collect()
        }
    }

    fn lane(&self, port: Port) -> usize {
        self.blocks[port.block].block.lane
    }

    fn level(&self, port: Port) -> f32 {
        self.blocks[port.block].top + self.blocks[port.block].middle_of(port.row)
    }

    /// Each wired row of a block, with the level of its neighbour.
    fn pulls(&self, block: usize, side: Side) -> impl Iterator<Item = (usize, f32)> {
        let lane = self.blocks[block].block.lane;
        let faces = move |port: Port| match side {
            Side::Left => self.lane(port) < lane,
            Side::Right => self.lane(port) > lane,
            Side::Both => true,
        };
        let facing = self.blocks[block]
            .neighbours
            .iter()
            .filter(move |(_, port)| faces(*port));
        facing.map(|(row, port)| (*row, self.level(*port)))
    }

    /// Orders a lane's blocks, and the rows of each, by their neighbours. What has no wire at all goes last.
    fn sort(&mut self, lane: usize, side: Side) {
        let mut keyed = Vec::new();
        for block in self.lanes[lane].clone() {
            let placed = &self.blocks[block];
            let mut pulls = vec![Vec::new(); placed.offsets.len()];
            self.pulls(block, side)
                .for_each(|(row, level)| pulls[row].push(level));
            let own = |row| placed.top + placed.middle_of(row);
            let level = |row: usize| mean(pulls[row].iter().copied()).unwrap_or(own(row));
            let mut rows: Vec<_> = (0..pulls.len())
                .map(|row| (level(row), own(row), row))
                .collect();
            rows[placed.block.pinned..]
                .sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            let unpulled = if placed.neighbours.is_empty() {
                f32::MAX
            } else {
                placed.top + placed.height / 2.0
            };
            keyed.push((mean(pulls.into_iter().flatten()).unwrap_or(unpulled), block));
            self.blocks[block].stack_rows(rows.into_iter().map(|(.., row)| row));
        }
        let last = |block: usize| self.blocks[block].block.last;
        keyed.sort_by(|a, b| last(a.1).cmp(&last(b.1)).then(a.0.total_cmp(&b.0)));
        self.lanes[lane] = keyed.into_iter().map(|(_, block)| block).collect();
    }

    /// Each wire pulls its two ends towards one level, and every block is pulled gently towards the middle.
    fn settle(&mut self, lane: usize, side: Side) {
        let wish = |&block: &usize| {
            let placed = &self.blocks[block];
            let pulls = self
                .pulls(block, side)
                .map(|(row, level)| level - placed.middle_of(row));
            let gravity = (GRAVITY * -placed.height / 2.0, GRAVITY);
            let (sum, weight) = pulls.fold(gravity, |(sum, weight), top| (sum + top, weight + 1.0));
            (sum / weight, weight)
        };
        let wishes: Vec<_> = self.lanes[lane].iter().map(wish).collect();
        self.pack(lane, &wishes);
    }

    /// Puts each block as near to its wished top as order and gaps allow, by pooling runs that collide.
    fn pack(&mut self, lane: usize, wishes: &[(f32, f32)]) {
        let order = &self.lanes[lane];
        let mut stacked = vec![0.0; order.len()];
        for (place, pair) in order.windows(2).enumerate() {
            let gap = GAPS[pair.iter().filter(|block| **block < self.given).count()];
            stacked[place + 1] = stacked[place] + self.blocks[pair[0]].height + gap;
        }
        // Each run is a shift from the tight stack, its weight, and how many blocks share it.
        let mut runs: Vec<(f32, f32, usize)> = Vec::new();
        for ((top, weight), tight) in wishes.iter().zip(&stacked) {
            let mut run = (top - tight, *weight, 1);
            while let Some(above) = runs.pop_if(|above| above.0 > run.0) {
                let weight = above.1 + run.1;
                run = (
                    (above.0 * above.1 + run.0 * run.1) / weight,
                    weight,
                    above.2 + run.2,
                );
            }
            runs.push(run);
        }
        let shifts = runs
            .into_iter()
            .flat_map(|(shift, _, count)| std::iter::repeat_n(shift, count));
        for ((block, tight), shift) in order.iter().zip(stacked).zip(shifts) {
            self.blocks[*block].top = tight + shift;
        }
    }
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laid_out(lanes: &[usize], wires: &[(usize, usize)]) -> Layout {
        let blocks = lanes
            .iter()
            .map(|&lane| Block {
                lane,
                width: 100.0,
                rows: vec![40.0],
                ..Block::default()
            })
            .collect();
        let port = |block| Port { block, row: 0 };
        let wires: Vec<_> = wires
            .iter()
            .map(|&(from, to)| (port(from), port(to)))
            .collect();
        Layout::new(blocks, &wires, 50.0)
    }

    #[test]
    fn crossed_wires_are_uncrossed_and_level() {
        let layout = laid_out(&[0, 0, 1, 1], &[(0, 3), (1, 2)]);
        assert_eq!(layout.block(0).y, layout.block(3).y);
        assert_eq!(layout.block(1).y, layout.block(2).y);
    }

    #[test]
    fn blocks_that_want_one_place_do_not_overlap() {
        let layout = laid_out(&[0, 1, 1, 1], &[(0, 1), (0, 2), (0, 3)]);
        let tops: Vec<_> = (1..4).map(|block| layout.block(block).y).collect();
        assert_eq!(tops, [0.0, 56.0, 112.0]);
        assert_eq!(layout.block(0).y, 56.0);
    }

    #[test]
    fn a_long_wire_passes_beside_the_block_in_its_way() {
        let layout = laid_out(&[0, 1, 2], &[(0, 1), (1, 2), (0, 2)]);
        let (between, [_, level]) = (layout.block(1), layout.route(2)[1]);
        assert!(level < between.y || level > between.y + between.height);
    }
}

//! The `List` functions.
//!
//! A short list whose items are known is followed item by item. For any other, one value stands
//! for all of its items.

use super::Evaluator;
use super::arguments::Arguments;
use super::value::{MShape, MValue};

/// A list up to this long is followed item by item.
const MOST_ITEMS_FOLLOWED: usize = 200;

impl Evaluator<'_> {
    /// `function` is the name without `List.`. None if the call has no rule of its own.
    pub(super) fn list_function(&mut self, function: &str, arguments: Arguments) -> Option<MValue> {
        let [list, second, third] = arguments.first();
        let items = self
            .arenas
            .items(list)
            .filter(|items| items.len() <= MOST_ITEMS_FOLLOWED);
        match (function, items.as_deref()) {
            ("Buffer", _) => Some(list),
            ("Count", Some(items)) => Some(list.with_shape(MShape::Number(items.len() as f64))),
            ("Contains", Some(items)) => self.list_contains(items, arguments),
            ("Transform", Some(items)) => Some(self.transform_each(items, second)),
            ("Transform", None) => Some(self.transform_any(list, second)),
            ("Accumulate", Some(items)) => Some(self.accumulate_each(items, second, third)),
            ("Accumulate", None) => Some(self.accumulate_any(list, second, third)),
            ("Generate", _) => Some(self.generate(arguments)),
            ("Zip", Some(lists)) => self.zip(lists),
            ("Combine", Some(lists @ [_, ..])) => Some(self.concatenate(lists)),
            (
                "Combine" | "Union" | "Select" | "Distinct" | "Sort" | "Reverse" | "RemoveNulls"
                | "RemoveItems" | "First" | "FirstN" | "Last" | "LastN" | "Skip" | "Range"
                | "Single" | "RemoveFirstN" | "RemoveLastN",
                _,
            ) => self.choose_items(arguments),
            _ => None,
        }
    }

    /// A value that stands for any one item of a list.
    pub(super) fn any_item(&mut self, list: MValue) -> MValue {
        let Some(items) = self.arenas.items(list) else {
            return list;
        };
        if !self.budget.spend(items.len()) {
            return self.too_complex();
        }
        self.arenas.one_of(&items).widened()
    }

    fn list_contains(&mut self, items: &[MValue], arguments: Arguments) -> Option<MValue> {
        let [_, sought, comparer] = arguments.first();
        if comparer.is_given() || !sought.is_known() || !items.iter().all(|item| item.is_known()) {
            return None;
        }

        let is_there = items
            .iter()
            .any(|item| self.arenas.have_same_shape(*item, sought));
        let result = self.arenas.computed_from(arguments.all());
        Some(result.with_shape(MShape::Logical(Some(is_there))))
    }

    fn transform_each(&mut self, items: &[MValue], transform: MValue) -> MValue {
        let mut results = Vec::new();
        for item in items {
            results.push(self.call_back(transform, &[*item]));
        }
        self.arenas.new_list(results)
    }

    fn transform_any(&mut self, list: MValue, transform: MValue) -> MValue {
        let item = self.any_item(list);
        let result = self.call_back(transform, &[item]).widened();
        self.arenas.with_control_dependency(result, list)
    }

    fn accumulate_each(&mut self, items: &[MValue], seed: MValue, accumulator: MValue) -> MValue {
        let mut state = seed;
        for item in items {
            state = self.call_back(accumulator, &[state, *item]);
        }
        state
    }

    fn accumulate_any(&mut self, list: MValue, seed: MValue, accumulator: MValue) -> MValue {
        let state = self.widened_state(seed);
        let item = self.any_item(list);
        let next_state = self.call_back(accumulator, &[state, item]);
        self.arenas.one_of(&[state, next_state])
    }

    /// `List.Generate`, run for one round.
    fn generate(&mut self, arguments: Arguments) -> MValue {
        let [initial, condition, next, selector] = arguments.first();
        let first_state = self.call_back(initial, &[]);
        let state = self.widened_state(first_state);
        let next_state = self.call_back(next, &[state]);
        let any_state = self.arenas.one_of(&[state, next_state]);

        self.call_back(condition, &[any_state]);
        if selector.is_given() {
            self.call_back(selector, &[any_state]).widened()
        } else {
            any_state
        }
    }

    /// The first state of a loop, made to stand for every later one.
    fn widened_state(&mut self, state: MValue) -> MValue {
        if let Some(fields) = self.arenas.fields(state)
            && self.budget.spend(fields.len())
        {
            let widened = fields
                .iter()
                .map(|(name, field)| (name.clone(), field.widened()));
            self.arenas.new_record(widened.collect())
        } else {
            self.any_item(state).widened()
        }
    }

    /// None unless the lists are known and of one length.
    fn zip(&mut self, lists: &[MValue]) -> Option<MValue> {
        let lists: Vec<_> = lists
            .iter()
            .map(|list| self.arenas.items(*list))
            .collect::<Option<_>>()?;
        let length = lists.first()?.len();
        if lists.iter().any(|list| list.len() != length) {
            return None;
        }
        self.budget.try_spend(length * lists.len())?;

        let mut rows = Vec::new();
        for index in 0..length {
            let row = lists.iter().map(|list| list[index]).collect();
            rows.push(self.arenas.new_list(row));
        }
        Some(self.arenas.new_list(rows))
    }

    /// A function that gives some items of its first argument, chosen by the others.
    fn choose_items(&mut self, arguments: Arguments) -> Option<MValue> {
        let (&list, others) = arguments.all().split_first()?;
        let item = self.any_item(list);
        let tests = self.call_all_back(others, item);
        let given = self.arenas.computed_from(others);
        let chooser = self.arenas.with_data_dependency(tests, given);

        // What chooses a single value counts as flowing into it. What chooses a table does not.
        let item = self.arenas.with_control_dependency(item, list);
        if self.is_collection(item) {
            Some(self.arenas.with_control_dependency(item, chooser))
        } else {
            Some(self.arenas.with_data_dependency(item, chooser))
        }
    }
}

//! Work on several threads. Only the native program turns them on: the library and the engine start none.
//!
//! Starting threads costs more than a small file takes, so each caller says whether its work is worth it.

#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
pub(crate) use pool::{STACK_BYTES, turn_on};

/// Whether work that is worth it would be shared.
pub(crate) fn is_on() -> bool {
    #[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
    if pool::is_on() {
        return true;
    }
    false
}

/// Does `here`, and `aside` either meanwhile or afterwards.
#[allow(unused_variables)]
pub(crate) fn join<A, B: Send>(
    worth: bool,
    here: impl FnOnce() -> A,
    aside: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
    if let Some(pool) = pool::get(worth) {
        let mut second = None;
        let first = pool.in_place_scope(|scope| {
            scope.spawn(|_| second = Some(aside()));
            here()
        });
        return (first, second.expect("a scope waits for its work"));
    }
    (here(), aside())
}

/// The result for each item, in the order of the items.
#[allow(unused_variables)]
pub(crate) fn map<I: Sync, T: Send>(
    worth: bool,
    items: &[I],
    work: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    #[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
    if let Some(pool) = pool::get(worth) {
        use rayon::prelude::*;
        // Items differ widely in cost, so a thread takes few at a time.
        return pool.install(|| {
            items
                .par_iter()
                .with_max_len(items.len().div_ceil(256))
                .map(&work)
                .collect()
        });
    }
    items.iter().map(work).collect()
}

#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
mod pool {
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicBool, Ordering};

    use rayon::{ThreadPool, ThreadPoolBuilder};

    /// Windows gives a thread an eighth of this, and the SQL parser's frames are large.
    pub(crate) const STACK_BYTES: usize = 8 << 20;

    static IS_ON: AtomicBool = AtomicBool::new(false);
    /// None if there is one core, or the system refuses threads.
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        ThreadPoolBuilder::new()
            .stack_size(STACK_BYTES)
            .build()
            .ok()
            .filter(|pool| pool.current_num_threads() > 1)
    });

    pub(crate) fn turn_on() {
        IS_ON.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_on() -> bool {
        IS_ON.load(Ordering::Relaxed)
    }

    pub(super) fn get(worth: bool) -> Option<&'static ThreadPool> {
        (worth && is_on()).then(|| POOL.as_ref()).flatten()
    }
}

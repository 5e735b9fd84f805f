//! The one way to run parallel work.
//!
//! Each job gets a pool of its own, so nothing is left behind to break after `fork`. The calling
//! thread does no work meanwhile: it reports progress and can cancel.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rayon::prelude::*;

use crate::simd::Level;
use crate::{Error, Result};

/// A job of fewer simple steps than this ends about as soon as a pool would have started.
const TINY_JOB_STEPS: u64 = 200_000;
/// Between two looks at the signal, `split` hands out this many items.
const ITEMS_A_SPAN: usize = 1 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// Is told how much progress was made since its last call, and may cancel.
type Watcher<'a> = Box<dyn FnMut(u64) -> ControlFlow<()> + 'a>;

/// The resources of one call. None of them affects its result.
pub struct Runner<'a> {
    workers: usize,
    level: Level,
    watcher: Watcher<'a>,
}

/// A worker's line to the calling thread.
#[derive(Default)]
pub struct Signal {
    cancelled: AtomicBool,
    progress: AtomicU64,
    /// The pool's idle threads for each unit of the job.
    helpers: usize,
}

impl Signal {
    /// Fails once the call has been cancelled.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// How many threads a unit may keep busy through `side_by_side` or rayon.
    pub fn threads(&self) -> usize {
        1 + self.helpers
    }

    pub fn report(&self, progress: u64) {
        self.progress.fetch_add(progress, Relaxed);
    }

    /// The threads for work on `items` if each needs a table of `slots`: more tables than the items
    /// would fill cost more than they save.
    pub(crate) fn threads_for(&self, items: usize, slots: usize) -> usize {
        self.threads().min((items / slots.max(1)).max(2))
    }

    /// Runs `task` on every unit, and returns the share of each of some `threads`.
    pub(crate) fn share<W: Send, U>(
        &self,
        threads: usize,
        units: impl Iterator<Item = U> + Send,
        new_share: impl Fn() -> W + Sync,
        task: impl Fn(&mut W, U) + Sync,
    ) -> Result<Vec<W>> {
        let units = Mutex::new(units);
        let mut shares: Vec<_> = (0..threads).map(|_| None).collect();
        self.side_by_side(&mut shares, |done| {
            // On its thread's own stack, a share has no cache line in common with another.
            let mut share = new_share();
            let free = std::iter::from_fn(|| lock(&units).next());
            free.take_while(|_| self.check().is_ok()).for_each(|unit| task(&mut share, unit));
            *done = Some(share);
        })?;
        Ok(shares.into_iter().flatten().collect())
    }

    /// Cuts `0..items` into equal `parts`, and runs `task` on the spans of each, in their order.
    pub(crate) fn split<W: Send>(
        &self,
        items: usize,
        parts: &mut [W],
        task: impl Fn(&mut W, Range<usize>) + Sync,
    ) -> Result<()> {
        let n_parts = parts.len();
        let mut numbered: Vec<_> = parts.iter_mut().enumerate().collect();
        self.side_by_side(&mut numbered, |(number, part)| {
            let [start, end] = [*number, *number + 1].map(|number| items * number / n_parts);
            for start in (start..end).step_by(ITEMS_A_SPAN).take_while(|_| self.check().is_ok()) {
                task(part, start..end.min(start + ITEMS_A_SPAN));
            }
        })
    }

    /// A tiny job has no pool, so its parts run in turn.
    pub(crate) fn side_by_side<T: Send>(
        &self,
        parts: &mut [T],
        task: impl Fn(&mut T) + Sync,
    ) -> Result<()> {
        match self.threads() {
            1 => parts.iter_mut().for_each(task),
            _ => side_by_side(parts, &task),
        }
        self.check()
    }
}

impl<'a> Runner<'a> {
    pub fn new(workers: usize, level: Level) -> Self {
        let watcher = Box::new(|_| ControlFlow::Continue(()));
        Self { workers: workers.max(1), level, watcher }
    }

    pub fn watched_by(self, watcher: impl FnMut(u64) -> ControlFlow<()> + 'a) -> Self {
        Self { watcher: Box::new(watcher), ..self }
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    pub fn level(&self) -> Level {
        self.level
    }

    /// Runs one job of about so many `steps`, which may use all threads through its signal.
    pub fn run<T: Send>(
        &mut self,
        steps: u64,
        job: impl Fn(Level, &Signal) -> Result<T> + Sync,
    ) -> Result<T> {
        let level = self.level;
        Ok(self.map(1, steps, |_| (), |(), _, signal| job(level, signal))?.remove(0))
    }

    /// Runs a short `task` on each of `0..units`.
    pub fn for_each(
        &mut self,
        units: usize,
        steps: u64,
        task: impl Fn(usize) + Sync,
    ) -> Result<()> {
        let task = |(): &mut (), unit, _: &Signal| {
            task(unit);
            Ok(())
        };
        self.map(units, steps, |_| (), task).map(drop)
    }

    /// Runs `task` on each of `0..units` and returns the results in that order.
    ///
    /// `steps` estimates the whole job. Each worker gets one `scratch`, made from its own number.
    pub fn map<W, T: Send>(
        &mut self,
        units: usize,
        steps: u64,
        scratch: impl Fn(usize) -> W + Sync,
        task: impl Fn(&mut W, usize, &Signal) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.map_in_lanes(self.workers, units, steps, scratch, task)
    }

    /// The same with at most `lanes` units at a time. The other threads help them.
    pub fn map_in_lanes<W, T: Send>(
        &mut self,
        lanes: usize,
        units: usize,
        steps: u64,
        scratch: impl Fn(usize) -> W + Sync,
        task: impl Fn(&mut W, usize, &Signal) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let is_tiny = steps < TINY_JOB_STEPS || units == 0;
        let lanes = lanes.min(units);
        let helpers = if is_tiny { 0 } else { self.workers / lanes - 1 };
        let signal = Signal { helpers, ..Signal::default() };
        let next = AtomicUsize::new(0);
        let work = |worker| -> Result<Vec<(usize, T)>> {
            let mut scratch = scratch(worker);
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                .take_while(|&unit| unit < units)
                .map(|unit| {
                    signal.check()?;
                    Ok((unit, task(&mut scratch, unit, &signal)?))
                })
                .collect()
        };
        let shares = if is_tiny { vec![work(0)] } else { self.supervise(lanes, &signal, work)? };
        self.watch(&signal);
        signal.check()?;

        let mut results = Vec::new();
        for share in shares {
            results.extend(share?);
        }
        results.sort_unstable_by_key(|&(unit, _)| unit);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    fn supervise<T: Send>(
        &mut self,
        workers: usize,
        signal: &Signal,
        work: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(workers * signal.threads()).build()?;
        let (sender, receiver) = mpsc::channel();
        let work = &work;
        Ok(pool.in_place_scope(|scope| {
            for (worker, sender) in std::iter::repeat_n(sender, workers).enumerate() {
                // The send fails only if the calling thread is unwinding.
                scope.spawn(move |_| drop(sender.send(work(worker))));
            }
            let mut shares = Vec::new();
            loop {
                match receiver.recv_timeout(WATCH_INTERVAL) {
                    Ok(share) => shares.push(share),
                    Err(RecvTimeoutError::Timeout) => self.watch(signal),
                    Err(RecvTimeoutError::Disconnected) => return shares,
                }
            }
        }))
    }

    fn watch(&mut self, signal: &Signal) {
        if signal.check().is_ok() && (self.watcher)(signal.progress.swap(0, Relaxed)).is_break() {
            signal.cancelled.store(true, Relaxed);
        }
    }
}

/// Runs `task` on each part. With more than one, the caller must be on a thread of a job's pool.
pub(crate) fn side_by_side<T: Send>(parts: &mut [T], task: impl Fn(&mut T) + Send + Sync) {
    match parts {
        [only] => task(only),
        _ => parts.par_iter_mut().for_each(task),
    }
}

/// Runs two tasks, side by side if there is more than one thread.
pub(crate) fn both<A: Send, B: Send>(
    threads: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    match threads {
        1 => (first(), second()),
        _ => rayon::join(first, second),
    }
}

/// Locks what workers share. A worker's panic reaches the caller anyway, so poison is ignored.
pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

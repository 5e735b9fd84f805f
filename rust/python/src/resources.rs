//! Runs core work without the GIL, and lets Python watch and interrupt it.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use linkassess_core::runner::Runner;
use linkassess_core::simd::{self, Level};
use linkassess_core::{Error, Result};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::graph::named;

#[pyclass(frozen, module = "linkassess._core")]
pub struct Resources {
    #[pyo3(get)]
    workers: usize,
    level: Level,
    on_progress: Option<Py<PyAny>>,
}

#[pymethods]
impl Resources {
    #[new]
    fn new(
        workers: Option<usize>,
        instruction_set: &str,
        on_progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let level = named(instruction_set, simd::available())?;
        Ok(Self { workers: workers.unwrap_or_else(usable_cores), level, on_progress })
    }
}

/// This respects affinity masks and a container's quota. Reading them takes longer than a small
/// job, so a loop of calls reads them only now and then.
fn usable_cores() -> usize {
    const FRESH: Duration = Duration::from_millis(100);
    thread_local!(static LAST: Cell<Option<(Instant, usize)>> = const { Cell::new(None) });
    let read = || (Instant::now(), available_parallelism().map_or(1, usize::from));
    let known = LAST.get().filter(|(time, _)| time.elapsed() < FRESH).unwrap_or_else(read);
    LAST.set(Some(known));
    known.1
}

impl Resources {
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Runner) -> Result<T> + Send,
    ) -> PyResult<T> {
        let mut raised = None;
        let result = py.detach(|| {
            job(&mut Runner::new(self.workers, self.level).watched_by(|progress| {
                raised = Python::attach(|py| self.poll(py, progress)).err();
                if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            }))
        });
        result.map_err(|error| match (raised, error) {
            (Some(exception), _) => exception,
            (None, error @ Error::Threads(_)) => PyOSError::new_err(error.to_string()),
            (None, error) => PyValueError::new_err(error.to_string()),
        })
    }

    fn poll(&self, py: Python<'_>, progress: u64) -> PyResult<()> {
        py.check_signals()?;
        if let Some(on_progress) = &self.on_progress {
            on_progress.call1(py, (progress,))?;
        }
        Ok(())
    }
}

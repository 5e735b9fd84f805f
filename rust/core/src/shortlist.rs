//! The least few of many items, in memory for about twice as many.

pub(crate) struct Shortlist<T> {
    limit: usize,
    items: Vec<T>,
    /// Once there is one, only a lesser item can still get in.
    pub cutoff: Option<T>,
}

impl<T: Ord + Copy> Shortlist<T> {
    pub fn new(limit: usize) -> Self {
        Self { limit, items: Vec::new(), cutoff: None }
    }

    pub fn offer(&mut self, item: T) {
        if admits(self.cutoff, item) {
            self.items.push(item);
            if self.items.len() / 2 > self.limit {
                self.cutoff = Some(*self.items.select_nth_unstable(self.limit).1);
                self.items.truncate(self.limit);
            }
        }
    }

    /// Empties `candidates` and returns the cutoff.
    pub fn absorb(&mut self, candidates: &mut Vec<T>) -> Option<T> {
        candidates.drain(..).for_each(|item| self.offer(item));
        self.cutoff
    }

    /// The least items in order. The list then starts afresh.
    pub fn take_sorted(&mut self) -> impl Iterator<Item = T> {
        self.cutoff = None;
        self.items.sort_unstable();
        self.items.drain(..).take(self.limit)
    }
}

/// Whether `item` could get into a list with this cutoff.
#[inline(always)]
pub(crate) fn admits<T: Ord>(cutoff: Option<T>, item: T) -> bool {
    cutoff.is_none_or(|cutoff| item < cutoff)
}

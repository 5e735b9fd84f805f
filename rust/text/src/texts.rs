//! Many short texts without an allocation for each, laid out as Arrow does.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub struct Texts {
    /// Where each begins, and then where the last ends.
    pub offsets: Vec<i64>,
    pub bytes: Vec<u8>,
}

impl Default for Texts {
    fn default() -> Self {
        Self { offsets: vec![0], bytes: Vec::new() }
    }
}

impl Texts {
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub(crate) fn get(&self, number: u32) -> &[u8] {
        let [start, end] = [0, 1].map(|next| self.offsets[number as usize + next] as usize);
        &self.bytes[start..end]
    }

    /// Returns its number.
    pub(crate) fn push(&mut self, text: &[u8]) -> u32 {
        self.bytes.extend_from_slice(text);
        self.offsets.push(self.bytes.len() as i64);
        self.count() as u32 - 1
    }
}

/// Numbers distinct texts as they come.
#[derive(Default)]
pub struct Numbering {
    pub texts: Texts,
    /// Each number with its hash, so that the table grows without reading the texts.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Numbering {
    pub(crate) fn number(&mut self, text: &[u8]) -> u32 {
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(text) as u32;
        let is_it = |&(number, _): &(u32, u32)| self.texts.get(number) == text;
        let entry = self.table.entry(spread(hash), is_it, |&(_, hash)| spread(hash));
        entry.or_insert_with(|| (self.texts.push(text), hash)).get().0
    }
}

//! The boxes that a beam has still to visit, nearly in the order of their depth.
//!
//! Boxes of about one depth share a bucket. Unlike a heap, that takes no comparisons, whose outcome is hard to predict.

/// The buckets start at this depth in metres. Each doubling of it has eight.
const NEAREST: f32 = 1.5;
const SHIFT: u32 = 20;
const BUCKETS: u32 = u64::BITS;
const END: u32 = u32::MAX;

pub(super) struct DepthQueue {
    /// A bit for each bucket that holds anything.
    filled: u64,
    /// For each bucket its newest item, and for each item the one before it.
    newest: [u32; BUCKETS as usize],
    older: Vec<u32>,
}

impl DepthQueue {
    #[inline(always)]
    pub fn with_capacity(items: usize) -> Self {
        Self { filled: 0, newest: [END; _], older: Vec::with_capacity(items) }
    }

    #[inline(always)]
    fn bucket(depth: f32) -> u32 {
        let steps = (depth.to_bits() as i32 >> SHIFT) - (NEAREST.to_bits() as i32 >> SHIFT);
        steps.clamp(0, BUCKETS as i32 - 1) as u32
    }

    /// Makes room for so many more items, and gives the number of the first.
    #[inline(always)]
    pub fn add_items<const COUNT: usize>(&mut self) -> usize {
        self.older.extend([END; COUNT]);
        self.older.len() - COUNT
    }

    #[inline(always)]
    pub fn push(&mut self, item: usize, depth: f32) {
        let bucket = Self::bucket(depth);
        self.older[item] = std::mem::replace(&mut self.newest[bucket as usize], item as u32);
        self.filled |= 1 << bucket;
    }

    /// It is past the last bucket if there is no item.
    #[inline(always)]
    pub fn nearest_bucket(&self) -> u32 {
        self.filled.trailing_zeros()
    }

    /// One of the nearest items, unless all are further than this.
    #[inline(always)]
    pub fn pop(&mut self, furthest: f32) -> Option<usize> {
        let bucket = Some(self.nearest_bucket()).filter(|it| *it <= Self::bucket(furthest))? as usize;
        let item = self.newest[bucket] as usize;
        self.newest[bucket] = self.older[item];
        self.filled &= !(u64::from(self.older[item] == END) << bucket);
        Some(item)
    }
}

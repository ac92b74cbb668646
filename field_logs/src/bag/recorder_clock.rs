//! A recorder whose clock is set back while it records. Only the order of the messages in the file shows that.

/// Where a message stands in a recording.
#[derive(Clone, Copy, Default)]
pub(super) struct MessagePosition {
    pub file: usize,
    /// Among all the messages that have been read.
    pub number: u64,
}

/// Makes the times of recording run on wherever the clock was set back, and gives how often it was.
/// `topics` has the messages of each topic as they were read, and `ranks` has each file's place in the recording.
pub(super) fn bridge_steps(topics: Vec<Vec<(MessagePosition, &mut u64)>>, ranks: &[usize]) -> usize {
    let mut all = Vec::new();
    for topic in topics {
        // A bag may hold one topic after another, so times are compared within a topic.
        // One message that comes too late or too early is no step.
        let before_step = |index: usize| match topic.get(index.checked_sub(2)?..index + 2)? {
            [earlier, (at, before), now, next]
                if at.file == now.0.file
                    && *now.1 <= *earlier.1
                    && *next.1 <= **before
                    && *now.1 < **before =>
            {
                Some((at.number, **before))
            }
            _ => None,
        };
        let before_steps: Vec<_> = (0..topic.len()).map(before_step).collect();
        all.extend(topic.into_iter().zip(before_steps));
    }
    all.sort_unstable_by_key(|((position, _), _)| (ranks[position.file], position.number));
    let (mut shift, mut last, mut steps) = (0, 0, Vec::new());
    for ((position, recorded), before_step) in all {
        // Each topic shows the same step, and the first to do so counts.
        let is_known =
            |since: u64| steps.last().is_some_and(|step| (since + 1..position.number).contains(step));
        if let Some((_, before)) = before_step.filter(|(number, _)| !is_known(*number)) {
            shift = before.saturating_add(shift).max(last) - *recorded;
            steps.push(position.number);
        }
        *recorded = recorded.saturating_add(shift);
        last = *recorded;
    }
    steps.len()
}

export function withoutRepeats(tracks) {
  const kept = [];
  for (const track of tracks) {
    if (!kept.includes(track)) kept.push(track);
  }
  return kept;
}

export function longestRun(durations, limit) {
  let best = 0;
  let total = 0;
  let start = 0;
  for (let end = 0; end < durations.length; end++) {
    total += durations[end];
    while (total > limit) total -= durations[start++];
    best = Math.max(best, end - start + 1);
  }
  return best;
}

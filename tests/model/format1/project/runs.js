const best = xs => {
  let run = 0, top = 0
  for (const x of xs) {
    run = Math.max(0, run + x)
    top = Math.max(top, run)
  }
  return top
}

export function editDistance(typed: string, word: string): number {
  let above = Array.from({ length: word.length + 1 }, (_, column) => column);
  for (let row = 1; row <= typed.length; row++) {
    const current = [row];
    for (let column = 1; column <= word.length; column++) {
      const swap = typed[row - 1] === word[column - 1] ? 0 : 1;
      current.push(Math.min(above[column] + 1, current[column - 1] + 1, above[column - 1] + swap));
    }
    above = current;
  }
  return above[word.length];
}

export function allWords(pages: string[][]): string[] {
  return pages.reduce((words: string[], page) => [...words, ...page], []);
}

// Times calls for library_timings.py. Each line of input is a request in JSON, and each line of output its seconds.
const readline = require("readline");

function processorSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function seconds({ prelude, makers, call, size, calls, changes, adds }) {
  const names = Object.keys(makers).join(", ");
  const compile = (parameters, body) => new Function("require", `${prelude} return (${parameters}) => ${body};`)(require);
  const make = compile("n", `[${Object.values(makers).join(", ")}]`);
  const run = compile(names, `(${call})`);
  const shared = make(size);
  run(...shared);
  const inputs = Array.from({ length: calls }, () => (changes ? make(size) : shared));
  if (adds) for (const values of inputs) run(...values);
  const started = processorSeconds();
  for (const values of inputs) globalThis.kept = run(...values);
  return (processorSeconds() - started) / calls;
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  let answer = null;
  try {
    answer = seconds(JSON.parse(line));
  } catch {
    // The call does not take these arguments.
  }
  console.log(JSON.stringify(answer));
});

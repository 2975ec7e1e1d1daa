/** A measurement's points against the bound, on logarithmic axes. The style sheet gives the theme's colours. */

import { escaped } from "./html";
import type { Measured } from "./protocol";

const [WIDTH, HEIGHT] = [420, 280];
const [LEFT, RIGHT, TOP, BOTTOM] = [70, WIDTH - 26, 8, HEIGHT - 42];
const MOST_TICKS = 7;
const MARGIN = 0.05;
const LEAST_DECADES = 1;
const COUNT = new Intl.NumberFormat("en", { notation: "compact" });
const TIME_UNITS = ["ns", "µs", "ms", "s"];

interface Axis {
  place(value: number): number;
  ticks: number[];
}

/** At least a decade long, or the noise of a constant cost would look like growth. */
function logAxis(values: number[], from: number, to: number): Axis {
  const [least, most] = [Math.log10(Math.min(...values)), Math.log10(Math.max(...values))];
  const length = Math.max(most - least, LEAST_DECADES) * (1 + 2 * MARGIN);
  const low = (least + most - length) / 2;
  const decades = Array.from({ length: Math.ceil(length) + 1 }, (_, index) => Math.floor(low) + index);
  const stride = Math.ceil(length / MOST_TICKS);
  const multiples = length < 2.2 ? [1, 2, 5] : [1];
  const ticks = decades
    .filter((decade) => decade % stride === 0)
    .flatMap((decade) => multiples.map((multiple) => Number(`${multiple}e${decade}`)))
    .filter((tick) => Math.log10(tick) >= low && Math.log10(tick) <= low + length);
  return { ticks, place: (value) => Math.round(from + ((Math.log10(value) - low) / length) * (to - from)) };
}

function countLabel(count: number): string {
  return count < 1e6 ? count.toLocaleString("en") : COUNT.format(count);
}

function timeLabel(seconds: number): string {
  const nanoseconds = Number((seconds * 1e9).toPrecision(1));
  const unit = Math.max(
    0,
    TIME_UNITS.findLastIndex((_, index) => nanoseconds >= 1000 ** index),
  );
  return `${nanoseconds / 1000 ** unit} ${TIME_UNITS[unit]}`;
}

export function plot({ measurement, texts }: Measured): string {
  const isCounted = measurement.method === "counted";
  const points = measurement.points.flatMap(({ size, operations, seconds }) => {
    const cost = isCounted ? operations : seconds;
    return cost ? [{ size, cost }] : [];
  });
  if (!points.length) return "";
  const leastCost = isCounted ? 1 : 0;
  const bound = measurement.points.flatMap(({ size, bound }) =>
    bound && bound > leastCost ? [{ size, cost: bound }] : [],
  );
  const sizes = points.map(({ size }) => size);
  const costs = [...points, ...bound].map(({ cost }) => cost);
  const [x, y] = [logAxis(sizes, LEFT, RIGHT), logAxis(costs, BOTTOM, TOP)];
  const [costName, costLabel] = isCounted ? ["operations", countLabel] : ["time of one call", timeLabel];

  const columns = x.ticks.map(
    (tick) => `<path class="grid" d="M${x.place(tick)} ${TOP}V${BOTTOM}"/>
      <text x="${x.place(tick)}" y="${BOTTOM + 16}" text-anchor="middle">${countLabel(tick)}</text>`,
  );
  const rows = y.ticks.map(
    (tick) => `<path class="grid" d="M${LEFT} ${y.place(tick)}H${RIGHT}"/>
      <text x="${LEFT - 5}" y="${y.place(tick) + 4}" text-anchor="end">${costLabel(tick)}</text>`,
  );
  const curve = bound.map(({ size, cost }) => `${x.place(size)},${y.place(cost)}`).join(" ");
  const dots = points.map(
    ({ size, cost }) => `<circle class="point" cx="${x.place(size)}" cy="${y.place(cost)}" r="4"/>`,
  );
  const reading = bound.length
    ? "Compare the slopes: the bound has no height of its own, so it is drawn through the points."
    : "Any power of n would be a straight line, and exponential growth bends upward.";
  return `<figure>
    <div class="legend">
      ${legendItem('<circle class="point" cx="12" cy="6" r="4"/>', texts.pointsLegend)}
      ${bound.length ? legendItem('<path class="bound" d="M0 6H24"/>', texts.boundLegend) : ""}
    </div>
    <svg class="plot" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Plot of ${costName} against n">
      ${columns.join("")}${rows.join("")}
      <path class="axis" d="M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}"/>
      <polyline class="bound" points="${curve}"/>
      ${dots.join("")}
      <text x="${(LEFT + RIGHT) / 2}" y="${HEIGHT - 6}" text-anchor="middle">input size n</text>
      <text transform="translate(11 ${(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">${costName}</text>
    </svg>
    <figcaption>Both scales are logarithmic. ${reading}</figcaption>
  </figure>`;
}

function legendItem(mark: string, text: string): string {
  return `<span><svg width="24" height="12" aria-hidden="true">${mark}</svg> ${escaped(text)}</span>`;
}

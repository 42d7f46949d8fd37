// The chunk map and the throughput plot of a run.
import { h, svg } from './dom.js';
import { compact, duration, number } from './format.js';

const STATES = { d: 'done', r: 'running', f: 'retrying', '.': 'waiting' };

export function chunkMap({ chunkMap: map, chunks }) {
  if (!map) return h('p', { class: 'empty' }, 'No chunks are planned.');
  const label = `${number(chunks.done)} of ${number(chunks.total)} chunks are done, and ${chunks.running} running`;
  const size = map.length > 150 ? 14 : 26;
  return [
    h('div', { class: 'chunks', role: 'img', 'aria-label': label, style: `--cell: ${size}px` },
      [...map].map((letter) => h('span', { class: `cell ${STATES[letter]}` }))),
    h('div', { class: 'row soft' },
      Object.values(STATES).map((state) => h('span', {}, h('span', { class: `cell ${state}` }), ` ${state}\u2003`)),
      map.length < chunks.total && 'A square stands for several chunks.'),
  ];
}

export function throughput(samples = []) {
  const rates = samples.slice(1)
    .map((sample, index) => ({ from: samples[index].seconds, to: sample.seconds, rows: sample.rows - samples[index].rows }))
    .filter((step) => step.to > step.from)
    .map((step) => ({ ...step, rate: Math.max(0, step.rows) / (step.to - step.from) }));
  const peak = Math.max(0, ...rates.map((step) => step.rate));
  if (peak === 0) return h('p', { class: 'empty' }, 'No rows have been copied.');
  const magnitude = 10 ** Math.floor(Math.log10(peak));
  const top = Math.ceil(peak / magnitude) * magnitude;
  const end = rates.at(-1).to;
  const [left, right, ceiling, floor] = [46, 552, 10, 166];
  const x = (seconds) => left + (seconds / end) * (right - left);
  const y = (rate) => floor - (rate / top) * (floor - ceiling);
  const points = [[0, rates[0].rate], ...rates.map((step) => [(step.from + step.to) / 2, step.rate]), [end, rates.at(-1).rate]]
    .map(([seconds, rate]) => `${x(seconds)},${y(rate)}`).join(' ');
  return svg('svg', { class: 'plot', viewBox: '0 0 560 190', role: 'img', 'aria-label': `Rows a second, at most ${number(peak)}` },
    [0, top / 2, top].map((rate) => [
      svg('line', { x1: left, x2: right, y1: y(rate), y2: y(rate) }),
      svg('text', { x: left - 6, y: y(rate) + 4, 'text-anchor': 'end' }, compact(rate))]),
    ['start', 'middle', 'end'].map((anchor, index) =>
      svg('text', { x: x((end * index) / 2), y: floor + 18, 'text-anchor': anchor }, duration((end * index) / 2))),
    svg('polygon', { points: `${left},${floor} ${points} ${right},${floor}` }),
    svg('polyline', { points }));
}

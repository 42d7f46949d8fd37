// Numbers and times as people read them.

export const number = (value) => Math.round(value).toLocaleString('en-US');

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export const compact = (value) =>
  value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

export function bytes(value) {
  const unit = Math.min(4, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return `${(value / 1000 ** unit).toFixed(unit ? 1 : 0)} ${['B', 'kB', 'MB', 'GB', 'TB'][unit]}`;
}

export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  if (whole >= 3600) return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
  if (whole >= 60) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${whole < 10 ? +Math.max(0, seconds).toFixed(1) : whole} s`;
}

/** Uses the browser's time zone unless another is given. The Swedish locale gives ISO 8601 dates. */
export const time = (instant, timeZone) => new Date(instant).toLocaleString('sv-SE', { timeZone });

export const word = (constant) => constant[0] + constant.slice(1).toLowerCase().replace('_', ' ');

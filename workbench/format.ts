export function formatNumber(count: number): string {
  return count.toLocaleString("en");
}

export function counted(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatTime(time: number): string {
  return new Date(time).toLocaleTimeString("en-GB");
}

export function figure(count: number): string {
  return count.toLocaleString("en");
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function clock(time: number): string {
  return new Date(time).toLocaleTimeString("en-GB");
}

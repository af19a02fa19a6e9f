const width = 30;

/** Shows a bar on a terminal, and otherwise prints a line at every 10%. */
export class ProgressBar {
  readonly #total: number;
  #tenths = 0;

  constructor(total: number) {
    this.#total = total;
  }

  show(done: number, records: number): void {
    const share = Math.min(1, done / Math.max(1, this.#total));
    const line = `[${"#".repeat(Math.round(share * width)).padEnd(width)}] ${Math.floor(share * 100)}% ${records} records`;
    if (process.stderr.isTTY) process.stderr.write(`\r${line}`);
    else if (Math.floor(share * 10) > this.#tenths) process.stderr.write(`${line}\n`);
    this.#tenths = Math.floor(share * 10);
  }

  end(): void {
    if (process.stderr.isTTY) process.stderr.write("\n");
  }
}

import type { NativeDatabase } from "./native/driver.js";

interface Instruction {
  readonly addr: number;
  readonly opcode: string;
  readonly p1: number;
  readonly p2: number;
  readonly p4: unknown;
}

const opensStored = new Set(["OpenRead", "OpenWrite", "ReopenIdx", "VOpen"]);
const endsLoop = new Set(["Next", "Prev", "VNext"]);

/** Whether SQLite's program for a statement calls the function `name` in each loop over stored rows. */
export function callsInEveryScan(
  database: NativeDatabase,
  text: string,
  parameters: readonly unknown[],
  name: string,
): boolean {
  const explained = database
    .prepare(`explain ${text}`)
    .all(parameters)
    .map(([addr, opcode, p1, p2, , p4]): Instruction => ({
      addr: Number(addr),
      opcode: String(opcode),
      p1: Number(p1),
      p2: Number(p2),
      p4,
    }));
  // The programs of triggers and of foreign keys' actions follow, each numbered from 0.
  const programs: Instruction[][] = [];
  for (const instruction of explained) {
    if (instruction.addr === 0) programs.push([]);
    programs.at(-1)?.push(instruction);
  }
  // An insert scans `sqlite_sequence` for its counter, which is cheap: it has one row for each
  // table.
  const [[counters] = []] = database
    .prepare("select rootpage from sqlite_schema where name = 'sqlite_sequence'")
    .all([]);
  return programs.every((program) => {
    const opened = program.filter(({ opcode }) => opensStored.has(opcode));
    const rewound = new Set(program.filter((it) => it.opcode === "Rewind").map(({ p1 }) => p1));
    // Inner loops end first, so they come first.
    const loops = program.filter(({ opcode, p2, addr }) => endsLoop.has(opcode) && p2 <= addr);
    const loopAround = (at: number) => loops.find(({ p2, addr }) => p2 <= at && at < addr);
    const calling = new Set(
      program
        .filter(({ opcode, p4 }) => opcode === "Function" && p4 === `${name}(0)`)
        .map(({ addr }) => loopAround(addr)),
    );
    const isScan = ({ opcode, p1, addr }: Instruction) => {
      const open = opened.filter((it) => it.p1 === p1 && it.addr < addr).at(-1);
      const readsItemsOfList = opcode === "VNext" && loopAround(addr);
      const countsReferrersByIndex = program[addr - 1]?.opcode === "FkCounter" && !rewound.has(p1);
      return open && open.p2 !== Number(counters) && !readsItemsOfList && !countsReferrersByIndex;
    };
    return (
      !program.some(({ opcode }) => opcode === "Count") &&
      loops.every((loop) => !isScan(loop) || calling.has(loop))
    );
  });
}

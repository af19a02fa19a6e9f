import type Sqlite from "better-sqlite3";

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
  database: Sqlite.Database,
  text: string,
  parameters: readonly unknown[],
  name: string,
): boolean {
  const explained = database.prepare<unknown[], Instruction>(`explain ${text}`).safeIntegers(false);
  // The programs of triggers and of foreign keys' actions follow, each numbered from 0.
  const programs: Instruction[][] = [];
  for (const instruction of explained.all(parameters)) {
    if (instruction.addr === 0) programs.push([]);
    programs.at(-1)?.push(instruction);
  }
  // An insert looks for its counter in a table that has one row for each table.
  const counters: unknown = database
    .prepare("select rootpage from sqlite_schema where name = 'sqlite_sequence'")
    .safeIntegers(false)
    .pluck()
    .get();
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
      return open && open.p2 !== counters && !readsItemsOfList && !countsReferrersByIndex;
    };
    return (
      !program.some(({ opcode }) => opcode === "Count") &&
      loops.every((loop) => !isScan(loop) || calling.has(loop))
    );
  });
}

import { Writable } from "node:stream";

// Importing this file sends all that is printed to standard error, so that a stray `console.log`
// cannot corrupt the protocol. It must be the first import of a program.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

/** The real standard output. */
export const protocolOutput = new Writable({
  decodeStrings: false,
  write: (text: string, _encoding, done) => void write(text, done),
});

process.stdout.on("error", (error) => protocolOutput.destroy(error));
// Without a listener this would be an uncaught exception, whose log line would cause the next.
process.stderr.on("error", () => undefined);

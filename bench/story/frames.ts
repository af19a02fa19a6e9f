import type { RawData } from "ws";

export function textOfFrame(frame: RawData): string {
  if (!Buffer.isBuffer(frame)) throw new Error("The frame is not in one buffer");
  return frame.toString();
}

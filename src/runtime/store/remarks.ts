import type { Values } from "../values/json.js";

// A remark tells the caller what a write did besides the usual. It is kept beside the record, so
// that handlers get the record's fields and nothing else.
const remarks = new WeakMap<Values, string>();

export function remarkOn(record: Values): string | undefined {
  return remarks.get(record);
}

export function withRemark(record: Values, remark: string | undefined): Values {
  if (remark !== undefined) remarks.set(record, remark);
  return record;
}

import { type Send, textIn } from "../support/clients.js";
import type { Contender } from "./contenders.js";

/** Makes one call, checks the reply, and returns its text. */
export type Call = (send: Send, contender: Contender) => Promise<string>;

async function checked(
  send: Send,
  name: string,
  input: object,
  isRight: (text: string) => boolean,
) {
  const result = await send("tools/call", { name, arguments: input });
  const text = textIn(result);
  if (result["isError"] || !isRight(text)) throw new Error(`${name} was answered with ${text}`);
  return text;
}

export const get: Call = (send, { key }) =>
  checked(send, "get_employee", { [key]: 1 }, (text) => text.includes("ada@example.com"));

export const search: Call = (send) =>
  checked(
    send,
    "search_hotels",
    { city: "Bangkok", max_price: 10_000 },
    (text) => text.split("Bangkok").length === 21 && text.includes("143 Temple Road"),
  );

let created = 0;

export const create: Call = (send) => {
  const email = `new${++created}@example.com`;
  const employee = { name: "New employee", email, department: "sales", salary: 50_000 };
  return checked(send, "create_employee", employee, (text) => text.includes(email));
};

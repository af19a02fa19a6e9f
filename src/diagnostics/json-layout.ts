import { isValues, type Json } from "../runtime/values/json.js";

/**
 * Formats JSON for readable diffs. Under a key in `lists`, each member has a line that starts with
 * its comma, so adding a member adds one line and changes none. An object or an array that holds no
 * other object stays on one line, however long.
 */
export function jsonForDiffs(document: object, lists: readonly string[]): string {
  const isList = (key: string | undefined, value: Json) =>
    key !== undefined && lists.includes(key) && membersOf(value).length > 0;
  const holdsList = (value: Json): boolean =>
    membersOf(value).some(([key, member]) => isList(key, member) || holdsList(member));

  function block(value: Json, margin: string): string {
    const inner = `${margin}  `;
    const lines = membersOf(value).map(([key, member]) => {
      const text = isList(key, member)
        ? list(member, inner)
        : holdsList(member) || membersOf(member).some(([, it]) => isValues(it))
          ? block(member, inner)
          : oneLine(member);
      return inner + labelled(key, text);
    });
    return enclosed(value, `\n${lines.join(",\n")}\n${margin}`);
  }

  function list(value: Json, margin: string): string {
    const lines = membersOf(value).map(([key, member], at) => {
      const text = holdsList(member) ? block(member, `${margin}    `) : oneLine(member);
      return `${margin}  ${at === 0 ? " " : ","} ${labelled(key, text)}`;
    });
    return enclosed(value, `\n${lines.join("\n")}\n${margin}`);
  }

  const plain: Json = JSON.parse(JSON.stringify(document));
  return `${block(plain, "")}\n`;
}

function membersOf(value: Json): [key: string | undefined, member: Json][] {
  if (Array.isArray(value)) return value.map((item) => [undefined, item]);
  return isValues(value) ? Object.entries(value).map(([key, it]) => [key, it ?? null]) : [];
}

function labelled(key: string | undefined, text: string): string {
  return key === undefined ? text : `${JSON.stringify(key)}: ${text}`;
}

function enclosed(value: Json, text: string): string {
  return Array.isArray(value) ? `[${text}]` : `{${text}}`;
}

function oneLine(value: Json): string {
  const members = membersOf(value).map(([key, member]) => labelled(key, oneLine(member)));
  return members.length === 0 ? JSON.stringify(value) : enclosed(value, members.join(", "));
}

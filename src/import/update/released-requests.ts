import { bodyKind } from "../../runtime/upstream/body.js";
import { bareType, octetStream, typesIn } from "../../runtime/upstream/media-types.js";
import { kindRemark, onlyRemark } from "../openapi/subtypes.js";
import { fieldsIn, kindOf, spelledLike } from "./field-forms.js";
import type { Member } from "./links.js";
import {
  entriesOf,
  keysOf,
  only,
  plain,
  same,
  textOf,
  type Tree,
  treeOf,
  without,
} from "./tree.js";

// Without a record, a merge takes each difference for the user's edit. But the first release could
// not write some options at all, so their absence is no choice of the user's. They are filled in here.

const newToolKeys = ["optionalBody", "accept", "paged"];

/** Returns the user's tool with what the first release's import left out. */
export function withRequestFixes(ours: Tree, theirs: Tree): Tree {
  const fixed: Tree = { ...only(theirs, newToolKeys), ...ours };
  const [old = "application/json", type] = [ours, theirs].map((it) => textOf(it["contentType"]));
  // That release dropped a type's parameters, and kept only one of a file's types.
  if (
    type !== undefined &&
    (typesIn(type).map(bareType).includes(old) || (old === octetStream && type.includes("*")))
  )
    fixed["contentType"] = type;
  const hasSameBody = same(fixed["contentType"], type);
  if (!hasSameBody) fixed["optionalBody"] = ours["optionalBody"];
  const input = withFieldFixes(ours["input"], theirs["input"], {
    body: hasSameBody ? bodyKind(type) : undefined,
    isInList: false,
  });
  const headers = fieldsIn(theirs["output"], "as").filter(({ value }) => value["in"] === "header");
  const output = withAdded(treeOf(ours["output"]), headers, (it) => it.written);
  return {
    ...ours,
    ...fixed,
    ...(keysOf(input).length > 0 && { input }),
    ...(keysOf(output).length > 0 && { output }),
  };
}

function withAdded(fields: Tree, members: readonly Member[], write: (it: Member) => unknown): Tree {
  const own = fieldsIn(fields, "as");
  const isThere = ({ name, stored, value }: Member) =>
    own.some(
      (it) =>
        it.name.toLowerCase() === name.toLowerCase() ||
        (it.stored === stored && it.value["in"] === value["in"]),
    );
  const added = members.filter((it) => !isThere(it)).map((it) => [it.name, plain(write(it))]);
  return { ...fields, ...Object.fromEntries(added) };
}

function descriptionOf(field: Tree): string {
  return textOf(field["description"]) ?? "";
}

interface Position {
  /** Undefined if the user has changed the type of the body. */
  readonly body: ReturnType<typeof bodyKind> | undefined;
  readonly isInList: boolean;
}

function isOfSomeKinds(field: Tree): boolean {
  return descriptionOf(field).includes(`${onlyRemark} `);
}

function withFieldFixes(ours: unknown, theirs: unknown, position: Position): Tree {
  const [own, drafted] = [fieldsIn(ours, "as"), fieldsIn(theirs, "as")];
  const counterpartOf = ({ stored, value }: Member, others: readonly Member[]) =>
    others.find((it) => it.stored === stored && it.value["in"] === value["in"]);
  const fixed = own.map((member) => {
    const { name, value, written } = member;
    const counterpart = counterpartOf(member, drafted);
    const field = counterpart ? fieldWithFixes(value, counterpart.value, position) : value;
    return [name, same(field, value) ? written : spelledLike(written, field)];
  });
  // In a form, that release had only the fields of a discriminator's parent.
  const ofKinds = drafted.filter(({ value }) => isOfSomeKinds(value));
  const lacksKinds =
    (position.body === "form" || position.body === "multipart") &&
    drafted.some(({ value }) => descriptionOf(value).includes(kindRemark)) &&
    !ofKinds.some((it) => counterpartOf(it, own));
  const cookies = drafted.filter(({ value }) => value["in"] === "cookie");
  // Callers have not had to give any of these so far.
  return withAdded(
    { ...treeOf(ours), ...Object.fromEntries(fixed) },
    [...cookies, ...(lacksKinds ? ofKinds : [])],
    ({ value }) => spelledLike("", { ...without(value, ["default"]), optional: true }),
  );
}

const placeKeys = ["as", "in", "optional", "sendNull"];

function fieldWithFixes(ours: Tree, theirs: Tree, { body, isInList }: Position): Tree {
  const isMultipart = body === "multipart";
  const field = hasFallbackType(ours, theirs, isMultipart)
    ? {
        ...without(theirs, placeKeys),
        ...only(ours, placeKeys),
        description: newDescription(ours, theirs),
      }
    : ours;
  const isSameType = kindOf(field) === kindOf(theirs);
  const canBeCleared = field["optional"] === true && field["default"] === undefined && !isInList;
  const hasStyle = (field["style"] ?? field["explode"]) !== undefined;
  const keys = [
    ...(body ? ["allowReserved"] : []),
    ...(canBeCleared ? ["nullable", "emptyAs"] : []),
    ...(isSameType ? ["orOne"] : []),
    ...(isSameType && !hasStyle && body ? ["contentType"] : []),
    ...(isMultipart ? ["style", "explode"] : []),
  ];
  const isDescribed = isOfSomeKinds(theirs) && descriptionOf(theirs).includes(descriptionOf(field));
  const inner: Position = { body: "json", isInList: isInList || ours["list"] === true };
  return {
    ...without(field, canBeCleared ? [] : ["nullable", "emptyAs"]),
    ...without(only(theirs, keys), keysOf(field)),
    ...(isDescribed && only(theirs, ["description"])),
    ...(ours["fields"] !== undefined && {
      fields: withFieldFixes(ours["fields"], theirs["fields"], inner),
    }),
  };
}

/** What that release said in a description in place of a type. */
const fallbackRemark = /(?:^|(?<=[.!?] ))(?:(?:Either |An object with ).*|As [\w.+/-]+\.?.*)$/;

/** Whether the field has the plain type that the first release gave to what it could not express. */
function hasFallbackType(ours: Tree, theirs: Tree, isMultipart: boolean): boolean {
  const { type } = ours;
  if (
    (type !== "json" && type !== "string") ||
    ours["claim"] !== undefined ||
    ours["either"] !== undefined
  )
    return false;
  // A limit that the source does not have is the user's.
  const limits = ["pattern", "minLength", "maxLength", "default"];
  if (limits.some((it) => ours[it] !== undefined && !same(ours[it], theirs[it]))) return false;
  if (theirs["either"] !== undefined || descriptionOf(theirs).includes(kindRemark)) return true;
  if (isMultipart && theirs["type"] === "bytes") return true;
  const isTyped =
    theirs["fields"] !== undefined || (theirs["contentType"] !== undefined && !isMultipart);
  return isTyped && fallbackRemark.test(descriptionOf(ours));
}

function newDescription(ours: Tree, theirs: Tree): unknown {
  const own = descriptionOf(ours)
    .replace(fallbackRemark, "")
    .replace(/[. ]+$/, "");
  return descriptionOf(theirs).includes(own) ? theirs["description"] : own;
}

/**
 * Returns the user's APIs with the client-credentials grant. The token that they set so far stays,
 * and wins while it is set.
 */
export function withGrants(ours: unknown, theirs: unknown): unknown {
  const optional = (setting: unknown) => ({ ...treeOf(plain(setting)), optional: true });
  const apis = entriesOf(ours).map(([name, written]) => {
    const [api, drafted] = [treeOf(written), treeOf(treeOf(theirs)[name])];
    const [grant, headers] = [treeOf(plain(drafted["oauth"])), treeOf(api["headers"])];
    const takesGrant = keysOf(grant).length > 0 && api["bearer"] !== undefined && !api["oauth"];
    // That release sent all cookies from a variable, and some are arguments now.
    const needsNoCookie =
      treeOf(headers["Cookie"])["env"] &&
      keysOf(drafted).length > 0 &&
      !treeOf(drafted["headers"])["Cookie"];
    return [
      name,
      {
        ...api,
        ...(takesGrant && {
          bearer: optional(api["bearer"]),
          oauth: {
            ...grant,
            clientId: optional(grant["clientId"]),
            clientSecret: optional(grant["clientSecret"]),
          },
        }),
        ...(Boolean(needsNoCookie) && {
          headers: { ...headers, Cookie: optional(headers["Cookie"]) },
        }),
      },
    ];
  });
  return apis.length > 0 ? Object.fromEntries(apis) : ours;
}

import { isOneArgument, type PromptArgument, type PromptMessage } from "../model/prompts.js";
import { isFreeText } from "../runtime/values/field.js";
import { defineInputCode, declaredArguments } from "./arguments.js";
import { type Completable, completers } from "./completers.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal, stringLiteral, templateText } from "./text.js";
import { typeOfInput } from "./types.js";

export async function promptsFile(context: Context): Promise<SourceFile> {
  const file = context.file("prompts.ts");
  const type = `${file.runtimeType("Prompt")}<${context.storeType(file)}>`;
  const names: string[] = [];
  for (const { prompt, declaration } of context.surface.prompts) {
    const { value: name, input } = context.symbols.resourceOrPrompt(prompt);
    file.addType(input, await typeOfInput(file, declaration.arguments));
    const messages = prompt.messages.map((message) => ({
      role: message.role,
      [message.kind]: new Code(messageCode(file, message)),
    }));
    const usesInput = prompt.messages.some(({ parts }) => parts.length > 1);
    const members = declaredArguments(file, prompt.arguments, declaration.arguments);
    const definition = {
      ...declaration,
      ...(prompt.roles && { roles: prompt.roles }),
      arguments: new Code(defineInputCode(file, members)),
      messages: new Code(`(${usesInput ? "input" : "_"}: ${input}) => ${literal(messages)}`),
      ...completers(context, prompt.arguments.flatMap(completableOf)),
    };
    file.addConstant({
      name,
      type,
      value: `${file.runtime("definePrompt")}(${literal(definition, 1)})`,
      doc: `Generated from \`prompts.${prompt.name}\`.`,
    });
    names.push(name);
  }
  file.addConstant({ name: "prompts", value: `[${names.join(", ")}]`, isExported: true });
  return file;
}

function completableOf({ name, field, source }: PromptArgument): Completable[] {
  if (!source) return [];
  const hasSameType = field.values
    ? field.values.every((it) => source.field.values?.includes(it))
    : field.type === source.field.type && field.zone === source.field.zone;
  return [
    {
      name,
      entity: source.entity,
      path: source.path,
      narrows: !field.list && (hasSameType || (isFreeText(field) && isFreeText(source.field))),
    },
  ];
}

function messageCode(file: SourceFile, { kind, parts }: PromptMessage): string {
  if (parts.length === 1) return stringLiteral(parts.join(""));
  // An argument that is the whole URI must not be encoded.
  const tag = kind === "text" || isOneArgument(parts) ? file.runtime("text") : file.runtime("uri");
  return `${tag}\`${parts.map((part, at) => (at % 2 === 1 ? `\${input.${part}}` : templateText(part))).join("")}\``;
}

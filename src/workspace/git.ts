import { spawnSync } from "node:child_process";
import { CannotRunError, code } from "../diagnostics/diagnostic.js";
import { portablePath } from "../diagnostics/paths.js";

/** The files of one commit, read without touching the working tree. Paths are absolute. */
export class Commit {
  readonly #root: string;
  readonly #id: string;

  constructor(root: string, ref: string) {
    this.#root = root;
    const { ok, text: isShallow, errorLine } = this.#git("rev-parse", "--is-shallow-repository");
    if (!ok)
      throw new CannotRunError(
        `git finds no repository that it can read at ${root} (${errorLine})`,
        "to compare without git, give `--against` a surface.json",
      );
    const found = this.#git(
      "rev-parse",
      "--verify",
      "--quiet",
      "--end-of-options",
      `${ref}^{commit}`,
    );
    if (!found.ok)
      throw isShallow.trim() === "true"
        ? new CannotRunError(
            `this clone is shallow, and does not have ${code(ref)}`,
            "fetch that branch or run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`",
          )
        : new CannotRunError(
            `git knows no branch, tag or commit ${code(ref)}`,
            this.#git("rev-parse", "--verify", "--quiet", `origin/${ref}`).ok
              ? `did you mean ${code(`origin/${ref}`)}?`
              : "check its spelling, or fetch it",
          );
    this.#id = found.text.trim();
  }

  /**
   * Whether this commit has changes that the checked-out commit lacks. A shallow clone cannot tell.
   */
  get isAhead(): boolean {
    const { ok, text } = this.#git("merge-base", this.#id, "HEAD");
    return ok && text.trim() !== this.#id;
  }

  /** Returns the files at or under a path, relative to the project root. */
  list(path: string): string[] {
    const relativePath = portablePath(this.#root, path);
    return this.#gitOrThrow("ls-tree", "-r", "-z", "--name-only", this.#id, "--", relativePath)
      .split("\0")
      .filter(Boolean);
  }

  read(file: string): string | undefined {
    if (this.list(file).length === 0) return undefined;
    return this.#gitOrThrow("cat-file", "blob", `${this.#id}:./${portablePath(this.#root, file)}`);
  }

  #gitOrThrow(...args: string[]): string {
    const { ok, text, errorLine } = this.#git(...args);
    if (!ok) throw new CannotRunError(`git ${args[0]} failed: ${errorLine}`);
    return text;
  }

  #git(...args: string[]): { ok: boolean; text: string; errorLine: string } {
    const { status, stdout, stderr, error } = spawnSync("git", ["--literal-pathspecs", ...args], {
      cwd: this.#root,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
    if (error)
      throw new CannotRunError(
        `git could not be run (${error.message})`,
        "install it, or give `--against` a surface.json",
      );
    return { ok: status === 0, text: stdout, errorLine: stderr.split("\n", 1).join() };
  }
}

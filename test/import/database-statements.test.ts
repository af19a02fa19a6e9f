import { expect, test } from "vitest";
import { sourceOf } from "../fixtures/database/sources.js";
import { cli, run } from "../support/project.js";

const tools = `
tools:
  count_titles:
    description: Counts the books of each title.
    sql: select title, count(subtitle) as copies from books group by title
    output: { title: string, copies: integer }
  clear_subtitles:
    description: Empties every subtitle.
    writes: true
    sql: update books set subtitle = null
`;

test.for(["sqlite", "postgres"])(
  "check --database fails for SQL that %s cannot run any more, and runs none",
  async (type) => {
    const source = await sourceOf(
      type,
      "create table books (id integer primary key, title text not null)",
    );
    const { project, location } = source;
    project.write({ "specs/s.yaml": (await source.import()).yaml + tools });
    await project.generate();
    const check = () =>
      run(process.execPath, [cli, "check", "--database"], {
        cwd: project.root,
        env: { DATABASE_URL: location },
      });

    const { status, output } = await check();
    expect(status).toBe(1);
    for (const name of ["count_titles", "clear_subtitles"])
      expect(output).toMatch(new RegExp(`the SQL of ${name} cannot run on ${type}: .*subtitle`));

    await source.run(
      "alter table books add subtitle text check (subtitle is not null) default 'x'; insert into books values (1, 'a', 'b')",
    );
    expect(await check()).toMatchObject({ status: 0 });
  },
);

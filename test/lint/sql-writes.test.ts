import { expect, test } from "vitest";
import { sqlWrites } from "../../src/lint/sql-writes.js";

const writesRole = (statement) => sqlWrites(statement, { table: "Staff", column: "role" }, ["me"]);

test.for([
  "update staff set role = 'admin'",
  'UPDATE ONLY app."Staff" AS s SET name = :a, "role"=:b',
  "update or ignore [staff] set (name, role) = (:a, :b)",
  "update teams t join `staff` s on s.team = t.id set s.role = :a",
  "update staff set is_new = name is distinct from :a, role = :b",
  "update staff set name = (select name from old where id = 1), role = :b",
  "with moved as (update staff set role = :a returning id) select * from moved",
  "insert into staff values (:a, :b)",
  "insert into app.staff (name, role) values ('a', 'clerk'), ('b', :a)",
  "insert into staff (name, role) select name, role from wishes",
  "insert into staff (select * from wishes)",
  "insert staff set role = :a",
  "insert low_priority ignore staff (role) values (:a)",
  "update staff set name = $$it's$$, role = :a where name <> 'x'",
  "insert into staff (role) values (:Me)",
  "insert into staff (id) values (:me) on conflict (id) do update set role = 'admin'",
  "insert into staff (id) values (:me) on duplicate key update role = 'admin'",
  "insert or replace into staff (id, name) values (:me, :a)",
  "merge into staff using w on true when matched then update set role = w.role",
  "merge into staff using w on true when not matched then insert (id, role) values (w.id, w.role)",
])("%s writes a role", (statement) => expect(writesRole(statement)).toBe(true));

test.for([
  "update staff set name = :a where role = 'clerk' returning role",
  "update staff set name = 'role = x' -- , role = :a",
  "update staff set title = role",
  "update staff set name = :role::text",
  "update staff set name = $$, role = x$$",
  "update visits set role = (select role from staff where id = :me)",
  "insert into visits (role) select role from staff",
  "insert into staff (name) values (replace(:a, 'a', 'b'))",
  "insert into staff (name, role) values (lower(:a), 'clerk'), (:b, :me) returning id, role",
  "delete from staff where role = :a",
])("%s does not", (statement) => expect(writesRole(statement)).toBe(false));

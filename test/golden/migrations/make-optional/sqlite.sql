-- 0002_change_item_name.sql
create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "name" text
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  "items"."name"
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

create index "items_name_id_dd0b1ce4" on "items" ("name", "id");

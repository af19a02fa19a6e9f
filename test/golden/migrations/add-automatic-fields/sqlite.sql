-- 0002_add_item_code_and_more.sql
alter table "items" add column "code" text;

alter table "items" add column "created_at" text;

create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "name" text not null,
  "code" text not null,
  "created_at" text not null
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  "items"."name",
  lower(hex(randomblob(4)) || '-' || hex(randomblob(2)) || '-4' || substr(hex(randomblob(2)), 2) || '-a' || substr(hex(randomblob(2)), 2) || '-' || hex(randomblob(6))),
  strftime('%Y-%m-%dT%H:%M:%f000Z', 'now')
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

create index "items_created_at_id_966bda0e" on "items" ("created_at", "id");

create index "items_name_id_dd0b1ce4" on "items" ("name", "id");

create index "items_code_id_8aba83e3" on "items" ("code", "id");

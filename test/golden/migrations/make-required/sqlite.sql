-- 0002_change_item_name_and_more.sql
-- allow-drop: item.name
create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "name" text not null,
  "stock" integer not null
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  "items"."name",
  coalesce("items"."stock", 0)
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

create index "items_stock_id_decd868f" on "items" ("stock", "id");

create index "items_name_id_dd0b1ce4" on "items" ("name", "id");

-- 0002_change_item_tag.sql
drop index "items_tag_id_e79e8319";

create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "tag" text
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  iif("items"."tag" is null, null, json_array("items"."tag"))
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

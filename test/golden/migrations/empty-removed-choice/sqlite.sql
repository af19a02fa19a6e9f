-- 0002_change_item_status.sql
-- allow-drop: item.status
create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "status" text
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  case "items"."status" when 'draft' then 'draft' when 'sold' then 'sold' end
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

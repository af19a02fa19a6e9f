-- 0002_change_item_status_and_more.sql
create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "status" text not null,
  "marks" text not null
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  case "items"."status" when 'cancelled' then 'canceled' else "items"."status" end,
  json(iif(json_type("items"."marks") = 'array', (select json_group_array(case item0.value when 'old' then 'used' else item0.value end) from json_each("items"."marks") as item0), "items"."marks"))
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

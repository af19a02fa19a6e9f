-- 0002_change_item_sizes.sql
create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "sizes" text not null
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  json(iif(json_type("items"."sizes") = 'array', (select json_group_array(json(iif(json_type(item0.value) = 'object', json_set(json_remove(item0.value, '$."label"'), '$."name"', (item0.value -> '$."label"')), item0.value))) from json_each("items"."sizes") as item0), "items"."sizes"))
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

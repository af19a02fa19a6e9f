-- 0002_change_item_stock_and_more.sql
-- allow-drop: item.stock
-- allow-drop: item.weight
create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "stock" integer,
  "weight" real
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  iif(cast(cast("items"."stock" as integer) as text) = "items"."stock" and cast("items"."stock" as integer) between -9007199254740991 and 9007199254740991, cast("items"."stock" as integer), null),
  iif(decimal_key(cast("items"."weight" as real)) = decimal_key("items"."weight"), cast("items"."weight" as real), null)
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

create index "items_stock_id_decd868f" on "items" ("stock", "id");

create index "items_weight_id_471f08c0" on "items" ("weight", "id");

-- 0002_change_item_stock_and_more.sql
drop index "items_price_id_1f1349ac";

create table "_mcpgen_rebuilt" (
  "id" integer primary key autoincrement,
  "stock" integer not null,
  "price" text not null,
  "sold" text not null
);

insert into sqlite_sequence select '_mcpgen_rebuilt', seq from sqlite_sequence where name = 'items';

insert into "_mcpgen_rebuilt" select
  "items"."id",
  "items"."stock",
  decimal_text("items"."price"),
  "items"."sold" || 'T00:00:00.000000Z'
from "items";

drop table "items";

alter table "_mcpgen_rebuilt" rename to "items";

create index "items_stock_id_decd868f" on "items" ("stock", "id");

create index "items_sold_id_216061b1" on "items" ("sold", "id");

-- 0002_change_item_stock_and_more.sql
drop index "items_stock_id_decd868f";

drop index "items_price_id_1f1349ac";

drop index "items_sold_id_216061b1";

alter table "items" alter column "stock" type bigint using "stock"::bigint;

alter table "items" alter column "price" type numeric using "price"::text::numeric::numeric;

alter table "items" alter column "sold" type timestamptz using "sold"::timestamptz;

create index "items_stock_id_decd868f" on "items" ("stock", "id");

create index "items_price_id_1f1349ac" on "items" ("price", "id");

create index "items_sold_id_216061b1" on "items" ("sold", "id");

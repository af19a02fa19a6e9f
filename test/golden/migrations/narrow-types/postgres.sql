-- 0002_change_item_stock_and_more.sql
-- allow-drop: item.stock
-- allow-drop: item.weight
drop index "items_weight_id_471f08c0";

drop index "items_stock_id_decd868f";

alter table "items" alter column "stock" type bigint using case when "stock" ~ '^(0|-?[1-9][0-9]*)$' then case when "stock"::numeric % 1 = 0 and abs("stock"::numeric) <= 9007199254740991 then "stock"::bigint end end;

alter table "items" alter column "weight" type double precision using case when "weight" = 0 or abs("weight") between 1e-307 and 1e308 then case when "weight"::double precision::text::numeric = "weight" then "weight"::double precision end end;

create index "items_stock_id_decd868f" on "items" ("stock", "id");

create index "items_weight_id_471f08c0" on "items" ("weight", "id");

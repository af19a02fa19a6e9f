-- 0002_change_item_stock_and_more.sql
-- allow-drop: item.stock
-- allow-drop: item.weight
drop index "items_weight_id_e03fe600" on "items";

drop index "items_stock_id_c334ac01" on "items";

alter table "items" add column _mcpgen_next bigint as (case when "stock" regexp '^(0|-?[1-9][0-9]{0,18})$' and "stock" not regexp '[^0-9-]' then case when abs(cast("stock" as decimal(57, 30))) <= 9007199254740991 then cast("stock" as decimal(57, 30)) end end) stored;

alter table "items" drop column "stock", change column _mcpgen_next "stock" bigint;

alter table "items" add column _mcpgen_next double as (case when abs("weight") < 1e26 then case when cast(cast("weight" as double) as decimal(57, 30)) = "weight" then cast("weight" as double) end end) stored;

alter table "items" drop column "weight", change column _mcpgen_next "weight" double;

create index "items_stock_id_eac4cc85" on "items" ("stock", "id");

create index "items_weight_id_e03fe600" on "items" ("weight", "id");

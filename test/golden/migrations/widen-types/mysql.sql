-- 0002_change_item_stock_and_more.sql
drop index "items_stock_id_eac4cc85" on "items";

drop index "items_price_id_874a7138" on "items";

drop index "items_sold_id_90aacc5a" on "items";

alter table "items" add constraint "price_must_fit_a_decimal_836347a7" check (abs("price") < 1e27 and cast(cast("price" as decimal(57, 30)) as double) = "price");

alter table "items" drop constraint "price_must_fit_a_decimal_836347a7";

alter table "items" add column _mcpgen_next decimal(57, 30) as ("price") stored;

alter table "items" drop column "price", change column _mcpgen_next "price" decimal(57, 30);

alter table "items" modify column "price" decimal(57, 30) not null;

alter table "items" add column _mcpgen_next datetime(6) as ("sold") stored;

alter table "items" drop column "sold", change column _mcpgen_next "sold" datetime(6);

alter table "items" modify column "sold" datetime(6) not null;

create index "items_stock_id_eac4cc85" on "items" ("stock", "id");

create index "items_price_id_874a7138" on "items" ("price", "id");

create index "items_sold_id_90aacc5a" on "items" ("sold", "id");

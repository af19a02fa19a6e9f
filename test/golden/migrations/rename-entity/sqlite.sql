-- 0002_rename_product_and_more.sql
drop index "items_name_id_dd0b1ce4";

alter table "items" rename to "products";

create index "products_name_id_57641955" on "products" ("name", "id");

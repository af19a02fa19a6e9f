-- 0002_rename_product_and_more.sql
alter table "reviews" drop foreign key "reviews_item_225053aa";

drop index "items_name_id_4bc2a8d0" on "items";

alter table "items" rename to "products";

create index "products_name_id_29616079" on "products" ("name"(100), "id");

alter table "reviews" add constraint "reviews_item_454d4ca9" foreign key ("item") references "products" ("id");
